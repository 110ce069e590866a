// A Chrome Trace Event file as a workload: the spans of one thread or of all, replayed.
#pragma once

#include "base/input.h"
#include "workloads/workload.h"

// `tid` is "TID", "PID:TID", a thread's name or "all"; NULL picks the thread with the most spans.
Workload *trace_read(Input *input, const char *tid, GError **error);
