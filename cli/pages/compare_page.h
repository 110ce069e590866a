// A comparison as a table with its notes, and as a plot. Each has the first `shown` functions.
#pragma once

#include "cli/output/report.h"
#include "experiments/compare/gate.h"

void write_compare_page(Report *report, const Comparison *comparison, const Gate *gate, size_t shown);
void plot_comparison(Plot *plot, const Comparison *comparison, size_t shown);
