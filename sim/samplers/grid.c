// due[i] = period (i + u), with u uniform within +-jitter. At 50% this is stratified sampling.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    return uniform_cadence(sampler->period, 2 * sampler->jitter * (double)sampler->period, false);
}

const SamplerType GRID_SAMPLER = {
    .name = "grid",
    .about = "Each sample is off a fixed grid by up to --jitter. Errors don't add up. At 50% it is never worse than "
             "independent samples.",
    .timer = TIMER_REARMED,
    .most_jitter = 0.5,
    .why_no_lock = "One sample at a random point of each period cannot lock onto any loop.",
    .cadence = cadence,
};
