// Whether measured runs and simulated ones could have come from the same source.
#pragma once

#include "base/random.h"

#include <stdbool.h>
#include <stddef.h>

// For each sampler, so that the usual two together refute a right model under 0.5% of the time.
#define FALSE_ALARM_RATE 0.002
// A scheduler that shares out a CPU does so on its tick, and the model's preemptions come at random.
#define MOST_ABSENT 0.05
// An RMSE within this share of the prediction agrees, however sure the difference.
#define CLOSE_RMSE 0.25

// With threads, so does a share of the time accounted for that is within this part of the prediction, or a point of it.
#define CLOSE_ACCOUNTED 0.1

enum { MOST_JUDGED = 8, FEWEST_RUNS = 20 };

// One run's estimate less its truth, for each function that is judged.
typedef struct {
    double of[MOST_JUDGED];
} RunErrors;

typedef struct {
    const RunErrors *runs;
    size_t count;
} Runs;

// About the function with the strongest evidence against the model.
typedef struct {
    size_t function;
    double rmse, rmse_predicted;
    double p_value; // two-sided, and corrected for the number of functions
    bool differs;   // significantly, and by enough to matter
} Discrepancy;

// Each side has a run at least.
Discrepancy compare_runs(Runs measured, Runs predicted, size_t functions, Random *random);

// Whether the measured runs' shares of the time accounted for differ from the prediction, surely and by enough to
// matter.
bool accounted_differs(const double *by_run, size_t runs, double predicted);

typedef struct {
    uint64_t runs, runs_with_samples;
    double absent; // the share of the time in which the CPU was elsewhere
    uint64_t lost, throttles;
    bool miscounted;    // see accounted_differs
    bool empty_as_told; // no run had a sample, and none was predicted to
} Conditions;

// All but the first three are inconclusive.
typedef enum {
    VERDICT_AGREES,
    VERDICT_DISAGREES,
    VERDICT_MISCOUNTED, // it disagrees on the time accounted for
    VERDICT_THROTTLED,
    VERDICT_SAMPLES_LOST,
    VERDICT_BUSY,
    VERDICT_EMPTY_RUNS,
    VERDICT_FEW_RUNS,
} Verdict;

Verdict reach_verdict(Conditions conditions, Discrepancy difference);

static inline bool verdict_disagrees(Verdict verdict) {
    return verdict == VERDICT_DISAGREES || verdict == VERDICT_MISCOUNTED;
}
