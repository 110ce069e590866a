// An interval that holds under aliasing, from one run's samples and their timing alone.
#pragma once

#include "estimators/interval.h"

// What the order of the samples shows.
typedef enum {
    SIGN_NONE,
    SIGN_STAYS,  // neighbours are alike, as under a lock of stride 1 and in a program with long phases
    SIGN_STRIDE, // samples a longer stride apart are alike
    SIGN_PHASE,  // a sample's place in the timer's period decides its label
} LockSign;

// How far a run falls short of independent samples, beyond each function's own design effect.
typedef struct {
    double most_samples; // the effective sample size is no higher; INFINITY where only the design effects lower it
    double margin;       // any share can be off by this much, as a function can hide between two sampled points
    bool standing;       // the sampled points never moved, so runs can agree by chance
    LockSign sign;       // of the stride that matters most
    size_t stride;
    double agreement; // how often samples that far apart have the same label
} Dependence;

// Fewer samples show no pattern, and are taken as independent.
enum { FEWEST_SAMPLES = 16 };

#define INDEPENDENT ((Dependence){.most_samples = INFINITY})

// Room for robust_measure on tallies of this one's labels and shape. The caller frees it.
float *robust_scratch_new(const Tally *tally);

// Leaves each function's design effect at the start of `scratch`. The tally is finished and holds a sample.
Dependence robust_measure(const Tally *tally, Confidence confidence, float *scratch);

Interval robust_interval(double share, double samples, double effect, const Dependence *dependence, double z);
void robust_intervals(const Tally *tally, const Dependence *dependence, const float *effects, double z,
                      Interval *by_function);

TallyShape robust_shape(const Timing *timing, double slots, bool order_is_cheap);
