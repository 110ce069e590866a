// How often does one setup meet a goal?
#pragma once

#include "experiments/simulate/simulate.h"

typedef struct {
    double precision; // every function is this close to its long-run share; 0 for no such goal
    double detect;    // each function this large is seen; 0 for no such goal
    double confidence;
    const double *shares; // the long-run ones, by function
    double independent;   // the samples that independent sampling needs
    // Where the workload has no function as small as `detect`: its main loop with one planted in it. Otherwise NULL.
    const Study *planted;
} Goal;

// A new process goes unsampled for about a period of each of its timers. This share of its time does the goal no harm.
static inline double goal_allows_unsampled(const Goal *goal) {
    return fmin(goal->precision > 0 ? goal->precision : 1, goal->detect > 0 ? goal->detect : 1) / 4;
}

// Of one sample of the hardest function: p (1 - p).
double goal_largest_variance(const Goal *goal, size_t functions);

typedef struct {
    Result *result;
    double success;     // the share of runs that met the goal
    double shortfall;   // by which the samples must grow, if errors fall as usual. The goal is met at 1 or less
    double error;       // the worst function's, which `confidence` of runs stay within
    double truth_error; // the same for the runs' own true shares: what no sampler can mend
    double rmse;        // the largest, against the long-run shares
    double *hits;       // by function, then trial
} Check;

// A trial that costs more than this gets fewer than an Effort's fewest, and advise looks for no longer run.
#define MOST_TRIAL_WORK 1e8

// Replaces what `check` held. Refuses a run that is too much work to simulate even a few times.
bool check_setup(const Study *study, const Setup *setup, const Goal *goal, Effort effort, Progress progress,
                 Check *check, GError **error);

// Whether it had too few trials to count failures as rare as the goal allows.
static inline bool check_is_blind(const Check *check, const Goal *goal) {
    return (double)check->result->trials * (1 - goal->confidence) < 2;
}

void check_clear(Check *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)
