// The samples need no sorting. By the three-distance theorem (Sos 1958), with a the sample nearest after sample 0 and b
// the one nearest before it, the next round the circle from sample i is i + a, or else i - b, or else i + a - b: the
// first of these that is a sample.
//
// Check value: five samples 3 apart on a circle of 10 have a = 4 and b = 3, and come in the order 0, 4, 1, 2, 3.
#include "sim/kernels/sorted_phases.h"

struct SortedPhases {
    size_t count;
    Guide guide;
    Time places[]; // rising, and then the circle's length
};

SortedPhases *sorted_phases_new(Time circle, Time step, size_t count) {
    g_autofree Time *by_sample = g_new(Time, count);
    by_sample[0] = 0;
    size_t after = 1, before = 1;
    for (size_t i = 1; i < count; i++) {
        by_sample[i] = by_sample[i - 1] + step - (by_sample[i - 1] + step >= circle ? circle : 0);
        // Samples that coincide are ordered as a slightly longer step would part them.
        if (by_sample[i] < by_sample[after]) after = i;
        if (by_sample[i] >= by_sample[before]) before = i;
    }
    SortedPhases *sorted = g_malloc(sizeof(SortedPhases) + (count + 1) * sizeof(Time));
    for (size_t rank = 0, i = 0; rank < count; rank++) {
        sorted->places[rank] = by_sample[i];
        i = i + after < count ? i + after : i >= before ? i - before : i + after - before;
    }
    sorted->places[sorted->count = count] = circle;
    sorted->guide = guide_new(sorted->places, count + 1);
    return sorted;
}

void sorted_phases_free(SortedPhases *sorted) {
    if (sorted) guide_clear(&sorted->guide);
    g_free(sorted);
}

size_t sorted_phases_count(const SortedPhases *sorted) {
    return sorted->count;
}

// How many samples are before a place, less all of them if that is at or before 0 and so on the turn before.
static inline int64_t rank_of(const SortedPhases *sorted, Time place) {
    bool behind = place <= 0;
    return (int64_t)guide_find(&sorted->guide, place - 1 + (behind ? sorted->places[sorted->count] : 0)) -
           (int64_t)(behind ? sorted->count : 0);
}

void sorted_phases_tally(const SortedPhases *sorted, const PhaseTable *table, Time position, SplitCount *counts) {
    int64_t before = rank_of(sorted, -position);
    for (size_t arc = 0; arc < table->count; arc++) {
        int64_t rank = rank_of(sorted, table->ends[arc] - position);
        counts[table->arcs[arc].label].halves[0] += rank - before;
        before = rank;
    }
}
