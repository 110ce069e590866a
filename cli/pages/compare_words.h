// What a comparison found, in words. The caller frees each `char *`.
#pragma once

#include "base/units.h"
#include "experiments/compare/gate.h"

ShortText ratio_text(double ratio);                                                   // 1.52
ShortText ratios_text(Interval interval);                                             // 1.47 to 1.57, 12 or more
const char *verdict_text(const Comparison *comparison, const Difference *difference); // grew, appeared, none

// What a suspected lock means for the comparison, without a full stop.
char *lock_words(const Comparison *comparison);

// Why a gate could not tell, and what it needs, without a full stop.
char *weak_gate_words(const Comparison *comparison, const Gate *gate);

char *comparison_conclusion(const Comparison *comparison, const Gate *gate);
