// Which method can run a setup fastest, whether it is within the limits, and what its trials share.
#pragma once

#include "sim/kernels/lanes.h"
#include "sim/kernels/phase_table.h"
#include "sim/setup.h"

typedef enum { METHOD_ENGINE, METHOD_FIXED_KERNEL, METHOD_VECTOR_KERNEL, METHOD_STEP_KERNEL } Method;

extern const char *const METHOD_NAMES[];

// What all trials of a setup share.
typedef struct Plan {
    const IndexedTimeline *timeline;
    Setup setup;
    Method method; // may be lowered to METHOD_ENGINE
    const Lanes *lanes;
    const PhaseTable *table; // the timeline's, where plan_needs_table
    double slots;            // few trials have more
    double work;             // a trial's; see sim/work.h
} Plan;

static inline bool plan_needs_table(const Plan *plan) {
    return plan->method == METHOD_FIXED_KERNEL || plan->method == METHOD_VECTOR_KERNEL;
}

// Checks a setup against the limits and counts its work. The caller adds the phase table, which is slow to make.
bool plan_outline(const IndexedTimeline *timeline, const Setup *setup, Plan *plan, GError **error);
