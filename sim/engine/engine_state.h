// What the engine's two files share: engine.c takes samples, and machine_effects.c lets a machine get in the way.
//
// The cursor runs on the undisturbed timeline, in "program time". What sampling costs the program is kept apart, as
// the delay from there to the wall clock.
#pragma once

#include "sim/engine/engine.h"
#include "sim/interference.h"

// A sample on its way.
typedef struct {
    Time time; // of its next stage; NEVER where there is no sample
    Time cost;
    size_t timer; // the schedule's
} PendingSample;

typedef struct {
    Trial *trial;
    const Sampler *sampler;
    Cursor *cursor;
    Random random;
    bool disturbs;
    bool notes_times; // samples are not evenly spaced, and their order is kept
    // What comes next.
    bool window_open, truth_taken;
    Time close_time;       // wall time
    Time poll_time;        // program time
    Time rare_time;        // the sooner of that and the interruption's, so that the main loop looks at one
    PendingSample at_tick; // wall time
    PendingSample held;    // program time
    bool seeks;            // a walker has yet to find when `held` can be read, and its time is when to give up
    GArray *skidding;      // PendingSamples in order of wall time, from `landed` on
    size_t landed;
    Time tick_origin, last_tick, give_up_time;
    bool counts_ticks; // then `at_tick` is always the next tick, and the timer is `counted`
    Time counted;
    // The observer's effect.
    Time delay;     // wall time less program time
    Time timer_lag; // the timer less the cursor's ticks
    Time overrun;   // delay since the pass began
    Time cold_until, cold_paid_until;
    bool wakes;     // see setup_wakes
    Time overslept; // the part of the delay that comes of that, which the next wait takes back
    // Only with a machine.
    const Machine *machine;
    Interference interference;
    double sleep_share;     // of what a CPU timer counts, the part spent in going to sleep and waking
    Time interruption_time; // program time
} Engine;

static inline void hold_up_program(Engine *engine, Time delay) {
    engine->delay += delay;
    if (engine->cursor->timeline->workload->period) engine->overrun += delay;
}

// Sends the schedule's sample on its way at this wall time, and moves on to the next.
void engine_fall_due(Engine *engine, Time time);

// Moves the schedule past its sample, to when the machine can deliver another. Returns what the sample costs.
Time machine_next_sample(Engine *engine);

// Each of these sets `interruption_time` to the next. The second first plays out the one that is due.
void machine_start(Engine *engine);
void machine_interrupt(Engine *engine);
