// gap = period + cost + wakeup. With a constant cost and a uniform wake-up, this is jitter about a longer period.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    double sd = hypot(distribution_sd(&sampler->wakeup), distribution_sd(&sampler->cost));
    if (distribution_is_random(&sampler->cost) || sampler->wakeup.kind > DISTRIBUTION_UNIFORM)
        return (Cadence){sampler->period, .sd = sd, .sums = true, .irregular = true};
    return uniform_cadence(sampler->period + sampler->cost.first + llround(distribution_mean(&sampler->wakeup)),
                           sd * sqrt(12), true);
}

const SamplerType SLEEP_SAMPLER = {
    .name = "sleep",
    .about = "Sleeps a period after each sample, so a gap is period + --cost + --wakeup.",
    .timer = TIMER_SLEEPS,
    .cadence = cadence,
};
