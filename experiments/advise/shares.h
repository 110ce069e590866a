// The true shares that advice aims at: a workload's own, or made-up ones that are the hardest.
#pragma once

#include "experiments/advise/check.h"

// Fills in the long-run shares that the setup's sampler sets out to measure.
bool find_shares(const Study *study, Setup setup, Progress progress, double *shares, GError **error);

// The function to be detected, if any, and equal parts of the rest. Returns how many; the caller frees them.
size_t hardest_shares(const Goal *goal, double **shares);

// The function to be detected may be anywhere in the workload's main loop, or in one that is out of step with the
// sampler where it has none. This is such a loop, or NULL where the workload has a function of about that share.
Workload *plant_function(const IndexedTimeline *timeline, const Sampler *sampler, double share);
