// Evenly spaced samples leave the same pattern on the circle in every trial, only turned. A ruler is that pattern in
// order round the circle, so an arc's hits are the difference of two ranks.
#pragma once

#include "samples/tally.h"
#include "sim/dial.h"

typedef struct Ruler Ruler;

// Marks at 0, step, 2 step... modulo the circle. There are at least two.
Ruler *ruler_new(Time circle, Time step, size_t marks);
void ruler_free(Ruler *ruler);

size_t ruler_marks(const Ruler *ruler);

// Adds each label's hits, with the first mark laid at `position`.
void ruler_count(const Ruler *ruler, const Dial *dial, Time position, SplitCount *counts);
