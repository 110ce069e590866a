// A profile's samples in the order in which one timer took them. A timer belongs to a thread or to a CPU.
#pragma once

#include "samples/profile.h"
#include "samples/sample_log.h"

typedef struct {
    size_t length;
    uint32_t timer;   // its number in the log
    double *times_ns; // NULL where the file has no times
    Source source;    // of its first sample
} Series;

typedef struct {
    GArray *series; // Series, the longest first
    bool by_cpu;
    size_t threads;
    SampleLog log; // of stacks, which are empty for the idle task and unknown code, whose sameness says nothing
} Timers;

// By CPU where the file names fewer CPUs than threads, and otherwise by thread.
Timers timers_of(const Profile *profile);
void timers_clear(Timers *timers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timers, timers_clear)

// From a series' timestamps, and the period that the file states or 0.
Timing infer_timing(const Series *series, double stated_ns);
