// The start of a run with threads, as a lane for each: when it works, when it waits for a CPU, and where samples fall.
#pragma once

#include "cli/output/panels.h"
#include "experiments/simulate/simulate.h"

enum { MOST_LANES_SHOWN = 10 };

typedef struct {
    size_t number; // ends the names of its data blocks
    Time span;
    uint32_t threads[MOST_LANES_SHOWN];
    size_t count, left_out;
    bool has_waits;
} ThreadLanes;

// Replays the first trial for the setup's duration, and writes the data blocks. `lanes` has its number.
bool gather_lanes(Plot *plot, const Study *study, const Setup *setup, size_t function, Progress progress,
                  ThreadLanes *lanes, GError **error);

// `name` is the function's.
void draw_lanes(Panels *panels, const Workload *workload, const ThreadLanes *lanes, const char *name);
