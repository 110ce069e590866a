// How does one function's error change with the period? By theory where there is one, and else by a few trials.
#pragma once

#include "experiments/simulate/study.h"

typedef struct {
    Time middle;          // the periods reach from a third of it to three times it
    const char *function; // see followed_function
    double budget;        // of work. Where the trials would take more, the curve has fewer of them, or no points
} CurveRequest;

typedef struct {
    Time period;
    double rmse, rmse_independent;
    bool is_resonance;
} CurvePoint;

typedef struct {
    GArray *points;  // CurvePoint, by rising period
    uint64_t trials; // of each; 0 by theory
    bool rough;      // a larger budget would give it more
} PeriodCurve;

void period_curve_clear(PeriodCurve *curve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PeriodCurve, period_curve_clear)

bool find_period_curve(const Study *study, const Setup *setup, CurveRequest request, Progress progress,
                       PeriodCurve *curve, GError **error);
