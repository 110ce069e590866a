// When a run's samples were taken: all that an estimator may know of the sampler.
#pragma once

typedef enum { TIMING_UNKNOWN, TIMING_FIXED, TIMING_JITTER, TIMING_GRID, TIMING_POISSON } TimingRule;

typedef struct {
    TimingRule rule;
    double period_ns; // mean gap, in the timer's own units
    double wander;    // sd of the part of a gap that adds up, in periods
    double scatter;   // sd of each sample's own offset, which does not add up (grid jitter, random skid), in periods
    double tick_ns;   // 0 for none
} Timing;
