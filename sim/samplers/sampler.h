// A sampler's settings: when samples fall due, and what happens to each after that.
#pragma once

#include "base/choice.h"
#include "base/distribution.h"
#include "samples/timing.h"
#include "workloads/segment.h"

typedef enum { SAMPLER_FIXED, SAMPLER_JITTER, SAMPLER_GRID, SAMPLER_POISSON, SAMPLER_SLEEP } SamplerKind;

typedef struct {
    const char *name, *rule;
    double most_jitter; // 0 where jitter does not apply
} SamplerType;

extern const SamplerType SAMPLER_TYPES[];
extern const Choices SAMPLER_CHOICES, FIRST_CHOICES, CLOCK_CHOICES;

typedef enum { FIRST_RANDOM, FIRST_PERIOD, FIRST_ZERO } FirstSample;

typedef struct {
    SamplerKind kind;
    Time period;
    double jitter;
    Distribution wakeup; // added to each gap of a sleeping sampler; 0 for any other
    bool pauses;         // the timer stops while a sample is taken, as a sleeping sampler's always does
    FirstSample first;
    Clock clock;
    const char *event; // under CLOCK_EVENT
    bool drop_idle;
    Time tick; // 0 for none
    Distribution skid, cost;
    double slowdown; // the next `slowdown_for` of the program's work takes this much longer after a sample
    Time slowdown_for;
} Sampler;

static inline bool sampler_waits_for_cost(const Sampler *sampler) {
    return sampler->kind == SAMPLER_SLEEP || (sampler->kind == SAMPLER_FIXED && sampler->pauses);
}

// A real timer repeats one period, so it must be set anew for each random gap.
static inline bool sampler_is_rearmed(const Sampler *sampler) {
    return sampler->kind != SAMPLER_FIXED && sampler->kind != SAMPLER_SLEEP;
}

// The mean time from one due sample to the next.
double sampler_mean_gap(const Sampler *sampler);

// What estimators are told.
Timing sampler_timing(const Sampler *sampler);

static inline Metric sampler_metric(const Sampler *sampler) {
    return (Metric){sampler->clock, sampler->event, sampler->drop_idle};
}

// Such as "fixed" or "5% jitter".
ShortText sampler_text(const Sampler *sampler);

// The period as a time, or as a count of events.
ShortText sampler_period_text(const Sampler *sampler);
