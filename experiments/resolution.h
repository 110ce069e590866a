// Can a recording answer this? It knows nothing of what happened between its samples.
#pragma once

#include "sim/setup.h"

// Refuses a question, such as "--skid", that turns on a time under the recording's period. A time of 0 passes.
bool check_resolves(const Workload *workload, const char *what, double time, GError **error);

// The same for a setup's skid and sampler. Passes any other kind of workload.
bool check_resolves_setup(const Workload *workload, const Setup *setup, GError **error);

// Whether the recording's own samples are so like these that it understates their errors.
bool recording_flatters(const Workload *workload, const Sampler *sampler);
