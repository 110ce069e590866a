// Which settings meet a goal with the fewest samples?
#pragma once

#include "estimators/sample_size.h"
#include "experiments/advise/request.h"

typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_NO_GUARANTEE, // some program locks onto this sampler
    OBSTACLE_OVERHEAD,     // the rate that is held costs too much
    OBSTACLE_TOO_FEW,      // the duration that is held has no room for the samples
    OBSTACLE_UNTYPICAL,    // a run of that duration is not typical of the program
    OBSTACLE_LOCK,
    OBSTACLE_BIAS,
    OBSTACLE_TOO_SLOW, // the error falls too slowly
} Obstacle;

typedef struct {
    Obstacle obstacle;
    Setup setup; // what meets the goal, or else comes closest
    double samples, independent_samples;
    bool slowed; // the rate was lowered, so that a run spans enough of the program
    // The check, on seeds that the search never saw. Without a workload, it is on the hardest program.
    Candidate check;
    double *shares;      // long-run, by function
    CountRange *counts;  // by function: what a test may assert
    Resonance resonance; // the worst that drift can reach
    double resonant_speed, resonant_rmse;
    Workload *hardest; // made up where none was given
} Advice;

// For the study's workload, with each run's speed drawn within the base's drift.
bool advise(const Study *study, const Request *request, Progress progress, Advice *advice, GError **error);

// For any program. The study gives only its threads.
bool advise_for_any(const Study *study, const Request *request, Progress progress, Advice *advice, GError **error);

void advice_clear(Advice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Advice, advice_clear)

// What the search spends on each setup that it tries.
extern const Effort SEARCH_EFFORT;

// Finds `advice->setup` and checks it. Set the goal's shares and `advice->independent_samples` first.
bool advice_search(const Study *study, const IndexedTimeline *timeline, const Request *request, const Goal *goal,
                   Progress progress, Advice *advice, GError **error);

// Runs the check of `advice->setup`, and works out the counts from it.
bool advice_check(const Study *study, const Goal *goal, Progress progress, Advice *advice, GError **error);

// Whether the check's success is too far below the confidence to be chance.
bool advice_falls_short(const Advice *advice, const Goal *goal);
