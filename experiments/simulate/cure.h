// Would another sampler mend an unsound result? The answer comes from running it.
#pragma once

#include "experiments/simulate/follow_up.h"

typedef enum { CURE_UNKNOWN, CURE_FOUND, CURE_FAILS } CureKind;

typedef struct {
    CureKind kind;              // it fails where even independent samples are unsound
    Setup setup;                // with no tick, and a sampler that a real profiler has
    double rmse;                // the largest
    bool only_starts_at_random; // and is otherwise the same setup
} Cure;

// `results` holds unsound Results. A cure changes the last one's sampler, is sound, and has less error than any.
bool find_cure(const Study *study, const GPtrArray *results, Progress progress, Cure *cure, GError **error);
