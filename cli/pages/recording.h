// How analyze and compare describe a real profile.
#pragma once

#include "cli/output/document.h"
#include "experiments/analyze/analyze.h"

// A profile's file, size, rate and verdict on lockstep.
void put_recording(json_object *object, const Analysis *analysis);

// A sentence on what simprof audit found wrong with the profiler that wrote it, and no interval allows for; or NULL.
const char *known_bias(const Analysis *analysis);

// NULL where the file cannot tell.
const char *timing_name(const Timing *timing);

// A time of any length.
ShortText seconds_text(double seconds);

// A difference of shares: "3.2 points".
ShortText points_text(double fraction);
