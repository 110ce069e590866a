// The counts of samples that a profiler's test may assert: all hold together in the goal's share of runs.
#pragma once

#include "estimators/sample_size.h"
#include "experiments/advise/check.h"

// By function, from theory and the check. The caller frees them.
CountRange *counts_new(const IndexedTimeline *timeline, const Goal *goal, const Check *check);

// Makes them hold for another check's runs too.
void counts_widen(CountRange *counts, const Goal *goal, const Check *check);
