// One run of a workload's threads under the kernel's own timer of the sampler's scope and clock:
//
//     a thread's, exact       a perf event for each thread, as perf and async-profiler have
//     a thread's, on a tick   timer_create on each thread's CPU clock, as Go has
//     the process's           setitimer(ITIMER_PROF), as gperftools has; or timer_create for exact accounting
//     a CPU's                 a perf event on each CPU, as perf -a has
#pragma once

#include "hardware/perf_event.h"
#include "hardware/thread_player.h"

typedef struct {
    Time time;
    uint64_t address;
    uint32_t id; // of its thread, from 1; a CPU's timer knows none, and gives the CPU's
    uint32_t cpu;
} ThreadSample;

typedef struct {
    GArray *samples; // ThreadSample, in order of time
    uint64_t lost, throttles;
    ThreadConditions conditions;
} ThreadRecording;

// The length of this kernel's tick.
Time kernel_tick(void);

// Refuses a sampler that no such timer can stand for, and a run whose log would not fit in memory.
bool check_threads_recordable(const IndexedTimeline *timeline, const Setup *setup, EventSpec event, GError **error);

// Replaces what `recording` held. Only one run can be recorded at a time, as it takes over SIGPROF.
bool record_threads(Player *player, const Setup *setup, EventSpec event, uint64_t trial, ThreadRecording *recording,
                    Progress progress, GError **error);
