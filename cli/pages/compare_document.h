// A comparison as JSON and CSV.
#pragma once

#include "cli/output/report.h"
#include "experiments/compare/gate.h"

extern const char *const MEASURE_NAMES[MEASURE_COUNT];

void put_comparison(Report *report, const Comparison *comparison, const Gate *gate);
