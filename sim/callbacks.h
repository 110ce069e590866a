// How to follow a trial while it runs.
#pragma once

#include "base/units.h"
#include "samples/labels.h"

typedef struct {
    Time time;         // when its stack was read
    Time program_time; // the same instant on the undisturbed timeline
    Stack stack;
    Label label;
    Time period;     // of its own timer
    uint32_t thread; // its place among the workload's
    uint32_t id;     // from 1; a fresh thread has a new one
    uint32_t cpu;
} SimulatedSample;

// A parked thread has nothing to do, and counts toward no share: it waits for a parallel step or in a pool, or is not
// alive. A ready one waits for a CPU.
typedef enum { THREAD_PARKED, THREAD_RUNNING, THREAD_READY, THREAD_BLOCKED, THREAD_STATES } ThreadState;

typedef struct {
    uint32_t thread;
    ThreadState state;
    uint32_t activity;
    Time begin, end;
    Time ticks; // that it adds to the truth
} ThreadSpan;

// Any function may be NULL.
typedef struct {
    bool (*keep_going)(void *context, double done); // asked now and then during a long trial
    void (*sample)(void *context, const SimulatedSample *sample);
    void *context;
    void (*span)(void *context, const ThreadSpan *span); // only where the workload has threads
} Callbacks;
