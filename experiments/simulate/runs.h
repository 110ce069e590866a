// A result's runs one by one, for pictures: how one function's estimates spread, and whether its intervals hold.
#pragma once

#include "experiments/simulate/simulate.h"

enum { MOST_BINS = 64, MOST_SHOWN_RUNS = 60 };

// Bin i is centred on first + i width. The bins take in the true share.
typedef struct {
    double first, width;
    size_t count;
    unsigned runs, tallest, counts[MOST_BINS];
} Histogram;

typedef struct {
    double estimate, truth;
    Interval interval;
    bool covered;
} ShownRun;

typedef struct {
    size_t count, covered;
    Interval extent; // of the intervals and the truth
    ShownRun runs[MOST_SHOWN_RUNS];
} FirstRuns;

// With the study's first interval. Runs with no sample are left out.
bool first_runs(const Study *study, const Result *result, size_t function, FirstRuns *runs, Progress progress,
                GError **error);

// Runs the result's trials again, up to DEFAULT_TRIALS of them, unless `first` has them all; it may be NULL. `bins` is
// about the most that are wanted, up to 60.
bool histogram_of_runs(const Study *study, const Result *result, size_t function, const FirstRuns *first, size_t bins,
                       Histogram *histogram, Progress progress, GError **error);
