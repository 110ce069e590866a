// How much of one harmonic's power ends up as squared error, for each kind of sampler.
#pragma once

#include "sim/schedule.h"

typedef struct {
    Cadence cadence;
    Time cycle, window, skid; // in ticks
} Aliasing;

// For an even cadence, this leaves out the variance of the samples' own mean, which sim/theory/lattice.h has.
void harmonic_gains(const Aliasing *aliasing, uint64_t first, size_t count, double *gains);

// Every later harmonic's gain is within `spread` of `typical`.
typedef struct {
    double typical, spread;
} GainTail;

GainTail gain_beyond(const Aliasing *aliasing, uint64_t harmonic);
