// A repeating timeline as the kernels see it: a circle of the timer's ticks, cut into arcs of one label each.
//
// A phase is a 32-bit fraction of the circle, with half a turn taken off so that phases compare as signed numbers.
// Its top bits pick a cell, and the top bits of the phase plus that cell are its reading. A cell is set so that the sum
// carries just where an arc ends, so the reading is the right label on both sides, provided that the second label is
// one more than the first, as it is for steps that each have their own name. Any other cell with an arc's end in it is
// mixed, and its reading says at which arc to start a search.
#pragma once

#include "base/arithmetic.h"
#include "workloads/indexed_timeline.h"

// Rounding can put a phase on the wrong side of an arc's end only if it is this close.
enum { PHASE_TABLE_CLEARANCE = 2 };

typedef struct {
    int32_t last_phase;
    Label label; // `dropped` stands in for LABEL_NONE, so that it can index an array
} Arc;

typedef struct PhaseTable {
    size_t count;
    Arc *arcs;
    Time *ends;
    Guide guide;
    Label dropped; // a reading of dropped + 1 + arc is mixed
    uint32_t *cells;
    int shift;          // of a phase, to leave its top bits
    double mixed_share; // of the cells
    // The same arcs, each labelled with its own number, where that leaves far fewer cells mixed; otherwise NULL.
    struct PhaseTable *by_arc;
} PhaseTable;

PhaseTable *phase_table_new(const IndexedTimeline *timeline);
void phase_table_free(PhaseTable *table);

static inline uint32_t phase_table_reading(const PhaseTable *table, uint32_t phase) {
    return (phase + table->cells[phase >> table->shift]) >> table->shift;
}

// The arc that holds a phase whose reading is mixed. Most searches end within two steps, which take no branch.
static inline const Arc *phase_table_search(const PhaseTable *table, uint32_t reading, int32_t phase) {
    const Arc *arc = table->arcs + (reading - table->dropped - 1);
    arc += (phase > arc[0].last_phase) + (phase > arc[1].last_phase);
    while (phase > arc->last_phase) arc++;
    return arc;
}

static inline Label phase_table_label_at(const PhaseTable *table, Time ticks) {
    return table->arcs[guide_find(&table->guide, ticks % guide_length(&table->guide))].label;
}

// Back to the form that a tally takes.
static inline Label phase_table_to_label(const PhaseTable *table, Label label) {
    return label == table->dropped ? LABEL_NONE : label;
}

// A count of ticks as a 64-bit fraction of a turn.
static inline uint64_t phase_table_turn(const PhaseTable *table, Time ticks) {
    Time circle = guide_length(&table->guide);
    return (uint64_t)(((Wide)((ticks % circle + circle) % circle) << 64) / (Wide)circle);
}
