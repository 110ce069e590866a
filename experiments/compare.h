// Which differences between two profiles, or two sets of them, are more than noise?
#pragma once

#include "estimators/change.h"
#include "experiments/analyze/analyze.h"

typedef enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT } Side;

typedef struct {
    const char *name; // borrowed from an analysis
    RunShares sides[SIDE_COUNT];
    Change change;
    bool changed;
} Difference;

// What became of a suspected lock.
typedef enum {
    LOCK_ABSENT,
    LOCK_WIDENS, // the sides share a rate, so both may be wrong, and the intervals allow for that
    LOCK_TESTED, // the rates differ, so a lock would show as a change
} LockRole;

typedef struct {
    GArray *differences; // Difference: changed ones first, then by the size of the change
    size_t changed;
    const Difference *least_sure; // the one whose detectable change is largest
    const Analysis *locked;       // the first in which lockstep is suspected, or NULL
    LockRole lock_role;
} Comparison;

// Each side has at least one Analysis.
Comparison *compare_profiles(GPtrArray *const sides[SIDE_COUNT], double confidence);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)
