// The exact variance, over a random phase, of the mean of evenly spaced samples of a square wave.
#pragma once

#include "sim/theory/waves.h"

typedef struct Lattice Lattice;

Lattice *lattice_new(const Waves *waves);
void lattice_free(Lattice *lattice);

// By Euclid's algorithm over pairs of edges, or lag by lag; the quicker is the default.
typedef enum { LATTICE_QUICKER, LATTICE_BY_PAIRS, LATTICE_BY_LAGS } LatticeMethod;

// Fills in variances[f] for `samples` samples and variances[functions + f] for one more. False if that is too much
// work.
bool lattice_variances(Lattice *lattice, Time gap, uint64_t samples, LatticeMethod method, double *variances);
