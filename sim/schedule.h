// One trial's due times, drawn one by one from its sampler's cadence.
#pragma once

#include "sim/kernels/lanes.h"
#include "sim/samplers/sampler.h"

// Draws are numbered in 32 bits.
#define MOST_RANDOM_SLOTS 4e9

enum { SCHEDULE_BUFFER = 64 };

typedef struct {
    Time period, due;
} Timer;

typedef struct {
    Time due;     // of the current sample
    Time cost;    // of the current sample
    size_t timer; // whose it is; 0 where there is only one
    const Sampler *sampler;
    const Lanes *lanes;
    Cadence cadence;
    Random random;
    uint64_t key, index;
    Time origin;
    int64_t x;
    uint64_t buffered_until;
    int32_t buffer[SCHEDULE_BUFFER];
    Timer timers[MOST_STAGGERED_TIMERS]; // as many as the cadence says
} Schedule;

static inline Time schedule_period(const Schedule *schedule, size_t timer) {
    return schedule->cadence.timers ? schedule->timers[timer].period : schedule->sampler->period;
}

// To the first sample that is due at 0 or later.
void schedule_start(Schedule *schedule, const Sampler *sampler, const Lanes *lanes, uint64_t seed, uint64_t trial);
void schedule_next(Schedule *schedule);

// Starts its several timers again, with another schedule's periods and phases of its own.
void schedule_take_periods(Schedule *schedule, const Schedule *other);

// For draws that do not add up: where in its period each sample is, from the current one on, in 256ths.
void schedule_phases(const Schedule *schedule, size_t count, uint8_t *phases);

// Moves the current sample and all later ones.
static inline void schedule_postpone(Schedule *schedule, Time delay) {
    schedule->origin += delay;
    schedule->due += delay;
}
