// What the order of evenly spaced samples shows of a lock.
//
// Samples T apart meet a loop of length P at the phases k T / P. Where T / P is near a fraction with denominator q,
// samples q apart meet nearly the same point. The run then falls into q interleaved sub-series, each of which stands
// still or moves slowly round the loop, and it says only as much as they have moved. q is the stride.
#pragma once

#include "samples/tally.h"

// A label in one byte. Beyond 255 labels some share a symbol, and match by chance at every lag alike.
typedef uint8_t Symbol;
enum { SYMBOL_BLANK = 255, SYMBOL_COUNT = 256 };

// The slots of a tally whose order was kept.
typedef struct {
    const Symbol *symbols;
    size_t length;
    double samples;
    double counts[SYMBOL_COUNT];
    size_t kinds; // of symbol that occur
    Symbol commonest;
    double sill; // how often independent samples would differ
} Sequence;

// `scratch` has a byte for each slot.
void sequence_read(Sequence *sequence, const Tally *tally, Symbol *scratch);

typedef struct {
    size_t length;    // q, in slots
    double differing; // the share of samples that differ from the one q later
    double edges;     // about how many times the label changes round the loop
    double range;     // the slots in which a sub-series moves on to its neighbour's place; INFINITY if it never does
} Stride;

// A pattern must stand out by this many, since hundreds of lags are tried.
#define STANDARD_ERRORS 4

enum { MOST_STRIDES = 32 };

// The strides up to `longest`, shortest first. Returns their number.
size_t find_strides(const Sequence *sequence, size_t longest, Stride *strides);

// About how many nanoseconds that takes; see sim/work.h.
double strides_work(double length, double longest, double sill);
