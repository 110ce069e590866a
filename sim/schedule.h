// When samples fall due, on the sampler's timer. Every sampler is a case of
//
//     due[i] = origin + i gap + floor(unit x[i])
//
// where x[i] is 0 (fixed), draw i (grid), or the sum of draws 1 to i (jitter, poisson, sleep).
#pragma once

#include "sim/kernels/lanes.h"
#include "sim/samplers/sampler.h"

#include <math.h>

typedef struct {
    Time gap;
    double unit;
    DrawKind draw;
    bool sums;      // errors add up
    bool irregular; // a sleep that the formula cannot express: each gap adds its own cost and wake-up
} Cadence;

Cadence cadence_of(const Sampler *sampler);

static inline Time cadence_offset(const Cadence *cadence, uint64_t index, int64_t x) {
    if (cadence->draw == DRAW_NONE) return (Time)index * cadence->gap;
    double shift = cadence->unit * (double)x;
    Time whole = (Time)shift;
    return (Time)index * cadence->gap + whole - ((double)whole > shift);
}

// Draws are numbered in 32 bits.
#define MOST_RANDOM_SLOTS 4e9

enum { SCHEDULE_BUFFER = 64 };

typedef struct {
    Time due;  // of the current sample
    Time cost; // of the current sample
    const Sampler *sampler;
    const Lanes *lanes;
    Cadence cadence;
    Random random;
    uint64_t key, index;
    Time origin;
    int64_t x;
    uint64_t buffered_until;
    int32_t buffer[SCHEDULE_BUFFER];
} Schedule;

// To the first sample that is due at 0 or later.
void schedule_start(Schedule *schedule, const Sampler *sampler, const Lanes *lanes, uint64_t seed, uint64_t trial);
void schedule_next(Schedule *schedule);
