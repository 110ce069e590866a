// Which passes are slow, what makes them so, and do the samples show it?
//
// A pass lasts from the start of its first step to the end of its last, and is late if that is over the deadline.
#pragma once

#include "experiments/simulate/study.h"

enum { LATENCY_STRETCHES = 300 };

typedef struct {
    const char *name;
    double share;           // of all samples
    double late_share;      // of the samples in late passes
    double true_late_share; // of the time in late passes
    double excess;          // its time in a mean late pass, less that in a mean punctual one
    Figure caught;          // the share of late passes in which it got a sample
} LateFunction;

// Times are picoseconds, and counts are totals over the trials.
typedef struct {
    uint64_t trials;
    double passes, late_passes; // that begin within a run
    double median, p99, longest;
    double late_samples;
    Figure caught;                     // the share of late passes that got any sample
    double slowest[LATENCY_STRETCHES]; // the longest pass to begin in each stretch of the first run, or NAN
    size_t cause; // the function with the most excess; function_count where time that the sampler ignores has more
    size_t function_count;
    LateFunction functions[];
} Latency;

// The workload has steps. `trials` may be 0; see affordable_replays. The caller frees the result with g_free.
Latency *study_latency(const Study *study, const Setup *setup, Time deadline, uint64_t trials, Progress progress,
                       GError **error);
