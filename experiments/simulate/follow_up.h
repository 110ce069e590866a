// What the further runs behind a conclusion have in common: their budget, and how they are compared.
#pragma once

#include "base/arithmetic.h"
#include "experiments/simulate/diagnosis.h"

// A change that leaves over this share of the error has not helped.
#define UNHELPFUL 0.9
enum { FOLLOW_UP_TRIALS = 400 };

// As simulate_aside, with up to `most` trials in about 0.2 s. The progress stands at its end.
static inline bool follow_up(const Study *study, const Setup *setup, uint64_t most, Progress progress, Result **result,
                             GError **error) {
    return simulate_aside(study, setup, (Effort){.work = 2e8, .fewest = 24, .most = most},
                          (Progress){progress.report, progress.to, progress.to}, result, error);
}

static inline double largest_rmse(const Result *result) {
    double largest = 0;
    for (size_t i = 0; i < result->function_count; i++) largest = fmax(largest, best_rmse(&result->functions[i]));
    return largest;
}

// A run without a sample is as wrong as a run can be.
static inline double harm_of(const Result *result, double rmse) {
    return sqrt((1 - empty_share(result)) * square(rmse) + empty_share(result));
}
