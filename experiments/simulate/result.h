// What many trials of one setup come to.
#pragma once

#include "estimators/interval.h"
#include "sim/theory/resonance.h"
#include "sim/thread_counts.h"

// A simulated figure and its Monte Carlo standard error. What cannot be computed is NAN.
typedef struct {
    double value, error;
} Figure;

// The share of `count` trials in which something happened. None or all is taken to be as uncertain as one more or
// less, so that three standard errors are the rule of three.
Figure figure_of_share(double occurrences, double count);

typedef struct {
    Figure coverage;
    double width;     // the mean of high - low
    double undecided; // the share of trials in which it is 0 to 100%
    Interval example;
} IntervalResult;

typedef struct {
    const char *name; // borrowed from the workload
    double true_share, mean;
    Figure bias, rmse, missed;
    double rmse_theory, design_effect;
    double lowest, highest;
    bool two_valued; // nearly every estimate is the lowest or the highest
    double example;  // the estimate of the first trial that has one
    IntervalResult intervals[MOST_INTERVAL_METHODS];
} FunctionResult;

typedef struct {
    Setup setup;
    const char *method;    // what ran the trials; NULL where none ran
    const char *no_theory; // why rmse_theory is NAN, or NULL
    uint64_t trials, empty_trials;
    double samples, lost; // means of a trial
    double asked_samples; // what the period alone promises
    double true_ticks;    // that a trial's samples should stand for
    double accounted;     // samples times the period, over those
    bool has_threads;
    ThreadCounts thread_counts; // of all trials
    double overhead;            // sampling's time over the time sampled
    Resonance resonance;
    size_t function_count;
    FunctionResult functions[];
} Result;

// Of the trials; 0 where none ran.
static inline double empty_share(const Result *result) {
    return result->trials ? (double)result->empty_trials / (double)result->trials : 0;
}

// The function with the largest RMSE, and that RMSE: simulated where there is one. NAN where neither is known.
double largest_error(const Result *result, size_t *function);

// One trial's outcome, by function. `estimates` and `intervals` hold only where the tally has a sample.
typedef struct {
    uint64_t number;
    const Tally *tally;
    uint64_t lost;
    const double *true_shares; // NAN where the window holds nothing that counts
    const double *estimates;
    const Interval *intervals[MOST_INTERVAL_METHODS];
    double true_ticks; // that the samples should stand for
    ThreadCounts thread_counts;
} TrialOutcome;
