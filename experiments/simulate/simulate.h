// How far are a sampler's estimates from the truth?
#pragma once

#include "experiments/simulate/study.h"
#include "sim/callbacks.h"

enum { DEFAULT_TRIALS = 2000 };

// A few seconds of work; see sim/work.h.
#define DEFAULT_WORK 4e9
// One trial of over half a minute looks like a hang unless it was asked for; the limit on all is about a day.
#define MOST_UNASKED_TRIAL_WORK 3e10
#define MOST_WORK 1e14

// A trial's sampling and its intervals.
double trial_work(const Study *study, const struct Plan *plan);

// Where the study names no number of trials, sets it to `most`, or to fewer where the setups together would take over
// `budget` of work. Refuses work without end either way.
bool affordable_trials(Study *study, const Setup *setups, size_t count, uint64_t most, double budget, GError **error);

// Runs the study's trials, and adds what theory says. The caller frees the result with g_free.
Result *simulate(const Study *study, const Setup *setup, Progress progress, GError **error);

// Theory alone.
Result *predict(const Study *study, const Setup *setup, GError **error);

// Runs one trial again on the engine, and hands each sample to `call`.
bool replay_trial(const Study *study, const Setup *setup, uint64_t trial,
                  void (*call)(void *context, const SimulatedSample *sample), void *context, Progress progress,
                  GError **error);

// The same, for a caller that also wants what each thread does. `asked` has no keep_going.
bool replay_threads(const Study *study, const Setup *setup, uint64_t trial, Callbacks asked, Progress progress,
                    GError **error);
