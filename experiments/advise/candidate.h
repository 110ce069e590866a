// How often does one setup meet a goal?
#pragma once

#include "experiments/simulate/simulate.h"

typedef struct {
    double precision; // every function is this close to its long-run share; 0 for no such goal
    double detect;    // each function this large is seen; 0 for no such goal
    double confidence;
    const double *shares; // the long-run ones, by function
    // Where the workload has no function as small as `detect`: its main loop with one planted in it. Otherwise NULL.
    const Study *planted;
} Goal;

typedef struct {
    Result *result;
    double success;     // the share of runs that met the goal
    double error;       // the worst function's, which `confidence` of runs stay within
    double truth_error; // the same for the runs' own true shares: what no sampler can mend
    double *mse;        // by function, against the long-run shares
    double *count_mse;  // by function: of its hits, against its share of the mean number of samples
} Candidate;

// As many trials as `work` pays for, within these bounds.
typedef struct {
    double work;
    uint64_t fewest, most;
} Effort;

// Replaces what `tried` held.
bool try_candidate(const Study *study, const Setup *setup, const Goal *goal, Effort effort, Progress progress,
                   Candidate *tried, GError **error);

void candidate_clear(Candidate *tried);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidate, candidate_clear)
