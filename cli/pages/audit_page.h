// simprof audit: the truth, the real profiler and its preset, side by side.
#pragma once

#include "cli/output/report.h"
#include "experiments/audit/audit.h"

// Writes the page and the document's "results", and sets the exit status. `audits` holds Audit, a workload at a time.
// `top` functions are shown for each, the most wrong first.
void report_audits(Report *report, const GPtrArray *audits, size_t top);
