// Runs a workload's tree of steps, a segment at a time. Repeats are never unrolled: constant ones are crossed in
// strides.
//
// A step's draws are numbered by where they come, so that they can also be made out of order. A pass has its own
// number. Where a step is visited in run n of its caller, that visit is number n, and its run with k more to follow is
// number n repeat + k.
#pragma once

#include "base/arithmetic.h"
#include "workloads/segment.h"

// A workload with a period starts after one to two times this many of its longest passes.
enum { WARM_UP_PASSES = 8 };

typedef struct {
    const Step *step;
    uint64_t runs_left; // after this one
    size_t next;        // the step in it to visit next
} WalkerFrame;

// A step's times are drawn several at once, in vectors.
enum { STOCKED_TIMES = 16 };

typedef struct {
    uint64_t key, first; // the walker's key, and the number of the first
    double times[STOCKED_TIMES];
} TimeStock;

typedef struct {
    const Workload *workload;
    Counter counter;
    Random random;     // for the start
    uint64_t key;      // for the steps' draws
    TimeStock *stocks; // by step
    Segment segment;
    Time *ticks;     // by activity, from time 0 to the end of `segment`
    uint64_t passes; // finished before this one
    Time pass_begin;
    bool waited;         // this pass has had its wait for the period
    bool seeks_readable; // no stride may cross a readable segment
    uint64_t *visits;    // by step, since it last ran
    const Step *leaf;    // a random step in the middle of its repeats
    uint64_t leaf_runs_left;
    size_t depth;
    WalkerFrame frames[MOST_DEPTH + 1];
} Walker;

Walker *walker_new(const Workload *workload, Counter counter);
void walker_free(Walker *walker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Walker, walker_free)

// To just before the first segment of the first pass.
void walker_rewind(Walker *walker, Random random);

// These start `phase` into the workload, or at a random instant of it, and call that time 0.
void walker_start_at(Walker *walker, Random random, Time phase);
void walker_start_anywhere(Walker *walker, Random random);

// These make the next segment. At the end of the pass the second makes none, and returns false.
void walker_next(Walker *walker);
bool walker_next_in_pass(Walker *walker);

// Moves its wall clock on, as whole cycles of a repeating program would. Its ticks stay as they are.
static inline void walker_postpone(Walker *walker, Time time) {
    walker->segment.begin += time;
    walker->segment.end += time;
    walker->pass_begin += time;
}

// The key of a step's chances, or of its times.
static inline uint64_t walker_key(const Walker *walker, const Step *step, bool for_chance) {
    return random_bits(&(Random){walker->key + 2 * (uint64_t)step->number + for_chance});
}

// Goes on to the first segment that ends after `time` or after `ticks`, or on request to the end of a pass.
void walker_advance(Walker *walker, Time time, Time ticks, bool stop_at_pass_end);

// The same, but stops at any readable segment that takes time. Returns whether it did.
bool walker_seek_readable(Walker *walker, Time time, Time ticks, bool stop_at_pass_end);

// Whether a step runs on this visit. `visits` is by step, since it last ran.
static inline bool step_is_due(const Step *step, uint64_t *visits, Random *random) {
    if (step->chance < 1) return random_uniform(random) < step->chance;
    if (step->every == 1) return true;
    if (++visits[step->number] < step->every) return false;
    visits[step->number] = 0;
    return true;
}

// Sets those counts as they stand after so many visits to a step.
void set_visits(uint64_t *visits, const Step *step, Wide count, Random *random);
