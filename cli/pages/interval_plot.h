// Functions down the side, each with an estimate and its error bar.
#pragma once

#include "cli/output/plot.h"
#include "estimators/interval.h"

typedef struct {
    const char *name;
    double estimate;
    Interval interval;
    bool marked;
} IntervalRow;

typedef struct {
    const char *title, *axis;
    const char *mark; // what the key calls the marked rows; NULL where there are none
    bool ratios;      // on a logarithmic axis around 1; otherwise they are shares, or differences of shares
} IntervalPlot;

void plot_intervals(Plot *plot, const IntervalRow *rows, size_t count, IntervalPlot labels);
