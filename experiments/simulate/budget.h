// What a study's trials cost, in the units of sim/work.h, and how many of them can be afforded.
#pragma once

#include "experiments/simulate/study.h"

enum { DEFAULT_TRIALS = 2000 };

// A few seconds of work.
#define DEFAULT_WORK 4e9
// Over half a minute looks like a hang unless it was asked for; the limit on all is about a day.
#define MOST_UNASKED_WORK 3e10
#define MOST_WORK 1e14

// As many trials as `work` pays for, within these bounds.
typedef struct {
    double work;
    uint64_t fewest, most;
} Effort;

// What a trial must keep of its samples, for the study's intervals.
TallyShape trial_shape(const Study *study, const struct Plan *plan);

// A trial's sampling and its intervals. The second adds the listener's work, and fails where the setup is past a limit.
double trial_work(const Study *study, const struct Plan *plan);
bool setup_work(const Study *study, const Setup *setup, double *work, GError **error);

// Where the study names no number of trials, sets it to `most`, or to fewer where the setups together would take over
// `budget` of work. Refuses work without end either way.
bool affordable_trials(Study *study, const Setup *setups, size_t count, uint64_t most, double budget, GError **error);

// How long work takes, to two digits, for a refusal.
ShortText work_text(double work);
