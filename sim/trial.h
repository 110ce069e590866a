// Running trials, by the fastest method that can.
#pragma once

#include "sim/kernels.h"

typedef enum { METHOD_ENGINE, METHOD_FIXED_KERNEL, METHOD_VECTOR_KERNEL } Method;

extern const char *const METHOD_NAMES[];

// What all trials of a setup share.
typedef struct {
    const Course *course;
    Setup setup;
    Method method; // may be lowered to METHOD_ENGINE
    const Lanes *lanes;
    Dial *dial;
    double slots; // few trials have more
    double work;  // a trial's, counted in about a nanosecond each
} Plan;

// Checks a setup against the limits and counts its work, but leaves out the dial.
bool plan_outline(const Course *course, const Setup *setup, Plan *plan, GError **error);

Plan *plan_new(const Course *course, const Setup *setup, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// One thread's state. After a trial, `tally`, `true_ticks` and `lost` hold its outcome.
typedef struct {
    const Plan *plan;
    Cursor *cursor;
    FixedKernel *fixed_kernel;
    VectorKernel *vector_kernel;
    SplitCount *counts;
    Tally *tally;
    uint64_t *true_ticks; // by function, then their total
    uint64_t lost;
} Runner;

Runner *runner_new(const Plan *plan, TallyShape shape);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

// False if the watcher stopped it. A watcher that wants samples gets the engine.
bool runner_run(Runner *runner, uint64_t trial, Watcher watcher);
