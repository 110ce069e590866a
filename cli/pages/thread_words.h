// Sentences about a workload's threads. The caller frees each.
#pragma once

#include "experiments/simulate/thread_faults.h"

// Such as "25 threads on 2 CPUs". NULL for a workload of one.
char *threads_words(const Workload *workload, const Setup *setup);

// Adds a sentence for the mechanism behind each result that has a thread fault, and one for a profiler that avoids the
// last, which it runs unless the results hold one.
bool add_thread_faults(GString *conclusion, const Study *study, const GPtrArray *results, Progress progress,
                       GError **error);
