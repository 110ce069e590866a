// Can samples tell each function's rate of one counter to another, such as instructions to cycles?
#pragma once

#include "experiments/simulate/study.h"

typedef struct {
    const char *event;
    const char *per; // another event, or NULL for seconds on the sampler's clock
} Ratio;

typedef struct {
    const char *name;
    double true_share; // of the denominator
    double true_rate, rate;
} FunctionRate;

typedef struct {
    uint64_t trials;
    double samples; // mean per trial
    double overall_rate;
    // How much of the differences between the true rates the measured ones show: 0 flat, 1 all. NAN if there are none.
    double resolved;
    size_t function_count;
    FunctionRate functions[];
} Correlation;

// The workload has these events. `trials` may be 0; see affordable_replays. The caller frees the result with g_free.
Correlation *correlate(const Study *study, const Setup *setup, Ratio ratio, uint64_t trials, Progress progress,
                       GError **error);
