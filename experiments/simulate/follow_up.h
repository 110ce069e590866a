// What would mend an unsound result: a longer run, or another sampler? Each answer comes from running it.
#pragma once

#include "experiments/simulate/diagnosis.h"

typedef enum {
    OUTLOOK_UNKNOWN,  // a longer run is too much work to try
    OUTLOOK_SCALES,   // a run that is longer by the design effect matches independent samples
    OUTLOOK_HOPELESS, // the longest that was tried is no better, and nothing in the setup changes slowly
    OUTLOOK_MEASURED, // there is only the figure
} OutlookKind;

typedef struct {
    OutlookKind kind;
    Time duration;      // of the longer run
    double rmse, empty; // there: the largest, and the share of runs with no sample
    bool helps;
    bool starved; // the bias goes with the tick, which a CPU timer waits for in a program that sleeps
} Outlook;

bool find_outlook(const Study *study, const Result *result, Progress progress, Outlook *outlook, GError **error);

typedef enum { CURE_UNKNOWN, CURE_FOUND, CURE_FAILS } CureKind;

typedef struct {
    CureKind kind;              // it fails where even independent samples are unsound
    Setup setup;                // with no tick, and a sampler that a real profiler has
    double rmse;                // the largest
    bool only_starts_at_random; // and is otherwise the same setup
} Cure;

// `results` holds unsound Results. A cure changes the last one's sampler, is sound, and has less error than any.
bool find_cure(const Study *study, const GPtrArray *results, Progress progress, Cure *cure, GError **error);
