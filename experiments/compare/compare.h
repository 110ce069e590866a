// Which differences between two profiles, or two sets of them, are changes in the program?
#pragma once

#include "estimators/family.h"
#include "experiments/compare/runs.h"

// Two runs cannot show how runs vary, so advice on how many to record takes this for their relative deviation.
#define ASSUMED_VARIATION 0.05
enum { FEWEST_ADVISED_RUNS = 3, MOST_RUNS_A_SIDE = 500 };

typedef struct {
    Measure measure;            // by time, every profile has a period
    double confidence;          // at which all the intervals hold together
    double threshold;           // see estimate_change; NAN for the default
    size_t before_count;        // of the analyses
    const double *work;         // the units done in each run, or NULL
    const char *const *watched; // the functions that a gate is for, ending with NULL; NULL for all, and the total
} CompareRequest;

// One function, or the total.
typedef struct {
    const ComparedFunction *function; // NULL for the total
    double shares[SIDE_COUNT];
    double times_s[SIDE_COUNT]; // in a run, or for a unit of work; NAN by share
    Change change;              // in the measure that was asked for
    Interval share_change;      // of after less before
    double detectable_share;    // a rise in its share of about this much would be found four times in five
    bool watched;
} Difference;

typedef struct {
    Measure measure;
    double confidence, threshold;
    bool per_work, has_watched;
    ComparedRuns *runs;
    Difference total;     // by time only
    GArray *differences;  // Difference: watched ones first, then changed ones, then clear ones, then the rest
    size_t changed;       // of the functions
    size_t clear;         // of them, those whose intervals leave out a ratio of 1
    bool scaled_together; // the total moved, and no function stayed behind or ran ahead
    Family *families[MEASURE_COUNT];
    ErrorRate *total_rate;
} Comparison;

// `analyses` has those before first, and must outlast the comparison. Fails where a watched function is in no profile.
Comparison *compare_profiles(const GPtrArray *analyses, const CompareRequest *request, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

static inline const Difference *difference_at(const Comparison *comparison, size_t index) {
    return &g_array_index(comparison->differences, Difference, index);
}

// The ratio by which it would have to grow, to be found four times in five at this threshold.
double comparison_detectable_ratio(const Comparison *comparison, const Difference *difference, double threshold);

// The runs a side that would find this ratio four times in five: more than now, and at least three. 0 where
// MOST_RUNS_A_SIDE would not.
size_t comparison_runs_needed(const Comparison *comparison, const Difference *difference, double ratio);
