// gap = period. A timer that pauses while a sample is taken is a sleep with no wake-up.
#include "sim/samplers/sampler.h"

static Cadence cadence(const Sampler *sampler) {
    return sampler->pauses ? SLEEP_SAMPLER.cadence(sampler) : uniform_cadence(sampler->period, 0, true);
}

const SamplerType FIXED_SAMPLER = {
    .name = "fixed",
    .about = "One sample each period, exactly, as perf's clock events and eBPF profilers take them.",
    .timer = TIMER_REPEATS,
    .cadence = cadence,
};
