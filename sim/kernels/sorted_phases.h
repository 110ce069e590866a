// Evenly spaced samples leave the same pattern on the circle in every trial, only turned. With their phases sorted
// round the circle, an arc's hits are the difference of two ranks.
#pragma once

#include "samples/tally.h"
#include "sim/kernels/phase_table.h"

typedef struct SortedPhases SortedPhases;

// Samples at 0, step, 2 step... modulo the circle. There are at least two.
SortedPhases *sorted_phases_new(Time circle, Time step, size_t count);
void sorted_phases_free(SortedPhases *sorted);

size_t sorted_phases_count(const SortedPhases *sorted);

// Adds each label's hits, with the first sample laid at `position`.
void sorted_phases_tally(const SortedPhases *sorted, const PhaseTable *table, Time position, SplitCount *counts);
