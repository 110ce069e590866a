// What a Machine does during one trial. The engine asks, and moves its own clocks.
#pragma once

#include "sim/schedule.h"
#include "sim/setup.h"

typedef struct {
    const Machine *machine;
    Random random;
    bool rearmed;        // the sampler sets its timer anew for each sample
    bool from_outside;   // its timer is not the program's own, so no preemption stops it
    Time shortest_stall; // that matters
    double preemption_rate, rate;
    double sleep_share; // of what a CPU timer counts, the part spent in going to sleep and waking
} Interference;

typedef struct {
    Time length;
    bool preempts;
} Interruption;

// The setup has a machine.
Interference interference_start(const Setup *setup, const IndexedTimeline *timeline, uint64_t trial);

// How many interruptions a trial meets, on average.
double interference_mean_count(const Setup *setup);

// The running time until the next interruption, or LONGEST_TIME; and that interruption.
Time interference_wait(Interference *interference);
Interruption interference_draw(Interference *interference);

// Moves the schedule past its current sample, to when the timer can next deliver one. Adds any re-arming to `cost`, and
// returns how many samples were given up.
uint64_t interference_next_sample(Interference *interference, Schedule *schedule, Time *cost);

// The same where the thread is stalled until `until` on the timer.
uint64_t interference_hold(const Interference *interference, Schedule *schedule, Time until);
