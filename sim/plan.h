// Which method can run a setup fastest, whether it is within the limits, and what its trials share.
#pragma once

#include "sim/dial.h"
#include "sim/lanes.h"
#include "sim/setup.h"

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
    double work;  // a trial's; see sim/work.h
} Plan;

// Checks a setup against the limits and counts its work, but leaves out the dial.
bool plan_outline(const Course *course, const Setup *setup, Plan *plan, GError **error);

Plan *plan_new(const Course *course, const Setup *setup, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
