// analyze --expect: a profile beside its truth.
#pragma once

#include "cli/output/report.h"
#include "experiments/audit/expect.h"

// Writes the page, adds "expect" to the document, and sets the exit status. `analyses` holds Analysis.
void report_expectation(Report *report, const GPtrArray *analyses, const Truth *truth, Standard standard, size_t top);
