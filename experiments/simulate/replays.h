// What the questions that go through a run sample by sample have in common.
#pragma once

#include "experiments/simulate/simulate.h"
#include "sim/callbacks.h"

// Runs one trial again on the engine, and hands each sample to `call`.
bool replay_trial(const Study *study, const Setup *setup, uint64_t trial,
                  void (*call)(void *context, const SimulatedSample *sample), void *context, Progress progress,
                  GError **error);

// The same, for a caller that also wants what each thread does. `asked` has no keep_going.
bool replay_threads(const Study *study, const Setup *setup, uint64_t trial, Callbacks asked, Progress progress,
                    GError **error);

// What one replay of a setup costs; see sim/work.h. Following its program with another cursor costs no more.
bool replay_work(const Study *study, const Setup *setup, double *work, GError **error);

// Where `trials` is 0, sets it to the study's, or to as many of `work` each as take about a second.
// Refuses work that would look like a hang.
bool affordable_replays(const Study *study, double work, uint64_t *trials, GError **error);

// Takes a cursor on to `time`, a stretch at a time so that it can be stopped. False if it was.
bool follow_to(Cursor *cursor, Time time, const Setup *setup, Progress progress);
