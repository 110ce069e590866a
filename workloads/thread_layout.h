// The threads that a workload's loops and parallel steps need.
#pragma once

#include "workloads/workload.h"

// Fills in the workload's `threads`: every loop's own first, in order, and then those that run their parallel steps.
bool lay_out_threads(Workload *workload, GError **error);

// Such as "render", "worker 2" or "pool 3". The caller frees it.
char *thread_name(const Workload *workload, uint32_t index);

// Whether some threads come and go.
bool workload_has_fresh_threads(const Workload *workload);

// The threads that run a parallel step of `parent`'s are this one and those after it.
static inline uint32_t first_thread_for(const WorkloadThread *parent, const Step *step) {
    return step->fresh ? parent->first_fresh : parent->first_pooled;
}
