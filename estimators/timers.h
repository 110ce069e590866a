// The robust estimator for a run with a timer for each thread or CPU.
#pragma once

#include "estimators/robust.h"

typedef struct {
    Dependence dependence; // its sign is that of the timer that matters most
    size_t worst_timer;    // that one; the log's count of timers where none stands out
    bool too_short;        // no timer has enough samples to show a lock
} TimersDependence;

// Leaves each function's design effect in `effects`. `label_of` turns what the log holds into labels, or is NULL where
// it holds those already. The log may be reordered.
TimersDependence timers_measure(const SampleLog *log, const Labels *labels, const Label *label_of, Timing timing,
                                Confidence confidence, float *effects);
