// At what rate, and for how long, must a profiler sample to meet a goal?
#pragma once

#include "experiments/advise/counts.h"
#include "experiments/advise/request.h"

typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_OVERHEAD,  // the rate that is held costs too much
    OBSTACLE_TOO_FEW,   // the duration that is held has no room for the samples
    OBSTACLE_UNTYPICAL, // a run of that duration is not typical of the program
    OBSTACLE_LOCK,
    OBSTACLE_BIAS,
    OBSTACLE_TOO_SLOW, // the error falls too slowly
    OBSTACLE_WORK,     // a longer run might do, but is too much work to check
} Obstacle;

typedef struct {
    Obstacle obstacle;
    Setup setup; // what meets the goal, or else comes closest
    double samples, independent_samples;
    double samples_for_one; // that the hardest function would need alone, for the precision
    bool assumes_no_lock;   // it holds only if no loop that advise was not told of keeps step with the sampler
    bool slowed;            // the rate was lowered, so that a run spans enough of the program
    uint64_t passes;        // of a trace or a recording that a run lasts, where it is a whole number; otherwise 0
    // The worse of the checks under drift and at the program's own speed. It never promises more than independent
    // samples would give. Without a workload, it is on a made-up one.
    Check check;
    double runs_to_pool; // under a lock: how many runs at random phases meet the goal together; otherwise 0
    Setup unchecked;     // under OBSTACLE_WORK, what would have been tried next
    double *shares;      // long-run, by function
    CountRange *counts;  // by function: what a test may assert
    Resonance resonance; // the worst that drift can reach
    double resonant_speed, resonant_rmse;
    bool for_any;
    Workload *made_up; // for that check
} Advice;

// For the study's workload, with each run's speed drawn within the base's drift.
bool advise(const Study *study, Request request, Progress progress, Advice *advice, GError **error);

// For any program. The study gives only its threads.
bool advise_for_any(const Study *study, Request request, Progress progress, Advice *advice, GError **error);

void advice_clear(Advice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Advice, advice_clear)
