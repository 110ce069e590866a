// Whether a recording got the samples that it should have.
#pragma once

#include "samples/series.h"

typedef enum {
    SHORTFALL_NONE,
    SHORTFALL_LOST,     // the profiler says so
    SHORTFALL_STALL,    // a sampler that never waits for the program left long gaps
    SHORTFALL_GAPS,     // so did one that does: it was switched off, or the program slept
    SHORTFALL_CPU_TIME, // there are fewer than the CPU time calls for
    SHORTFALL_TASKS,    // threads ended part of the way through their timers' periods
} ShortfallCause;

typedef struct {
    ShortfallCause cause; // the largest
    double missed;        // the share of the time that no sample could have covered
    double unseen;        // the same, where samples that are left out do not count
    double due;           // by the CPU time, or else if no thread ever waited; NAN where the file cannot tell
    const char *before;   // the function sampled just before the longest gap, or NULL where that is left out
} Shortfall;

// `first_share` is that of the samples that were a staggered timer's first in a new thread.
Shortfall shortfall_of(const Profile *profile, const Timers *timers, const Timing *timing, double first_share);
