// One run of a workload under perf: what the kernel sampled, beside what the player logged.
#pragma once

#include "hardware/perf_event.h"
#include "hardware/player.h"

typedef struct {
    Time time;
    uint64_t address;
    Time due;     // on the wall clock, where the timer was armed for this sample alone; else NEVER
    size_t timer; // 0 where there is only one
} Sample;

typedef struct {
    Time begin, end;
} Span;

// Times count from the start of the run, and each array is in their order.
typedef struct {
    GArray *samples;                     // Sample
    GArray *steps, *pauses;              // Played and Pause
    GArray *off_cpu;                     // Span: preempted or asleep, as the kernel tells it
    Time repeating_period;               // 0 where the event was re-armed, or there were several timers
    Time periods[MOST_STAGGERED_TIMERS]; // as the samples of each timer would show them in perf script
    Time on_cpu;
    uint64_t slots; // the samples that fell due in that time
    uint64_t lost, throttles;
} Recording;

Recording *recording_new(void);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

// Whether the event is set anew for each sample. Only a clock's own period can be left to repeat.
bool event_is_rearmed(const Sampler *sampler, EventSpec event);

// Refuses a run whose log would not fit in memory.
bool check_recordable(const IndexedTimeline *timeline, const Setup *setup, GError **error);

// Runs the trial of this number, with the due times that a simulation would draw. Replaces what `recording` held.
bool record_run(Player *player, const Setup *setup, EventSpec spec, uint64_t trial, Recording *recording,
                Progress progress, GError **error);
