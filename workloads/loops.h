// The loops in a workload that a sampler can fall into step with.
#pragma once

#include "workloads/indexed_timeline.h"

typedef struct {
    Time length; // in ticks
    bool slips;  // its length varies a little, or an occasional step shifts it
} Loop;

enum { MOST_LOOPS = 8 };

// Fills in up to MOST_LOOPS, the main one first, and returns how many. `counter` is the timeline's own, or the wall's.
size_t timeline_loops(const IndexedTimeline *timeline, Counter counter, Loop *loops);

// The time between a trace's frames, from when it wakes; 0 where it keeps no such rhythm.
Time trace_rhythm(const Workload *workload);
