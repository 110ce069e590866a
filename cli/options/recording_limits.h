// The options that a recording cannot answer for.
#pragma once

#include "cli/command.h"
#include "experiments/resolution.h"

// Passes any other workload. Warns where the answer is only rough.
bool check_recording_answers(const Arguments *arguments, const Workload *workload, const GArray *setups, Report *report,
                             GError **error);

// See recording_flatters.
#define FLATTERY_WORDS "Near the recording's own period, real errors are larger than these."
