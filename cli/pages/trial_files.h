// The files that hold single trials: --per-trial and --samples-out.
#pragma once

#include "experiments/validate/measurement.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    const Study *study;
} PerTrialFile;

// Writes the heading, and returns the listener that writes a row of CSV for each trial and function.
TrialListener per_trial_start(PerTrialFile *out);
double per_trial_work(const Study *study); // for each row

// The first trial's samples, as `perf script` would print them. Unless `asked`, so many as would look like a hang are
// refused.
bool affordable_samples(const Study *study, const Setup *setup, bool asked, GError **error);
bool write_samples(FILE *file, const Study *study, const Setup *setup, Progress progress, GError **error);

// The same for a measured run: a line a sample, without call stacks.
void write_measured_samples(FILE *file, const IndexedTimeline *timeline, const Measurement *measured, EventSpec event);
