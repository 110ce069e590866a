// What a result means.
#pragma once

#include "experiments/simulate/simulate.h"

typedef enum {
    FINDING_SOUND,   // about as good as independent samples, or better
    FINDING_NOISY,   // worse, with no lock or bias to blame
    FINDING_BEATING, // so near a lock that the run is shorter than a few beats
    FINDING_LOCKED,
    FINDING_BIASED,
    FINDING_UNCLEAR, // a lock or a bias, with too few trials to tell which
    FINDING_EMPTY,
} Finding;

extern const char *const FINDING_NAMES[];

typedef struct {
    Finding finding;
    size_t function;      // the one that shows it best
    double rmse;          // its own, from theory where there is one
    double design_effect; // likewise
    bool often_empty;     // far more runs take no sample than chance would have it
} Diagnosis;

static inline double best_rmse(const FunctionResult *function) {
    return isnan(function->rmse_theory) ? function->rmse.value : function->rmse_theory;
}

Diagnosis diagnose(const Result *result);

// The function of that name, or else the one that shows the result's finding best.
size_t followed_function(const Result *result, const char *name);
