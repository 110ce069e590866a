// The questions that a recording cannot answer, since they turn on what happened between its samples.
#pragma once

#include "cli/command.h"
#include "sim/setup.h"

// Passes any other workload. Warns where the answer is only rough.
bool check_recording_answers(const Arguments *arguments, const Workload *workload, const GArray *setups, Report *report,
                             GError **error);

// Whether the recording's own samples are so like these that it understates their errors.
bool recording_flatters(const Workload *workload, const Sampler *sampler);

#define FLATTERY_WORDS "Near the recording's own period, real errors are larger than these."
