// The most that any program can raise the variance of a sampler whose timing errors add up.
//
// With gaps of T (1 +- j), the worst is to repeat every T. Neighbouring samples then have the correlation s = sinc(2j),
// so a sine wave's design effect is at most c = (1 + s) / (1 - s). A function of share p is a pulse, whose harmonic k
// has the power 2 sin^2(pi k p) / (pi k)^2 and an effect of about c / k^2. These sum to 1 + (c - 1) p (1 - p) pi^2 / 3.
//
// Check value: at 5% jitter, a 20% function can have a design effect of 64.
#pragma once

#include "base/arithmetic.h"

// `wander` is a Timing's, and above 0.
static inline double worst_design_effect(double wander, double share) {
    const double second_lobe = 0.2173; // of sinc, which a faster loop can reach at any jitter
    double jitter = sqrt(3) * wander, s = jitter < 0.5 ? fmax(sinc(2 * jitter), second_lobe) : second_lobe;
    return 1 + ((1 + s) / (1 - s) - 1) * M_PI * M_PI / 3 * share * (1 - share);
}
