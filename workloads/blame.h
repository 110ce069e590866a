// Which stack a sample reports, where that is not the one that is running.
#pragma once

#include "workloads/workload.h"

typedef struct {
    // An interrupt lets the oldest instruction finish, so it reports the next. A precise sample reports the oldest
    // itself, and no step can defer it or add skid to it.
    bool precise;
    bool played;               // on a real CPU no step can do either; the workload gets a warning if one would
    Distribution instructions; // moves the blame further along a loop
} Blame;

// The last step of loading.
void blame_configure(Workload *workload, Blame blame);

// The activity whose `blamed` a sample reports, after a random skid in instructions.
static inline uint32_t blame_after_skid(const Workload *workload, uint32_t activity, Random *random) {
    const Distribution *skid = &workload->instruction_skid;
    if (!distribution_is_random(skid)) return activity;
    // Rounding a uniform draw would halve the chance of its two ends.
    uint64_t count = skid->kind == DISTRIBUTION_UNIFORM
                         ? skid->first + random_below(random, skid->second - skid->first + 1)
                         : (uint64_t)distribution_draw(skid, random);
    return (activity + count) % workload->activities->len;
}
