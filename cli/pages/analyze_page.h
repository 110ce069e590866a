// What analyze prints and draws.
#pragma once

#include "cli/output/report.h"
#include "experiments/analyze/estimate.h"

void write_analyze_page(Report *report, const Estimate *estimate, size_t shown, double confidence, double precision);
void plot_estimate(Plot *plot, const Estimate *estimate, size_t shown, double confidence);

// What the order of a suspected run's samples shows. The caller frees it.
char *evidence_words(const Analysis *analysis);

// A sentence on what simprof audit found wrong with the profiler that wrote it, and no interval allows for; or NULL.
const char *known_bias(const Analysis *analysis);

// NULL where the file cannot tell.
const char *timing_name(const Timing *timing);
