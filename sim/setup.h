// Everything that decides a trial, beside the workload and the trial's number.
#pragma once

#include "sim/machine.h"
#include "sim/presets.h"
#include "workloads/cursor.h"

typedef enum { PACE_CLOCK, PACE_WORK } Pace;

extern const Choices PACE_CHOICES;

typedef struct {
    Sampler sampler;
    Time duration;
    Time phase; // or RANDOM_PHASE
    Pace pace;
    double drift;           // each trial's program runs faster or slower by up to this
    const Machine *machine; // NULL for an ideal timer
    bool to_completion;  // the run lasts until the program has done `duration` of its own time, however it is held up
    bool omits_absences; // the truth leaves out what the program missed in an absence (sim/machine.h)
    uint64_t seed;
    const Preset *preset; // only to name it; NULL for none
    uint32_t cpus;        // 0 for one for each thread
    bool unpinned;        // chance decides which thread sits on the CPU that wins races for a shared timer
} Setup;

// A faster program is the same as a slower sampler, so this scales the sampler's times.
Setup setup_at_speed(const Setup *setup, double speed);

// At the speed that drift gives this trial.
Setup setup_for_trial(const Setup *setup, uint64_t trial);

// Such as "fixed", "perf" or "perf with 5% jitter".
ShortText setup_text(const Setup *setup);

// The CPUs that the workload can use.
uint32_t setup_cpus(const Setup *setup, const Workload *workload);

// Where the workload has threads: a timer for each of those, for each CPU, or one for all.
uint32_t setup_timers(const Setup *setup, const Workload *workload);

// Whether sampling holds the program up.
bool setup_disturbs(const Setup *setup);

// Whether samples decide when the program's waits end. A trace's waits end as they did.
bool setup_wakes(const Setup *setup, const Workload *workload);

// Whether each sample just reads the program at its due time, or a constant skid later.
bool setup_reads_when_due(const Setup *setup, const IndexedTimeline *timeline);

// The same, on a repeating timeline.
bool setup_is_plain(const Setup *setup, const IndexedTimeline *timeline);

// From a sample's falling due to its being read: the sampler's skid, the machine's lateness, and the most that a step
// adds.
typedef struct {
    double mean, sd;
} TotalSkid;

TotalSkid setup_skid(const Setup *setup, const Workload *workload);

// What a sample costs the program on average, with its slowdown and any setting of the timer anew.
double setup_sample_cost(const Setup *setup);

// The factor, 1 at most, by which too few CPUs thin a run's samples; rough, and on the high side.
double setup_cpu_shortage(const Setup *setup, const IndexedTimeline *timeline);

// How many samples fall due in a trial, on average.
double setup_mean_slots(const Setup *setup, const IndexedTimeline *timeline);
