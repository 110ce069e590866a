// A repeating timeline as the kernels see it: a circle of the timer's ticks, cut into arcs of one label each.
//
// A phase is a 32-bit fraction of the circle, with half a turn taken off so that phases compare as signed numbers.
// Its top bits pick a cell, and the top bits of the phase plus that cell are its reading. A cell is set so that the sum
// carries just where an arc ends, so the reading is the right label on both sides, provided that the second label is
// one more than the first, as it is for steps that each have their own name. Any other cell with an arc's end in it is
// mixed, and its reading says at which arc to start a search.
#pragma once

#include "base/arithmetic.h"
#include "workloads/course.h"

// Rounding can put a phase on the wrong side of an arc's end only if it is this close.
enum { DIAL_CLEARANCE = 2 };

typedef struct {
    int32_t last_phase;
    Label label; // `dropped` stands in for LABEL_NONE, so that it can index an array
} Arc;

typedef struct {
    size_t count;
    Arc *arcs;
    Time *ends;
    Guide guide;
    Label dropped; // a reading of dropped + 1 + arc is mixed
    uint32_t *cells;
    int shift;          // of a phase, to leave its top bits
    double mixed_share; // of the cells
} Dial;

Dial *dial_new(const Course *course);
void dial_free(Dial *dial);

static inline uint32_t dial_reading(const Dial *dial, uint32_t phase) {
    return (phase + dial->cells[phase >> dial->shift]) >> dial->shift;
}

// The arc that holds a phase whose reading is mixed. Most searches end within two steps, which take no branch.
static inline const Arc *dial_search(const Dial *dial, uint32_t reading, int32_t phase) {
    const Arc *arc = dial->arcs + (reading - dial->dropped - 1);
    arc += (phase > arc[0].last_phase) + (phase > arc[1].last_phase);
    while (phase > arc->last_phase) arc++;
    return arc;
}

static inline Label dial_label_at(const Dial *dial, Time ticks) {
    return dial->arcs[guide_find(&dial->guide, ticks % guide_length(&dial->guide))].label;
}

// Back to the form that a tally takes.
static inline Label dial_to_label(const Dial *dial, Label label) {
    return label == dial->dropped ? LABEL_NONE : label;
}

// A count of ticks as a 64-bit fraction of a turn.
static inline uint64_t dial_turn(const Dial *dial, Time ticks) {
    Time circle = guide_length(&dial->guide);
    return (uint64_t)(((Wide)((ticks % circle + circle) % circle) << 64) / (Wide)circle);
}
