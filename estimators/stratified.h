// The design effect of one sample at random in each period, which is often far under 1.
#pragma once

#include "samples/tally.h"

// The tally has its whole order. `scratch` has 8 numbers a function, and the first row is the answer.
void effects_from_changes(const Tally *tally, float *scratch);
