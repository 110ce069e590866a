// How long must a sampler run for its error to fall below a given one?
#pragma once

#include "experiments/simulate/study.h"

enum { MOST_CURVE_POINTS = 13 };

// A sampler's largest RMSE at durations that fall from its own, by half a decade each.
typedef struct {
    size_t count;
    double durations[MOST_CURVE_POINTS], errors[MOST_CURVE_POINTS];
    bool keeps_falling; // a longer run would help
} ErrorCurve;

bool measure_error_curve(const Study *study, const Result *result, ErrorCurve *curve, Progress progress,
                         GError **error);

// The duration from which the sampler's error is below `error`; INFINITY if never. Beyond the curve, error is
// taken to fall with the square root.
double overtaking_duration(const ErrorCurve *curve, double error);
