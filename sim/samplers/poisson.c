// gap = period e, with e exponential and of mean 1.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    double mean = (double)sampler->period;
    return (Cadence){sampler->period, mean / EXPONENTIAL_MEAN, mean, DRAW_EXPONENTIAL, .sums = true};
}

const SamplerType POISSON_SAMPLER = {
    .name = "poisson",
    .about = "Exponential gaps, as py-spy draws them: samples are independent.",
    .timer = TIMER_REARMED,
    .longest_period = 24 * HOUR, // so that the longest gap fits in a Time
    .why_no_lock = "Exponential gaps cannot lock onto any loop.",
    .cadence = cadence,
};
