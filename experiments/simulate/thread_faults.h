// What a workload's threads do to a sampler, and which real profiler is spared.
#pragma once

#include "experiments/simulate/simulate.h"

typedef enum {
    THREAD_FAULT_NONE,
    THREAD_FAULT_SHORT_LIVES, // a thread's timer dies with it, and what it had counted is never sampled
    THREAD_FAULT_MERGING,     // a shared timer gives one signal a tick
    THREAD_FAULT_RACE,        // one CPU takes most of a shared timer's signals
    THREAD_FAULT_ROUND_LIMIT, // a round samples only some threads
    THREAD_FAULT_STALE_LIST,  // threads end before their turn in a round
    THREAD_FAULT_TOGETHER,    // a round's samples are not independent
} ThreadFault;

extern const char *const THREAD_FAULT_NAMES[];

// The one that the trials themselves met, and that mattered.
ThreadFault thread_fault(const Result *result);

// Tries presets that measure the same time until one has no fault, and is sound. `avoider` is its result, which the
// caller frees, or NULL.
bool find_avoider(const Study *study, const Result *result, Progress progress, Result **avoider, GError **error);
