// A sampler's settings: when samples fall due, and what happens to each after that. Each rule for the first of these
// is a SamplerType, in a file of its own.
#pragma once

#include "base/choice.h"
#include "samples/timing.h"
#include "sim/samplers/cadence.h"
#include "workloads/segment.h"

typedef struct Sampler Sampler;

// How a real profiler gets the gaps: a timer repeats one period, or is set anew for each gap, or a thread sleeps, or
// several timers each repeat their own period.
typedef enum { TIMER_REPEATS, TIMER_REARMED, TIMER_SLEEPS, TIMER_SEVERAL } TimerUse;

typedef struct {
    const char *name, *about;
    bool name_is_noun; // "5% jitter", but "fixed sampling"
    TimerUse timer;
    double most_jitter;      // 0 where --jitter does not apply
    Time longest_period;     // 0 for no limit of its own
    const char *why_no_lock; // where, at its most jitter, it is as good as independent samples on any program
    Cadence (*cadence)(const Sampler *sampler);
} SamplerType;

// The table, in the order of `simprof list samplers`. X is nothing to declare the records, and & to point to them.
#define EACH_SAMPLER(X)                                                                                                \
    X FIXED_SAMPLER, X JITTER_SAMPLER, X GRID_SAMPLER, X POISSON_SAMPLER, X STAGGERED_SAMPLER, X SLEEP_SAMPLER

extern const SamplerType EACH_SAMPLER(), *const SAMPLER_TYPES[];
extern const Choices SAMPLER_CHOICES, FIRST_CHOICES, CLOCK_CHOICES;

typedef enum { FIRST_RANDOM, FIRST_PERIOD, FIRST_ZERO } FirstSample;

struct Sampler {
    const SamplerType *type;
    Time period;
    double jitter;
    Distribution wakeup; // added to each gap of a sleeping sampler; 0 for any other
    bool pauses;         // a repeating timer stops while a sample is taken
    bool per_thread;     // its timer is the thread's own, and so stops in a preemption, even on the wall clock
    FirstSample first;
    Clock clock;
    const char *event; // under CLOCK_EVENT
    bool drop_idle;
    Time tick; // 0 for none
    Distribution skid, cost;
    double slowdown; // the next `slowdown_for` of the program's work takes this much longer after a sample
    Time slowdown_for;
    uint8_t timers; // of a sampler that has several; 0 for the usual number
};

static inline bool sampler_waits_for_cost(const Sampler *sampler) {
    return sampler->type->timer == TIMER_SLEEPS || (sampler->type->timer == TIMER_REPEATS && sampler->pauses);
}

static inline bool sampler_sleeps_to_tick(const Sampler *sampler) {
    return sampler->tick && sampler->type->timer == TIMER_SLEEPS;
}

static inline Cadence sampler_cadence(const Sampler *sampler) {
    return sampler->type->cadence(sampler);
}

static inline Metric sampler_metric(const Sampler *sampler) {
    return (Metric){sampler->clock, sampler->event, sampler->drop_idle};
}

// Whether it is at least as good as independent samples on any program.
static inline bool sampler_cannot_lock(const Sampler *sampler) {
    return sampler->type->why_no_lock && sampler->jitter >= sampler->type->most_jitter && !sampler->tick;
}

// The mean time from one due sample to the next.
double sampler_mean_gap(const Sampler *sampler);

// What estimators are told.
Timing sampler_timing(const Sampler *sampler);

// Such as "fixed" or "5% jitter".
ShortText sampler_text(const Sampler *sampler);

// The period as a time, or as a count of events.
ShortText sampler_period_text(const Sampler *sampler);

// The names of the types that pass a test, such as "jitter or grid". The caller frees it.
char *samplers_listed(bool (*passes)(const SamplerType *type));
