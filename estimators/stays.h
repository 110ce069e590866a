// Why neighbouring samples are alike: the program stays long in each function, or the timer in one part of a loop.
#pragma once

#include "estimators/variogram.h"

// A stay is an unbroken run of one label.
typedef struct {
    double typical;  // the length, in samples, of the stay that a sample picked at random is in
    bool memoryless; // stays end at random, as a program's steps do and a lock's do not
} Stays;

// `scratch` has room for the sequence's symbols.
Stays measure_stays(const Sequence *sequence, Symbol *scratch);

// Whether a sample's place within the timer's period decides its label, as it does on a loop of that period.
// `rival` is how often the best other guess at a label is wrong.
bool phase_decides_label(const Sequence *sequence, const uint8_t *phases, double rival);
