// Would a longer run mend an unsound result? The answer comes from running it.
#pragma once

#include "experiments/simulate/follow_up.h"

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
