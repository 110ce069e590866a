// What the order of evenly spaced samples shows of a lock.
//
// Samples T apart meet a loop of length P at the phases k T / P. Where T / P is near a fraction with denominator q,
// samples q apart meet nearly the same point. The run then falls into q interleaved sub-series, each of which stands
// still or moves slowly round the loop, and it says only as much as they have moved. q is the stride.
#pragma once

#include "samples/tally.h"

// The slots of a tally whose order was kept.
typedef struct {
    const Symbol *symbols;
    size_t length;
    double samples;
    size_t alphabet;
    uint32_t counts[SYMBOL_COUNT]; // of the alphabet's symbols
    size_t kinds;                  // of symbol that occur
    Symbol commonest;
    double sill; // how often independent samples would differ
} Sequence;

void sequence_read(Sequence *sequence, const Tally *tally);

static inline bool sequence_has_blanks(const Sequence *sequence) {
    return sequence->samples < (double)sequence->length;
}

typedef struct {
    size_t length;    // q, in slots
    double changes;   // how many samples differ from the one q later
    double differing; // the same as a share
    double before;    // that share at the stride before, or the sill
} Stride;

// A pattern must stand out by this many, since hundreds of lags are tried.
#define STANDARD_ERRORS 4

enum { MOST_STRIDES = 32 };

// The `most` shortest strides up to `longest`. Returns their number.
size_t find_strides(const Sequence *sequence, size_t longest, size_t most, Stride *strides);

// About how many times the label changes round the loop.
static inline double stride_edges(const Stride *stride) {
    return (stride->before - stride->differing) * (double)stride->length;
}

// The slots in which a sub-series moves on to its neighbour's place; INFINITY if it never does.
double stride_range(const Sequence *sequence, const Stride *stride);

// About how many nanoseconds that takes; see sim/work.h.
double strides_work(double length, double longest, double sill);
