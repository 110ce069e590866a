// Whether a real CPU can keep to a workload's timeline.
#pragma once

#include "workloads/workload.h"

// Refuses a workload whose steps are too short, or a trace that spends much of its time in such steps.
bool check_playable(const Workload *workload, GError **error);
