// Running sums over trials, in memory that does not grow with their number.
#pragma once

#include "experiments/simulate/result.h"

typedef struct Totals Totals;

Totals *totals_new(size_t functions, size_t methods);
void totals_free(Totals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_free)

void totals_add(Totals *totals, const TrialOutcome *outcome);

// Moves `later` into `totals`, and leaves it empty.
void totals_merge(Totals *totals, Totals *later);

// Fills in every simulated figure.
void totals_conclude(const Totals *totals, Result *result);
