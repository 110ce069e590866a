// From many phases at once to their labels, and on into a tally.
#pragma once

#include "samples/tally.h"
#include "sim/kernels/phase_table.h"

// phase_table_read writes up to this many indices past those that it lists.
enum { PHASE_TABLE_LISTED_AT_ONCE = 8 };

// Finds each phase's label. Returns how many may be within PHASE_TABLE_CLEARANCE of an arc's end, and lists their
// indices in `doubtful`, which has room for all and PHASE_TABLE_LISTED_AT_ONCE more.
size_t phase_table_read(const PhaseTable *table, const int32_t *phases, size_t count, Label *labels,
                        uint32_t *doubtful);

// Copies the first `lanes` lanes of a block, one after another, and perhaps three more. It has four rows or more.
void order_lanes(const Label *labels, size_t rows, size_t width, size_t lanes, Label *ordered);

// Counts are by the phase table's labels, `dropped` included.
void phase_table_count_labels(const Label *labels, size_t count, size_t stride, SplitCount *counts);

// Reads and counts in one pass. That is quicker, unless phase_table_wants_reading.
void phase_table_count_phases(const PhaseTable *table, const int32_t *phases, size_t count, size_t stride,
                              SplitCount *counts);

// Whether so many cells are mixed, or out of the cache, that it pays to read a whole block before counting it.
bool phase_table_wants_reading(const PhaseTable *table);

enum { PHASE_TABLE_GROUP = 4 };

// Counts up to PHASE_TABLE_GROUP phases. A load can be held up by an earlier store whose address is not yet known, so
// all are looked up first. Callers pass a local copy of the phase table, which the compiler knows that no store can
// change, and a constant for whether any cell is mixed. Each phase has its own counts, `counts_stride` on from the one
// before.
INLINE void phase_table_count_group(const PhaseTable *table, bool any_mixed, const int32_t *phases, size_t count,
                                    size_t stride, SplitCount *counts, size_t counts_stride) {
    size_t labels[PHASE_TABLE_GROUP];
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        labels[i] = phase_table_reading(table, phases[i * stride]);
        if (any_mixed && __builtin_expect_with_probability(labels[i] > table->dropped, 0, 0.999))
            labels[i] = phase_table_search(table, labels[i], phases[i * stride])->label;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) (counts + i * counts_stride)[labels[i]].halves[i % 2]++;
}
