// k fixed timers at once: interpenetrating systematic samples. Timer i has the rate
//
//     (1 + ((i + u[i]) / k - 1/2) / 2) / (k period),    with u[i] uniform in [0, 1).
//
// The u are antithetic, so the rates add up to 1 / period with no scaling, and cover their range exactly evenly.
//
// Check value: at 4 kHz, the periods of 8 timers lie between 1.6 and 2.67 ms.
#include "sim/samplers/staggered.h"

#include "sim/samplers/sampler.h"

void staggered_periods(Time period, size_t timers, Random *random, Time *periods) {
    double u[MOST_STAGGERED_TIMERS] = {0};
    size_t pairs = timers / 2;
    // Partners are far apart, since neighbours with mirrored draws would often have all but the same period.
    for (size_t i = 0; i < pairs; i++) {
        u[i] = random_uniform(random);
        u[timers - pairs + i] = 1 - u[i];
    }
    // An odd one out joins the first pair: u, frac(u + 1/2) and 1 - frac(2u) always add up to 3/2.
    if (timers % 2) {
        u[pairs] = fmod(u[0] + 0.5, 1);
        u[pairs + 1] = 1 - fmod(2 * u[0], 1);
    }
    for (size_t i = 0; i < timers; i++) {
        double rate = 1 + STAGGERED_SPREAD * (2 * ((double)i + u[i]) / (double)timers - 1);
        periods[i] = llround((double)period * (double)timers / rate);
    }
}

static Cadence cadence(const Sampler *sampler) {
    return (Cadence){sampler->period, .sums = true, .timers = sampler->timers ? sampler->timers : DEFAULT_TIMERS};
}

const SamplerType STAGGERED_SAMPLER = {
    .name = "staggered",
    .about = "Several fixed timers at once (--timers), with random periods whose rates add up. It needs no jitter, so "
             "plain perf can do it: simprof record.",
    .timer = TIMER_SEVERAL,
    .longest_period = 24 * HOUR, // so that the slowest timer's period fits in a Time
    .why_no_lock = "Timers with random periods cannot all lock onto one loop, and they check each other.",
    .cadence = cadence,
};
