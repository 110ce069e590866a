// The discrete-event engine: slow beside the kernels, but it runs every workload and every mechanism.
#pragma once

#include "samples/tally.h"
#include "sim/callbacks.h"
#include "sim/schedule.h"
#include "sim/setup.h"
#include "sim/thread_counts.h"

// One trial, ready to run: the cursor and the schedule are at its start, and the tally is clear.
typedef struct {
    const Setup *setup;
    uint64_t number;
    Cursor *cursor;
    Schedule schedule;
    Callbacks callbacks;
    Time poll_interval; // how much of the window passes between calls of keep_going
    Tally *tally;
    uint64_t *true_ticks; // by function, then their total
    uint64_t lost;        // samples that merged with another, or never found a moment to land
    ThreadCounts thread_counts;
} Trial;

// False if a callback stopped it.
bool engine_run(Trial *trial);
