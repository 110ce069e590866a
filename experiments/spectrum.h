// Where do the frequencies of a function's square wave end up in its samples?
//
// Frequencies are per second of the sampler's clock. An amplitude is that of a sine wave, as a share.
#pragma once

#include "experiments/simulate/study.h"

enum { MOST_LINES = 8, SPECTRUM_BANDS = 251 };

// Noise reaches this many times its median amplitude once in 2^25.
#define STANDS_OUT 5.0

typedef struct {
    double harmonic; // of the workload's cycle; NAN where it has no short one
    double frequency, amplitude;
    double alias;   // where evenly spaced samples fold it to
    double sampled; // the samples' amplitude there
} SpectralLine;

// The highest amplitude in each of some equal bands. The first is centred on 0, and the last on the highest frequency.
typedef struct {
    double highest_frequency;
    double amplitudes[SPECTRUM_BANDS];
} Curve;

typedef struct {
    double rate;  // of the samples
    Time span;    // how much of the first run went in
    double floor; // the samples' median amplitude
    Curve signal, samples;
    size_t line_count;
    SpectralLine lines[MOST_LINES]; // the signal's strongest, by rising frequency
} Spectrum;

// The sampler goes by time. `asked` says that a long wait is expected.
bool find_spectrum(const Study *study, const Setup *setup, size_t function, bool asked, Spectrum *spectrum,
                   Progress progress, GError **error);
