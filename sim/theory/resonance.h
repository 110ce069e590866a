// Where a sampler's period is close to a simple fraction of a workload's loop.
#pragma once

#include "sim/setup.h"

typedef struct {
    uint64_t order, loops; // `order` samples span about `loops` loops; 0 where there is no resonance
    Time loop;             // in the timer's ticks, or in wall time for the kernel's tick
    bool by_tick;          // it is the kernel's tick that resonates, whatever the sampler does
    bool slips;            // the loop does not keep its length exactly, so no lock lasts
    double beat;           // picoseconds of wall time until the samples have crept through a step; INFINITY if never
} Resonance;

// The one of lowest order that a run of this length can feel.
Resonance find_resonance(const IndexedTimeline *timeline, const Setup *setup);

typedef struct {
    Resonance resonance;
    double speed; // of the program, at which it is exact
} NearResonance;

// What a program up to `drift` faster or slower can fall into: NearResonances, the `most` of lowest order for each
// loop, and the lowest first. The caller frees them.
GArray *resonances_within(const IndexedTimeline *timeline, const Setup *setup, double drift, size_t most);

// The lowest of those, and its speed.
Resonance resonance_within(const IndexedTimeline *timeline, const Setup *setup, double drift, double *speed);

// Adds up to `most` periods from `shortest` to `longest` that resonate, those of lowest order first.
void add_resonant_periods(const IndexedTimeline *timeline, Time shortest, Time longest, size_t most, GArray *periods);
