// Lists and ranges, from sweep's options to its points.
#pragma once

#include "cli/options/model_options.h"
#include "experiments/sweep/sweep.h"

typedef struct {
    GArray *points;            // Setup
    size_t counts[AXIS_COUNT]; // of values on each axis
    bool is_range[AXIS_COUNT];
    size_t resonances; // periods added to the ranges
    bool is_coarse;    // it has fewer points than usual, to stay quick
} SweepGrid;

// The caller frees the points.
bool read_sweep_grid(const Arguments *arguments, const Model *model, Report *report, SweepGrid *grid, GError **error);
