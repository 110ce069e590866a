// An analysis in words.
#pragma once

#include "cli/output/report.h"
#include "cli/pages/recording.h"

// The table has the first `shown` functions.
void write_analyze_page(Report *report, const Analysis *analysis, size_t shown, double confidence, double precision);

// Why lockstep is suspected, as a sentence. The caller frees it.
char *evidence_words(const Analysis *analysis);
