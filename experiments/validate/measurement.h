// A study's trials, run on this CPU.
#pragma once

#include "experiments/simulate/study.h"
#include "hardware/perf_event.h"

typedef struct {
    Time time;
    uint64_t address;
    Label label;
    Time period;      // of its timer
    uint32_t id, cpu; // its thread's, from 1
} MeasuredSample;

typedef struct {
    Result *result;
    double *true_shares, *estimates; // by run, then function; NAN where a run has none
    double *accounted;               // by run
    Machine *machines;               // by run: the setup's, with the disturbances that the run itself met
    GArray *first_run;               // MeasuredSample
    double achieved_period;          // seconds, with the luck of the drawn gaps taken out
    double agreement;                // the share of samples whose address the player's log bears out
    double skid;                     // seconds: the median of those where it does not
    double absent;                   // of the time that the program wanted the CPU, the share in which it was elsewhere
    double stalled;                  // seconds of that with the timer running
    uint64_t lost, throttles, preemptions;
} Measurement;

// Refuses what could not be recorded or kept, before any time is spent.
bool check_measurable(const Study *study, const Setup *setup, EventSpec event, GError **error);

// Refuses a period at which the setup's machine would leave the program hardly any time to run.
bool check_keeps_up(const Setup *setup, EventSpec event, GError **error);

// The setup has a machine. The study's listener hears of each run.
Measurement *measure(const Study *study, const Setup *setup, EventSpec event, Progress progress, GError **error);
void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)
