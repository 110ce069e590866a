#include "sim/kernels/phase_reading.h"

// Beyond these, a branch on each mixed cell is mispredicted too often, or waits too long for memory.
#define MOST_BRANCHED_MIXED_SHARE 0.03
enum { MOST_BRANCHED_CELL_BITS = 16, PREFETCH_AHEAD = 16 };

bool phase_table_wants_reading(const PhaseTable *table) {
    return table->mixed_share > MOST_BRANCHED_MIXED_SHARE || 32 - table->shift > MOST_BRANCHED_CELL_BITS;
}

// Turns up to 32 cells into readings. Returns a bit for each that is mixed, or whose sum is close to carrying, as it is
// at an arc's end.
INLINE uint32_t add_phases(const PhaseTable *table, const int32_t *phases, uint32_t count, Label *cells) {
    uint32_t far_from_carry = ((uint32_t)1 << table->shift) - 2 * PHASE_TABLE_CLEARANCE, flags = 0;
#pragma omp simd reduction(| : flags)
    for (uint32_t i = 0; i < count; i++) {
        uint32_t sum = cells[i] + (uint32_t)phases[i];
        cells[i] = sum >> table->shift;
        bool mixed = (int32_t)cells[i] > (int32_t)table->dropped,
             near = !((sum + PHASE_TABLE_CLEARANCE) & far_from_carry);
        flags |= (uint32_t)(mixed | near) << i;
    }
    return flags;
}

// Appends the places of the set bits. Whole groups are written, since a branch on each bit would be mispredicted.
INLINE uint32_t *list_bits(uint32_t flags, uint32_t first, uint32_t *listed) {
    uint32_t *end = listed + __builtin_popcount(flags);
    for (; listed < end; listed += PHASE_TABLE_LISTED_AT_ONCE)
#pragma GCC unroll 8
        for (size_t i = 0; i < PHASE_TABLE_LISTED_AT_ONCE; i++, flags &= flags - 1)
            listed[i] = first + __builtin_ctz(flags | 1U << 31);
    return end;
}

// Each stage runs over all the phases with few branches, so that its cache misses overlap.
WIDE_LOOPS static size_t read_cells(const PhaseTable *table, const int32_t *phases, size_t count, Label *labels,
                                    uint32_t *listed) {
    const PhaseTable copy = *table; // which the compiler knows that no store can change
    uint32_t *end = listed, first = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) labels[i] = copy.cells[(uint32_t)phases[i] >> copy.shift];
    for (; first + 32 <= count; first += 32)
        end = list_bits(add_phases(&copy, phases + first, 32, labels + first), first, end);
    return list_bits(add_phases(&copy, phases + first, count - first, labels + first), first, end) - listed;
}

size_t phase_table_read(const PhaseTable *table, const int32_t *phases, size_t count, Label *labels,
                        uint32_t *doubtful) {
    const PhaseTable copy = *table;
    size_t listed = read_cells(table, phases, count, labels, doubtful), doubts = 0;
    for (size_t k = 0; k < listed; k++) {
        Label ahead = labels[doubtful[MIN(k + PREFETCH_AHEAD, listed - 1)]];
        __builtin_prefetch(copy.arcs + (MAX(ahead, copy.dropped + 1) - copy.dropped - 1));
        uint32_t i = doubtful[k];
        if (labels[i] > copy.dropped) {
            const Arc *arc = phase_table_search(&copy, labels[i], phases[i]);
            int64_t phase = phases[i], before = arc > copy.arcs ? arc[-1].last_phase : (int64_t)INT32_MIN - 1;
            labels[i] = arc->label;
            if (phase > before + PHASE_TABLE_CLEARANCE && phase + PHASE_TABLE_CLEARANCE <= arc->last_phase) continue;
        }
        doubtful[doubts++] = i;
    }
    return doubts;
}

// Squares of four rows and lanes are transposed in vectors.
void order_lanes(const Label *labels, size_t rows, size_t width, size_t lanes, Label *ordered) {
    typedef Label Four __attribute__((vector_size(4 * sizeof(Label)), aligned(4), may_alias));
    for (size_t first = 0; first < lanes; first += 4, ordered += 4 * rows)
        for (size_t next = 0; next < rows; next += 4) {
            // The last square may overlap the one before.
            size_t row = MIN(next, rows - 4);
            const Label *corner = labels + row * width + first;
            Four a = *(const Four *)corner, b = *(const Four *)(corner + width),
                 c = *(const Four *)(corner + 2 * width), d = *(const Four *)(corner + 3 * width);
            Four upper[2] = {__builtin_shufflevector(a, b, 0, 4, 1, 5), __builtin_shufflevector(a, b, 2, 6, 3, 7)};
            Four lower[2] = {__builtin_shufflevector(c, d, 0, 4, 1, 5), __builtin_shufflevector(c, d, 2, 6, 3, 7)};
#pragma GCC unroll 4
            for (size_t lane = 0; lane < 4; lane++)
                *(Four *)(ordered + lane * rows + row) =
                    lane % 2 ? __builtin_shufflevector(upper[lane / 2], lower[lane / 2], 2, 3, 6, 7)
                             : __builtin_shufflevector(upper[lane / 2], lower[lane / 2], 0, 1, 4, 5);
        }
}

void phase_table_count_labels(const Label *labels, size_t count, size_t stride, SplitCount *counts) {
#pragma GCC unroll 4
    for (; count >= 2; count -= 2, labels += 2 * stride) {
        Label first = labels[0], second = labels[stride];
        counts[first].halves[0]++;
        counts[second].halves[1]++;
    }
    if (count) counts[*labels].halves[0]++;
}

INLINE void count_in_groups(PhaseTable table, bool any_mixed, const int32_t *phases, size_t count, size_t stride,
                            SplitCount *counts) {
    size_t groups = count / PHASE_TABLE_GROUP;
    // Neighbours in a lane often share a label, and would wait on each other's count, so a group's lie far apart.
    size_t between = stride == 1 ? PHASE_TABLE_GROUP : stride, within = stride == 1 ? 1 : groups * stride;
#pragma GCC unroll 2
    for (size_t group = 0; group < groups; group++)
        phase_table_count_group(&table, any_mixed, phases + group * between, PHASE_TABLE_GROUP, within, counts, 0);
    for (size_t i = groups * PHASE_TABLE_GROUP; i < count; i++)
        phase_table_count_group(&table, any_mixed, phases + i * stride, 1, 0, counts, 0);
}

// The simpler cases are compiled apart.
void phase_table_count_phases(const PhaseTable *table, const int32_t *phases, size_t count, size_t stride,
                              SplitCount *counts) {
    if (table->mixed_share > 0)
        count_in_groups(*table, true, phases, count, stride, counts);
    else if (stride > 1)
        count_in_groups(*table, false, phases, count, stride, counts);
    else
        count_in_groups(*table, false, phases, count, 1, counts);
}
