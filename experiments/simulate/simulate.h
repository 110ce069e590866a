// How far are a sampler's estimates from the truth?
#pragma once

#include "experiments/simulate/budget.h"

// Runs the study's trials, and adds what theory says. The caller frees the result with g_free.
Result *simulate(const Study *study, const Setup *setup, Progress progress, GError **error);

// Theory alone.
Result *predict(const Study *study, const Setup *setup, GError **error);

// Fills in rmse_theory for a simulated result whose study skipped it.
void add_theory(const Study *study, Result *result);

// Trials on the side, with no intervals. `*result` is NULL where the effort does not pay for its fewest trials, or the
// setup is past a limit. Only cancelling fails.
bool simulate_aside(const Study *study, const Setup *setup, Effort effort, Progress progress, Result **result,
                    GError **error);
