// A sweep as a picture.
#pragma once

#include "cli/options/sweep_axes.h"

// Lines over the longest axis, or a heat map where two axes are long.
void plot_sweep(Report *report, const Model *model, const SweepGrid *grid, const GPtrArray *results);
