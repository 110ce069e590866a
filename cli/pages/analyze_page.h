// An analysis in words.
#pragma once

#include "cli/output/report.h"
#include "cli/pages/recording.h"

// `rows` are the document's top functions.
void write_analyze_page(Report *report, const Analysis *analysis, json_object *rows, double confidence,
                        double precision);

// Why lockstep is suspected, as a sentence. The caller frees it.
char *evidence_words(const Analysis *analysis);
