// What the order of a run's samples shows: its strides, and how long and why neighbours stay alike.
#pragma once

#include "estimators/variogram.h"

// Why neighbouring samples are alike.
typedef struct {
    double agreement; // how often they are
    bool by_phase;    // a sample's place in the timer's period decides its label
    bool mixed;       // no function has half, and one sample says little of the next: slow changes are the program's
    bool own_stays;   // nothing shows but the program's own random steps
} Neighbours;

typedef struct {
    Sequence sequence;
    Neighbours neighbours;
    Stride strides[MOST_STRIDES];
    size_t first, count; // the strides beyond neighbours are from `first` on
    double memory;       // for which neighbours stay alike, in slots
    bool one_function;   // nearly all of the run is long stays in one
} Order;

// `scratch` has room for the run's symbols.
void order_read(Order *order, const Tally *tally, Symbol *scratch);

// That part alone, which is less work.
Neighbours order_neighbours(const Tally *tally, Symbol *scratch);
