// Each function's design effect under a staggered timing, from how far its timers disagree.
#pragma once

#include "estimators/interval.h"

// The tally has a batch for each timer. `effects` has a number for each function.
void effects_from_timers(const Tally *tally, Confidence confidence, float *effects);
