// gap = period + cost + wakeup. With a constant cost and a uniform wake-up, this is jitter about a longer period.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    if (distribution_is_random(&sampler->cost) || sampler->wakeup.kind > DISTRIBUTION_UNIFORM)
        return (Cadence){sampler->period, .sums = true, .irregular = true};
    return uniform_cadence(llround(sampler_mean_gap(sampler)), distribution_sd(&sampler->wakeup) * sqrt(12), true);
}

static Timing timing(const Sampler *sampler) {
    double spread = hypot(distribution_sd(&sampler->wakeup), distribution_sd(&sampler->cost));
    return (Timing){TIMING_JITTER, .wander = spread / sampler_mean_gap(sampler)};
}

const SamplerType SLEEP_SAMPLER = {
    .name = "sleep",
    .about = "Sleeps a period after each sample, so a gap is period + --cost + --wakeup.",
    .timer = TIMER_SLEEPS,
    .cadence = cadence,
    .timing = timing,
};
