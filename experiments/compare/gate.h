// Should a build fail on this comparison, and could it have told?
#pragma once

#include "experiments/compare/compare.h"

// A gate must be able to tell this growth of its largest function from noise.
#define GATE_RATIO 2.0

typedef enum { GATE_OFF, GATE_ON_GROWTH, GATE_ON_CHANGE } GateRule;
typedef enum { GATE_PASSED, GATE_FAILED, GATE_TOO_WEAK } GateVerdict;

typedef struct {
    GateRule rule;
    GateVerdict verdict;
    const Difference *cause;   // the first that fails it, or NULL
    const Difference *largest; // of the functions that it is for; by share, the nearest to a half
    double detectable_ratio;   // the growth of that one which would be a change four times in five
    size_t runs_needed;        // a side, where it is too weak; 0 where no number would do
} Gate;

// With GATE_OFF it passes, and only says what could have been found.
Gate gate_check(const Comparison *comparison, GateRule rule);
