// What batches show of a sampler whose timing errors add up, so that its phase wanders.
#pragma once

#include "estimators/interval.h"

typedef struct {
    double memory; // the samples over which the phase is remembered; INFINITY where it does not wander
    double cap;    // no program's design effect is higher
} Wander;

Wander wander_of(const Timing *timing);

// The highest design effect that a steady function of this share can have.
double wander_effect_bound(Wander wander, double share);

// How a tally's batches are joined into groups that are long beside the memory.
typedef struct {
    size_t batches_each, count; // a count of 0: too few groups to learn from
    double between_scale, within_scale;
} Grouping;

Grouping wander_grouping(Wander wander, TallyShape shape, Confidence confidence);

// Estimates each function's variance times the number of samples, raised for the estimate's own uncertainty.
// `variances` has room for WANDER_ROWS numbers for each function, and the first row is the answer.
enum { WANDER_ROWS = 4 };
void wander_variances(Wander wander, const Grouping *grouping, const Tally *tally, float *variances);
