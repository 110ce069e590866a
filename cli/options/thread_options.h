// The options that say whose a timer is, how it counts, and how many CPUs there are.
#pragma once

#include "cli/command.h"
#include "sim/setup.h"

// The rest of the setup has been read.
bool read_timer_options(const Arguments *arguments, const Workload *workload, Setup *setup, GError **error);
