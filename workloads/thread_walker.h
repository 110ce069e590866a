// What one of a workload's threads does next. It keeps no time: whoever runs the thread decides how long that takes.
#pragma once

#include "workloads/cursor.h"

typedef enum {
    MOVE_STEP, // spend `length` in `activity`
    MOVE_FORK, // have other threads each run `parallel` once, and wait for the last
    MOVE_END,  // the run is through
} MoveKind;

typedef struct {
    MoveKind kind;
    uint32_t activity;
    Time length;
    const Step *parallel;
} Move;

typedef struct {
    const Workload *workload;
    uint32_t thread;
    const Timeline *timeline; // a trace's, or NULL
    size_t depth;             // of `frames`, or on a timeline the segments done
    WalkerFrame *frames;      // here `runs_left` includes the current run
    uint64_t *visits;         // by step, since it last ran; NULL where no step has `every`
    Random random;
} ThreadWalker;

ThreadWalker thread_walker_new(const Workload *workload, uint32_t thread);
void thread_walker_clear(ThreadWalker *walker);

// Gets ready for a trial, whose draws depend on nothing but these and the thread. Returns when the first pass of a
// loop's thread starts, on the trial's clock: mostly before 0, so that the window opens on a program under way.
Time thread_walker_rewind(ThreadWalker *walker, uint64_t seed, uint64_t trial, Time phase, uint32_t cpus);

// How far before 0 a loop's thread starts, on average.
double mean_warm_up(const Workload *workload, const ThreadLoop *loop, Time phase, uint32_t cpus);

// Begins one run: of a parallel step, or of a loop's pass.
void thread_walker_begin(ThreadWalker *walker, const Step *step);

// Steps that take no time are passed over.
Move thread_walker_next(ThreadWalker *walker);

// The start of the pass after one that began at `begin` and ended at `now`.
static inline Time next_pass_begin(const ThreadLoop *loop, Time begin, Time now) {
    return loop->period ? grid_at_or_after(begin, loop->period, MAX(now, begin + 1)) : now;
}
