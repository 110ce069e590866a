#include "sim/samplers/sampler.h"

#include <math.h>

const SamplerType SAMPLER_TYPES[] = {
    [SAMPLER_FIXED] = {"fixed", "One sample each period, exactly, as perf's clock events and eBPF profilers take them.",
                       0},
    [SAMPLER_JITTER] = {"jitter", "Each gap is the period, give or take --jitter. Errors add up, so the phase wanders.",
                        1},
    [SAMPLER_GRID] = {"grid",
                      "Each sample is off a fixed grid by up to --jitter. Errors don't add up. At 50% it is never "
                      "worse than independent samples.",
                      0.5},
    [SAMPLER_POISSON] = {"poisson", "Exponential gaps, as py-spy draws them: samples are independent.", 0},
    [SAMPLER_SLEEP] = {"sleep", "Sleeps a period after each sample, so a gap is period + --cost + --wakeup.", 0},
};

static const char *const FIRST_NAMES[] = {"random", "period", "zero"};
static const char *const CLOCK_NAMES[] = {"wall", "cpu"};

const Choices SAMPLER_CHOICES = CHOICES(SAMPLER_TYPES);
const Choices FIRST_CHOICES = CHOICES(FIRST_NAMES);
const Choices CLOCK_CHOICES = CHOICES(CLOCK_NAMES);

double sampler_mean_gap(const Sampler *sampler) {
    if (!sampler_waits_for_cost(sampler)) return (double)sampler->period;
    return (double)sampler->period + distribution_mean(&sampler->cost) + distribution_mean(&sampler->wakeup);
}

Timing sampler_timing(const Sampler *sampler) {
    double gap = sampler_mean_gap(sampler), spread = sampler->jitter / sqrt(3);
    Timing timing = {TIMING_FIXED, gap / NANOSECOND, .tick_ns = (double)sampler->tick / NANOSECOND};
    if (sampler->kind == SAMPLER_JITTER) timing.wander = spread;
    if (sampler_waits_for_cost(sampler))
        timing.wander = hypot(distribution_sd(&sampler->wakeup), distribution_sd(&sampler->cost)) / gap;
    if (timing.wander > 0) timing.rule = TIMING_JITTER;
    if (sampler->kind == SAMPLER_GRID && spread > 0) timing.rule = TIMING_GRID, timing.scatter = spread;
    if (sampler->kind == SAMPLER_POISSON) timing.rule = TIMING_POISSON, timing.wander = 1;
    // Skid is a time, which cannot be set beside a count of events.
    if (sampler->clock != CLOCK_EVENT) timing.scatter = hypot(timing.scatter, distribution_sd(&sampler->skid) / gap);
    return timing;
}

ShortText sampler_text(const Sampler *sampler) {
    const SamplerType *type = &SAMPLER_TYPES[sampler->kind];
    ShortText out;
    if (type->most_jitter > 0)
        g_snprintf(out.text, sizeof out.text, "%s %s", percent_text(sampler->jitter).text, type->name);
    else
        g_strlcpy(out.text, type->name, sizeof out.text);
    return out;
}

ShortText sampler_period_text(const Sampler *sampler) {
    if (sampler->clock != CLOCK_EVENT) return time_text(sampler->period);
    ShortText out = count_text((double)sampler->period / EVENT);
    g_strlcat(out.text, sampler->period == EVENT ? " event" : " events", sizeof out.text);
    return out;
}
