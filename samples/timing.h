// When a run's samples were taken: all that an estimator may know of the sampler.
#pragma once

#include <math.h>
#include <stdbool.h>

typedef enum { TIMING_UNKNOWN, TIMING_FIXED, TIMING_JITTER, TIMING_GRID, TIMING_POISSON, TIMING_STAGGERED } TimingRule;

enum { MOST_STAGGERED_TIMERS = 32 };

typedef struct {
    TimingRule rule;
    double period_ns; // mean gap, in the timer's own units
    double wander;    // sd of the part of a gap that adds up, in periods
    double scatter;   // sd of each sample's own offset, which does not add up (grid jitter, random skid), in periods
    double tick_ns;   // 0 for none
    unsigned timers;  // under TIMING_STAGGERED, whose period is that of all together
} Timing;

// The scatter of a sample that is anywhere in its period: 1 / sqrt(12).
#define FULL_SCATTER 0.288675

// Whether every instant has the same chance of a sample, whatever the others did. No program can then lock onto it.
static inline bool timing_is_randomised(const Timing *timing) {
    return timing->tick_ns == 0 && (timing->rule == TIMING_POISSON || timing->rule == TIMING_STAGGERED ||
                                    (timing->rule == TIMING_GRID && timing->scatter >= FULL_SCATTER));
}

// Whether a gap, in turns of the timer, is a whole number of them. Real timers are late by up to a few percent.
static inline bool is_whole_turns(double turns) {
    return fabs(turns - round(turns)) < 0.03;
}
