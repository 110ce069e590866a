// gap = period (1 + u), with u uniform within +-jitter.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    return uniform_cadence(sampler->period, 2 * sampler->jitter * (double)sampler->period, true);
}

const SamplerType JITTER_SAMPLER = {
    .name = "jitter",
    .about = "Each gap is the period, give or take --jitter. Errors add up, so the phase wanders.",
    .name_is_noun = true,
    .timer = TIMER_REARMED,
    .most_jitter = 1,
    .cadence = cadence,
};
