// What the order of a run's samples shows: its strides, and how long and why neighbours stay alike.
#pragma once

#include "estimators/variogram.h"

typedef struct {
    Sequence sequence;
    Stride strides[MOST_STRIDES];
    size_t first, count; // the strides beyond neighbours are from `first` on
    double agreement;    // of neighbours
    double memory;       // for which neighbours stay alike, in slots
    bool by_phase;       // a sample's place in the timer's period decides its label
    bool one_function;   // nearly all of the run is long stays in one
    bool mixed;          // no function has half, and one sample says little of the next: slow changes are the program's
    bool own_stays;      // nothing shows but the program's own random steps
} Order;

// `scratch` has a byte for each slot. Without `wants_memory`, `memory` and `one_function` may be left wrong.
void order_read(Order *order, const Tally *tally, bool wants_memory, Symbol *scratch);
