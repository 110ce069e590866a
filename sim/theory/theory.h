// A periodic workload's error from formulas, with no random numbers.
#pragma once

#include "sim/setup.h"

// Keeps what setups on one indexed timeline share. Several threads may use it at once.
typedef struct Theory Theory;

Theory *theory_new(const IndexedTimeline *timeline);
void theory_free(Theory *theory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Theory, theory_free)

// Why no formula applies, where that is plain without working any out; else NULL.
const char *theory_ruled_out(const IndexedTimeline *timeline, const Setup *setup);

// Fills in each function's RMSE and returns NULL, or fills in NAN and returns why there is no formula.
const char *theory_rmse(Theory *theory, const Setup *setup, double *rmse);
