// The choice of a perf event, which validate and calibrate share.
#pragma once

#include "cli/command.h"
#include "hardware/perf_event.h"

extern const OptionGroup PERF_OPTIONS;

// Also notes the settings in the report.
bool read_perf_event(const Arguments *arguments, Report *report, EventSpec *event, GError **error);
