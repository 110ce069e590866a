// How do one run's shares move over time?
#pragma once

#include "experiments/simulate/study.h"

enum { MOST_WINDOWS = 10000 };

// One function through the run. A window without a truth or without a sample has NAN.
typedef struct {
    size_t function;
    double *true_shares, *estimates; // by window
    Interval true_range, range;
    double rmse, rmse_independent; // over the windows; the latter is what as many independent samples would give
    bool swings;                   // the RMSE is clearly the larger
} TimeSeries;

typedef struct {
    Time width;
    size_t count; // whole windows; what is left of the run is left out
    uint64_t *samples;
    size_t function_count;
    TimeSeries functions[];
} Windows;

// Follows some functions through the first trial. `asked` says that a long wait is expected.
Windows *sample_in_windows(const Study *study, const Setup *setup, Time width, const GArray *functions, bool asked,
                           Progress progress, GError **error);
void windows_free(Windows *windows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Windows, windows_free)

// After how many windows a function's error repeats itself, or 0 where it does not, or does not swing.
size_t windows_in_beat(const Windows *windows, const TimeSeries *series);
