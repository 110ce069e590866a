// Command lines that record a real program at a setup's settings. The caller frees each.
#pragma once

#include "sim/setup.h"

// `simprof record`, or NULL where it cannot sample that way. `length` is options for how long, or "".
char *record_command(const Setup *setup, const char *length);

// That, or the command of the setup's own profiler, or NULL. `passes` is how often the program must run from start to
// end; with 0 it is stopped after the setup's duration.
char *profiler_command(const Setup *setup, uint64_t passes);

// Such as "--rate 99Hz" or "--period 1.5ms": whichever is exact, and the shorter.
ShortText period_option_text(Time period);
