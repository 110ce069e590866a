// From a thread's events to a timeline. An instant belongs to the open span that started last.
#pragma once

#include "workloads/trace_events.h"
#include "workloads/workload.h"

enum { MOST_SPAN_DEPTH = 10000 };

// Fills in the workload's stacks, activities, calls and warnings, and its timeline or, for several threads, its loops.
// The events are rearranged.
bool trace_lay_out(Workload *workload, TraceThread *const *threads, size_t count, const Stacks *names, GError **error);
