// A real profiler's recording as a workload: each sample's stack is taken to last until the next.
#pragma once

#include "base/input.h"
#include "workloads/workload.h"

// Takes whatever profile_read does. `tid` picks a thread; NULL or "all" takes them all.
Workload *recording_read(Input *input, const char *tid, bool inclusive, GError **error);
