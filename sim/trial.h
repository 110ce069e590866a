// Running trials, by the method that their plan chose.
#pragma once

#include "sim/kernels/kernels.h"
#include "sim/plan.h"
#include "sim/scheduler/scheduler.h"

// One thread's state. After a trial, `tally`, `true_ticks` and `lost` hold its outcome.
typedef struct {
    const Plan *plan;
    Cursor *cursor;
    FixedKernel *fixed_kernel;
    VectorKernel *vector_kernel;
    StepKernel *step_kernel;
    SplitCount *counts;
    Tally *tally;
    uint64_t *true_ticks; // by function, then their total
    uint64_t lost;
    Scheduler *scheduler; // in place of the cursor, where the workload has threads
    ThreadCounts thread_counts;
} Runner;

Runner *runner_new(const Plan *plan, TallyShape shape);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

// False if a callback stopped it. A callback that wants samples gets the engine.
bool runner_run(Runner *runner, uint64_t trial, Callbacks callbacks);
