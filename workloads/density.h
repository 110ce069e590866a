// How much a loop of steps can do in a stretch of time that starts with a pass. Its long-run means can be far off
// there: a step that takes most of all time may be too rare to come, or come too late in the pass.
#pragma once

#include "workloads/segment.h"

typedef struct {
    double visits; // to steps, by all the threads that run them
    double ticks;
} Density;

typedef struct {
    const Workload *workload;
    Counter counter;
    const Step *pass;
    Time period;
} StepLoop;

// With `strides`, a constant repeat counts as few visits.
Density loop_density(StepLoop loop, double time, bool strides);

// About how long a sample that cannot be read has to wait. Infinite where none ever can be.
double loop_hold(StepLoop loop);
