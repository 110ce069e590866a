// The stalls and preemptions that a setup's machine brings to a trial, for the engine and the scheduler alike.
#pragma once

#include "sim/setup.h"

typedef struct {
    Random random;
    double preemption_rate, rate; // in a picosecond; `rate` includes the stalls that matter
} Interference;

typedef struct {
    Time length;
    bool preempts;
} Interruption;

Interference interference_of(const Setup *setup, uint64_t trial);

// Until the next interruption of any of so many CPUs, and then what that is.
Time interference_wait(Interference *interference, uint32_t cpus);
Interruption interference_draw(Interference *interference, const Setup *setup);

// How many interruptions a trial meets on one CPU, on average.
double interference_mean_count(const Setup *setup);

// The time that a CPU timer counts in the blocked steps of a mean pass, at `cost` for each sleep.
double counted_in_sleeps(const Workload *workload, double cost);
