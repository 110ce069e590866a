// Is sampling or instrumentation more accurate, and at what cost?
#pragma once

#include "experiments/simulate/study.h"

#define EVERY_CALL SIZE_MAX

typedef struct {
    const char *name; // borrowed from the workload
    double calls;     // traced, in a run
    double true_share, share;
} TracedFunction;

// What hooks on calls measure in the long run. An error is the largest over all functions, in shares.
typedef struct {
    size_t depth;         // calls deeper than this have no hooks
    double calls;         // traced, in a run
    double overhead;      // the hooks' time over the program's
    double error;         // a function without hooks reads as 0
    double error_of_seen; // against a truth in which a function without hooks is part of its caller
    size_t seen, called;  // how many functions have hooks, of how many
    size_t function_count;
    TracedFunction functions[];
} Tracer;

// Measures what `sampled` did, wall or CPU time, at `cost` a call. The caller frees the result with g_free.
Tracer *trace_calls(const Study *study, const Result *sampled, Time cost, size_t depth);
