// When samples fall due, on the sampler's timer. Every sampler is a case of
//
//     due[i] = origin + i gap + floor(unit x[i])
//
// where x[i] is 0 (fixed), draw i (grid), or the sum of draws 1 to i (jitter, poisson, sleep). The kernels, the engine
// and theory all work from this form. The staggered sampler is several fixed ones at once, and `gap` is their mean gap.
#pragma once

#include "base/units.h"

#include <math.h>

typedef enum { DRAW_NONE, DRAW_UNIFORM, DRAW_EXPONENTIAL } DrawKind;

// Draws are whole numbers with a mean of 0: a uniform one spans UNIFORM_SPAN, and an exponential one has
// EXPONENTIAL_MEAN taken off. Neither is round, so that the steps between draws fit no loop that anyone would write.
#define UNIFORM_SPAN 16777217.0
#define EXPONENTIAL_MEAN 1037297

typedef struct {
    Time gap;
    double unit;
    double sd; // of a draw, in ticks
    DrawKind draw;
    bool sums;      // errors add up
    bool irregular; // a sleep that the formula cannot express: each gap adds its own cost and wake-up
    uint8_t timers; // where there are several; otherwise 0
} Cadence;

// Its draws are uniform over `width` ticks, which may be 0.
static inline Cadence uniform_cadence(Time gap, double width, bool sums) {
    return (Cadence){gap, width / UNIFORM_SPAN, width / sqrt(12), width > 0 ? DRAW_UNIFORM : DRAW_NONE, sums, false, 0};
}

static inline bool cadence_is_even(const Cadence *cadence) {
    return cadence->draw == DRAW_NONE && !cadence->timers;
}

static inline Time cadence_offset(const Cadence *cadence, uint64_t index, int64_t x) {
    if (cadence->draw == DRAW_NONE) return (Time)index * cadence->gap;
    double shift = cadence->unit * (double)x;
    Time whole = (Time)shift;
    return (Time)index * cadence->gap + whole - ((double)whole > shift);
}
