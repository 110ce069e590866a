// The marks need no sorting. By the three-distance theorem (Sos 1958), with a the mark nearest after mark 0 and b the
// one nearest before it, the next round the circle from mark i is i + a, or else i - b, or else i + a - b: the first
// of these that is a mark.
//
// Check value: five marks 3 apart on a circle of 10 have a = 4 and b = 3, and come in the order 0, 4, 1, 2, 3.
#include "sim/ruler.h"

struct Ruler {
    size_t marks;
    Guide guide;
    Time places[]; // rising, and then the circle's length
};

Ruler *ruler_new(Time circle, Time step, size_t marks) {
    g_autofree Time *by_mark = g_new(Time, marks);
    by_mark[0] = 0;
    size_t after = 1, before = 1;
    for (size_t i = 1; i < marks; i++) {
        by_mark[i] = by_mark[i - 1] + step - (by_mark[i - 1] + step >= circle ? circle : 0);
        // Marks that coincide are ordered as a slightly longer step would part them.
        if (by_mark[i] < by_mark[after]) after = i;
        if (by_mark[i] >= by_mark[before]) before = i;
    }
    Ruler *ruler = g_malloc(sizeof(Ruler) + (marks + 1) * sizeof(Time));
    for (size_t rank = 0, i = 0; rank < marks; rank++) {
        ruler->places[rank] = by_mark[i];
        i = i + after < marks ? i + after : i >= before ? i - before : i + after - before;
    }
    ruler->places[ruler->marks = marks] = circle;
    ruler->guide = guide_new(ruler->places, marks + 1);
    return ruler;
}

void ruler_free(Ruler *ruler) {
    if (ruler) guide_clear(&ruler->guide);
    g_free(ruler);
}

size_t ruler_marks(const Ruler *ruler) {
    return ruler->marks;
}

// How many marks are before a place, less all of them if that is at or before 0 and so on the turn before.
static inline int64_t rank_of(const Ruler *ruler, Time place) {
    bool behind = place <= 0;
    return (int64_t)guide_find(&ruler->guide, place - 1 + (behind ? ruler->places[ruler->marks] : 0)) -
           (int64_t)(behind ? ruler->marks : 0);
}

void ruler_count(const Ruler *ruler, const Dial *dial, Time position, SplitCount *counts) {
    int64_t before = rank_of(ruler, -position);
    for (size_t arc = 0; arc < dial->count; arc++) {
        int64_t rank = rank_of(ruler, dial->ends[arc] - position);
        counts[dial->arcs[arc].label].halves[0] += rank - before;
        before = rank;
    }
}
