// Each function's square wave over one cycle of the timer's ticks, and its spectrum.
#pragma once

#include "workloads/indexed_timeline.h"

typedef struct {
    GArray *edges; // Time: rise, fall, rise, fall..., from 0 to the cycle's length
    double share;
} Wave;

typedef struct {
    Time cycle;
    size_t count; // one wave for each function
    Wave *waves;
    size_t edge_count;
    size_t harmonics; // worked out so far
    double *power;    // read through waves_power
} Waves;

// NULL where the timeline has too many edges to be worth it.
Waves *waves_new(const IndexedTimeline *timeline);
void waves_free(Waves *waves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waves, waves_free)

// Works out the spectrum at least this far.
void waves_extend(Waves *waves, size_t harmonics);

// 2 |c[k]|^2 for each function, k from 1. Over all k these add up to p (1 - p).
static inline const double *waves_power(const Waves *waves, size_t harmonic) {
    return waves->power + (harmonic - 1) * waves->count;
}
