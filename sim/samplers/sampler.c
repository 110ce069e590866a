#include "sim/samplers/sampler.h"

const SamplerType *const SAMPLER_TYPES[] = {EACH_SAMPLER(&)};

static const char *const FIRST_NAMES[] = {"random", "period", "zero"};
static const char *const CLOCK_NAMES[] = {"wall", "cpu"};
static const char *const SCOPE_NAMES[] = {"thread", "process", "cpu"};
static const char *const ACCOUNTING_NAMES[] = {"exact", "ticks"};

const Choices SAMPLER_CHOICES = CHOICES_BY_POINTER(SAMPLER_TYPES);
const Choices FIRST_CHOICES = CHOICES(FIRST_NAMES);
const Choices CLOCK_CHOICES = CHOICES(CLOCK_NAMES);
const Choices SCOPE_CHOICES = CHOICES(SCOPE_NAMES);
const Choices ACCOUNTING_CHOICES = CHOICES(ACCOUNTING_NAMES);

double sampler_mean_gap(const Sampler *sampler) {
    if (!sampler_waits_for_cost(sampler)) return (double)sampler->period;
    double gap = (double)sampler->period + distribution_mean(&sampler->cost) + distribution_mean(&sampler->wakeup);
    return sampler_sleeps_to_tick(sampler) ? ceil(gap / (double)sampler->tick) * (double)sampler->tick : gap;
}

Timing sampler_timing(const Sampler *sampler) {
    Cadence cadence = sampler_cadence(sampler);
    TimingRule rule = cadence.timers                     ? TIMING_STAGGERED
                      : cadence.sd == 0                  ? TIMING_FIXED
                      : cadence.draw == DRAW_EXPONENTIAL ? TIMING_POISSON
                      : cadence.sums                     ? TIMING_JITTER
                                                         : TIMING_GRID;
    double gap = sampler_mean_gap(sampler), wander = cadence.sums ? cadence.sd : 0;
    // Skid is a time, which cannot be set beside a count of events. Nor does it make a narrow grid a full one.
    double skid = sampler->clock == CLOCK_EVENT || rule == TIMING_GRID ? 0 : distribution_sd(&sampler->skid);
    return (Timing){.rule = rule,
                    .period_ns = gap / NANOSECOND,
                    .wander = wander / gap,
                    .scatter = hypot(cadence.sd - wander, skid) / gap,
                    .tick_ns = (double)sampler->tick / NANOSECOND,
                    .timers = cadence.timers};
}

ShortText sampler_text(const Sampler *sampler) {
    ShortText out;
    if (sampler->type->most_jitter > 0)
        g_snprintf(out.text, sizeof out.text, "%s %s", percent_text(sampler->jitter).text, sampler->type->name);
    else
        g_strlcpy(out.text, sampler->type->name, sizeof out.text);
    return out;
}

ShortText sampler_period_text(const Sampler *sampler) {
    if (sampler->clock != CLOCK_EVENT) return time_text(sampler->period);
    ShortText out = count_text((double)sampler->period / EVENT);
    g_strlcat(out.text, sampler->period == EVENT ? " event" : " events", sizeof out.text);
    return out;
}

char *samplers_listed(bool (*passes)(const SamplerType *type)) {
    const char *names[G_N_ELEMENTS(SAMPLER_TYPES)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLER_TYPES); i++)
        if (passes(SAMPLER_TYPES[i])) names[count++] = SAMPLER_TYPES[i]->name;
    return choices_listed(&(Choices){names, count, sizeof *names});
}
