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
extern const Choices SAMPLER_CHOICES, FIRST_CHOICES, CLOCK_CHOICES, SCOPE_CHOICES, ACCOUNTING_CHOICES;

typedef enum { FIRST_RANDOM, FIRST_PERIOD, FIRST_ZERO } FirstSample;

// Whose a timer is. The process's is shared by all threads on a CPU clock, and goes round them on the wall clock.
typedef enum { SCOPE_THREAD, SCOPE_PROCESS, SCOPE_CPU } TimerScope;

// How the kernel counts CPU time: exactly, or a whole tick for each that finds a thread running.
typedef enum { ACCOUNTING_EXACT, ACCOUNTING_TICKS } Accounting;

struct Sampler {
    const SamplerType *type;
    Time period;
    double jitter;
    Distribution wakeup; // added to each gap of a sleeping sampler; 0 for any other
    bool pauses;         // a repeating timer stops while a sample is taken
    bool per_thread;     // its timer is the thread's own, and so stops in a preemption, even on the wall clock
    uint8_t timers;      // of a sampler that has several; 0 for the usual number
    bool drop_idle;
    FirstSample first;
    Clock clock;
    Accounting accounting;
    const char *event; // under CLOCK_EVENT
    Time tick;         // 0 for none
    Time wakes; // a sample cuts a wait short, and the program waits again for a whole number of these; 0 if it does not
    // These matter only where the workload has threads.
    TimerScope scope;
    bool inherited;       // each thread's timer starts with a whole period, whatever `first` says
    double swaps;         // the chance that a new thread takes its creator's timer, and leaves it the new one
    uint32_t round_limit; // the most threads that a round samples; 0 for all
    uint32_t round_batch; // a round is spread over the period, so many threads at a time; 0 for all at once
    Distribution skid, cost;
    double slowdown; // the next `slowdown_for` of the program's work takes this much longer after a sample
    Time slowdown_for;
};

static inline bool sampler_waits_for_cost(const Sampler *sampler) {
    return sampler->type->timer == TIMER_SLEEPS || (sampler->type->timer == TIMER_REPEATS && sampler->pauses);
}

static inline bool sampler_sleeps_to_tick(const Sampler *sampler) {
    return sampler->tick && sampler->type->timer == TIMER_SLEEPS;
}

static inline bool sampler_counts_ticks(const Sampler *sampler) {
    return sampler->accounting == ACCOUNTING_TICKS && sampler->clock == CLOCK_CPU && sampler->tick;
}

// Whether it can find a thread that has no CPU.
static inline bool sampler_sees_waiting(const Sampler *sampler) {
    return sampler->clock == CLOCK_WALL && sampler->scope != SCOPE_CPU;
}

static inline bool sampler_goes_round(const Sampler *sampler) {
    return sampler->clock == CLOCK_WALL && sampler->scope == SCOPE_PROCESS;
}

// Where the workload has threads: the same, with the first sample that its timers really have.
static inline Sampler sampler_of_each_timer(const Sampler *sampler) {
    Sampler each = *sampler;
    if (sampler->inherited && sampler->scope == SCOPE_THREAD) each.first = FIRST_PERIOD;
    return each;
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
