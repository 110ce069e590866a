// A sweep's page and plot.
#pragma once

#include "cli/options/sweep_axes.h"
#include "experiments/sweep/sweep_ranking.h"

// How many of its worst points the page shows for a sweep of so many.
size_t worst_points_shown(size_t points);

// Also adds the document's "worst" and "safest".
void write_sweep_page(Report *report, const Model *model, const SweepGrid *grid, const GPtrArray *results,
                      const Ranking *ranking);

// The sampler, and each swept setting but `left_out`. The caller frees it.
char *point_words(const Setup *setup, const SweepGrid *grid, AxisKind left_out);

// Lines over the longest axis, or a heat map where two axes are long.
void plot_sweep(Report *report, const Model *model, const SweepGrid *grid, const GPtrArray *results);
