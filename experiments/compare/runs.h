// The runs of both sides of a comparison, and each function's readings in them.
#pragma once

#include "estimators/variation.h"
#include "experiments/analyze/analyze.h"

// What became of a suspected lock.
typedef enum {
    LOCK_ABSENT,
    LOCK_WIDENS,    // one run a side at one rate: both may be wrong, and the functions' intervals allow for that
    LOCK_TESTED,    // one run a side at two rates: a lock would show as a difference
    LOCK_IN_SPREAD, // several runs: a lock's error moves from one to the next, like any other variation
} LockRole;

typedef struct {
    const Analysis *analysis;
    double time_s;  // samples times their period, for a unit of work; 0 where the period is unknown
    double samples; // effective ones, were there no lock
} ComparedRun;

typedef struct {
    const char *name; // borrowed from an analysis
    double share;     // its mean in all runs
    size_t last_sighting;
} ComparedFunction;

typedef struct {
    const GPtrArray *analyses;
    size_t count, counts[SIDE_COUNT];
    ComparedRun *runs; // those before first
    GArray *functions; // ComparedFunction, from the largest down
    GArray *sightings;
    const Analysis *locked; // the first in which lockstep is suspected, or NULL
    LockRole lock_role;
    double lock_samples; // the most effective samples that a function's share has in a run
} ComparedRuns;

// `analyses` has those before first, and at least one on each side. `work` has the units done in each, or is NULL.
ComparedRuns *compared_runs_new(const GPtrArray *analyses, size_t before_count, const double *work);
void compared_runs_free(ComparedRuns *runs);

// The first profile that does not say how long a sample is, or NULL.
const Profile *profile_without_period(const GPtrArray *analyses);

static inline bool is_one_run_a_side(const ComparedRuns *runs) {
    return runs->count == 2;
}

// What had this share of a run, in so many effective samples.
Reading run_reading(const ComparedRun *run, Measure measure, double share, double samples);

// Whether to take samples as independent. Several runs carry their own error, and a second rate is there to show one.
static inline bool needs_no_widening(const ComparedRuns *runs) {
    return !is_one_run_a_side(runs) || runs->lock_role == LOCK_TESTED;
}

// Fills in a reading for each run. Unless `independent`, it allows for what the order of the samples shows.
void read_function(const ComparedRuns *runs, const ComparedFunction *function, Measure measure, bool independent,
                   Reading *readings);

// Whether two functions have the same readings.
bool read_alike(const ComparedRuns *runs, const ComparedFunction *first, const ComparedFunction *second);
