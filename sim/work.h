// What a trial will cost, in units of about a nanosecond. It is counted and never timed, so that a command runs as many
// trials on one machine as on another.
#pragma once

#include "sim/plan.h"

// By the plan's own method, with the truth and the tally.
double sampling_work(const Plan *plan);

// The engine's part alone, whatever the plan's method.
double engine_work(const Plan *plan);
double step_kernel_work(const Plan *plan);
