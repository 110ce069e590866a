// Does this CPU do what the model says?
#pragma once

#include "experiments/validate/measurement.h"
#include "experiments/validate/verdict.h"

typedef enum { ASSUME_MODEL, ASSUME_POISSON, ASSUME_IDEAL } Assumption;

extern const Choices ASSUMPTION_CHOICES;

typedef struct {
    EventSpec event;
    Assumption assumption;
    // Each run is predicted under the preemptions and stalls that it met, which come in bursts that no earlier
    // calibration could foresee. Otherwise the setup's machine is used as it is.
    bool own_disturbances;
} ValidationRequest;

typedef struct {
    Measurement *measured;
    Result *predicted;
    size_t judged[MOST_JUDGED], judged_count; // functions
    GArray *errors, *predicted_errors;        // RunErrors, of the runs that have an estimate
    Discrepancy difference;                   // its function is a place in `judged`
    Verdict verdict;
} Validation;

// The setup has a machine, and has passed check_measurable.
Validation *validate(const Study *study, const Setup *setup, const ValidationRequest *request, Progress progress,
                     GError **error);
void validation_free(Validation *validation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Validation, validation_free)
