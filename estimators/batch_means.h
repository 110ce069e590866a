// Each function's design effect, from how much its share differs between neighbouring stretches of the run.
#pragma once

#include "estimators/interval.h"

// With fewer windows Student's t is too wide to use, and shorter ones lose most of the variance.
enum { FEWEST_WINDOWS = 6, MEMORIES_PER_WINDOW = 3 };

// `effects` has room for this many numbers, and starts with the answer.
static inline size_t effects_room(size_t functions) {
    return 8 * (functions + HITS_READ_PAST);
}

// Over windows of the kept order, of `window` slots each. Samples stay correlated for `memory` slots.
void effects_from_order(const Tally *tally, size_t window, double memory, Confidence confidence, float *effects);

// Whether the timing wanders, and a tally of this shape is enough of its memories long for effects_from_batches.
bool batches_suffice(const Timing *timing, TallyShape shape);
void effects_from_batches(const Tally *tally, Confidence confidence, float *effects);
