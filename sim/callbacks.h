// How to follow a trial while it runs.
#pragma once

#include "base/units.h"
#include "samples/labels.h"

typedef struct {
    Time time;         // when its stack was read
    Time program_time; // the same instant on the undisturbed timeline
    Stack stack;
    Label label;
    Time period; // of its own timer
} SimulatedSample;

// Either function may be NULL.
typedef struct {
    bool (*keep_going)(void *context, double done); // asked now and then during a long trial
    void (*sample)(void *context, const SimulatedSample *sample);
    void *context;
} Callbacks;
