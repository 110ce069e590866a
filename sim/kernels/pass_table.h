// A pass of a workload, written out as columns: one for each run of a leaf that it might make, in order. A step that is
// left out of a pass then just takes no time, and all passes have the same shape.
#pragma once

#include "workloads/indexed_timeline.h"

// A step at one place in the pass. Its draw in pass p has the number p per_pass + offset, as in the walker.
typedef struct {
    const Step *step;
    uint32_t per_pass, offset;
    bool decides;   // whether an optional step runs; otherwise this is the next column
    uint32_t depth; // how many optional steps it is in, not counting the one that it decides
} PassEntry;

typedef struct {
    GArray *entries;    // PassEntry
    GArray *activities; // uint32_t, by column. With a period, the last is the wait
    uint32_t depth;     // the most optional steps in one another
} PassTable;

// How many entries the table would have; INFINITY where a step's `every` counts within a pass.
double pass_table_size(const Workload *workload);

PassTable pass_table_new(const Workload *workload);
void pass_table_clear(PassTable *table);
