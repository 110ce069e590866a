// What a result means, and which setting would mend it.
#pragma once

#include "experiments/simulate/simulate.h"

typedef enum {
    FINDING_SOUND,   // about as good as independent samples, or better
    FINDING_NOISY,   // worse, but a longer run helps
    FINDING_BEATING, // so near a lock that the run is shorter than a few beats
    FINDING_LOCKED,
    FINDING_BIASED,
    FINDING_EMPTY,
} Finding;

extern const char *const FINDING_NAMES[];

typedef struct {
    Finding finding;
    size_t function;      // the one that shows it best
    double rmse;          // its own, from theory where there is one
    double design_effect; // likewise
} Diagnosis;

Diagnosis diagnose(const Result *result);

typedef struct {
    const char *options; // NULL where nothing that was tried helps
    double rmse;         // of the diagnosed function, after the change
    bool tried;          // false where the changes were too much work to try
} Cure;

// Tries changes of sampler on an unsound result, the smallest first.
bool find_cure(const Study *study, const Result *result, Progress progress, Cure *cure, GError **error);
