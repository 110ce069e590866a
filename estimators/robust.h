// An interval that holds under aliasing, from one run's samples in order and the sampler's settings alone.
#pragma once

#include "estimators/interval.h"

void robust_intervals(Estimator *estimator, const Tally *tally, Interval *by_function);
TallyShape robust_shape(const Timing *timing, double slots);
