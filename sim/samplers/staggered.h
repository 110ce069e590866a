// The periods of the staggered sampler's timers, for the simulator and for real perf alike.
#pragma once

#include "base/random.h"
#include "base/units.h"

// The timers' rates are spread evenly over this much either side of their mean.
#define STAGGERED_SPREAD 0.25

enum { DEFAULT_TIMERS = 8 };

// Draws the periods of two or more timers, longest first, that together take a sample every `period`.
void staggered_periods(Time period, size_t timers, Random *random, Time *periods);
