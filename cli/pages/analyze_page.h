// What analyze prints.
#pragma once

#include "cli/output/report.h"
#include "experiments/analyze/estimate.h"

void write_analyze_page(Report *report, const Estimate *estimate, size_t shown, double confidence, double precision);

// What the order of a suspected run's samples shows. The caller frees it.
char *evidence_words(const Analysis *analysis);
