// The samples of a run with several timers, each of which belongs to a thread or a CPU.
#pragma once

#include "samples/labels.h"
#include "samples/timing.h"

typedef struct {
    double time_ns;
    uint32_t what;  // a Label, or a Stack where the log's user says so
    uint32_t timer; // from 0
} TimedSample;

typedef struct {
    GArray *samples; // TimedSample: each timer's in its own order. The times mean nothing unless `has_times`
    size_t timers;
    bool has_times;
} SampleLog;

enum { MOST_LOGGED_SAMPLES = 1 << 21 };

static inline SampleLog sample_log_new(bool has_times) {
    return (SampleLog){g_array_new(false, false, sizeof(TimedSample)), 0, has_times};
}

// Keeps the first samples of a long run.
static inline void sample_log_add(SampleLog *log, TimedSample sample) {
    if (log->samples->len == MOST_LOGGED_SAMPLES || sample.timer >= MOST_LOGGED_SAMPLES) return;
    g_array_append_val(log->samples, sample);
    log->timers = MAX(log->timers, sample.timer + 1);
}

static inline const TimedSample *logged_sample(const SampleLog *log, size_t index) {
    return &g_array_index(log->samples, TimedSample, index);
}

// A round is the samples that several timers took at one instant. Samples closer than this are of one round; it is
// negative where there are no rounds. Puts the log in order of time.
double round_gap_ns(const SampleLog *log, double period_ns);

// The end of the round that starts at `first`.
size_t round_end(const SampleLog *log, size_t first, double gap_ns);

// The share of `time_ns` that so many samples do not account for, where that is beyond chance. Else 0.
double unaccounted_share(const SampleLog *log, const Timing *timing, double samples, double time_ns);
