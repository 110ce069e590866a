// The engine for a workload with threads: they share CPUs, and they and the timers are events on one queue.
#pragma once

#include "sim/engine/engine.h"

typedef struct Scheduler Scheduler;

// It serves any trial of this setup.
Scheduler *scheduler_new(const IndexedTimeline *timeline, const Setup *setup, const Lanes *lanes);
void scheduler_free(Scheduler *scheduler);

// The trial needs no cursor and no schedule. False if a callback stopped it.
bool scheduler_run(Scheduler *scheduler, Trial *trial);
