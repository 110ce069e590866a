// gap = period e, with e exponential and of mean 1.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    return (Cadence){sampler->period, (double)sampler->period / EXPONENTIAL_MEAN, DRAW_EXPONENTIAL, .sums = true};
}

static Timing timing(const Sampler *sampler G_GNUC_UNUSED) {
    return (Timing){TIMING_POISSON, .wander = 1};
}

const SamplerType POISSON_SAMPLER = {
    .name = "poisson",
    .about = "Exponential gaps, as py-spy draws them: samples are independent.",
    .timer = TIMER_REARMED,
    .longest_period = 24 * HOUR, // so that the longest gap fits in a Time
    .why_no_lock = "Exponential gaps cannot lock onto any loop.",
    .cadence = cadence,
    .timing = timing,
};
