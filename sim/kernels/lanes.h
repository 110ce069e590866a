// The vector code: one source, built once for each instruction set and chosen at run time.
//
// A block is `rows` rows of `width` numbers. Each lane holds a stretch of consecutive samples. Draws depend on their
// index alone, so the width changes no result.
#pragma once

#include "sim/kernels/phase_reading.h"
#include "sim/kernels/step_lanes.h"

enum { MOST_LANES = 16, MOST_ROWS = 320 };

// A block has this many more rows than it uses, which place_and_count spoils.
enum { SPARE_ROWS = 8 };

// Not round, so that the lanes' counts do not compete for one part of the cache.
enum { LANE_COUNTS = 1096 };

typedef struct {
    DrawKind kind;
    uint64_t key;
    uint32_t first, lane_stride, row_stride; // the index in row r of lane l is first + l lane_stride + r row_stride
    bool sums;                               // running sums down each lane
} Draws;

// A phase is a 32-bit fraction of the workload's loop, so it wraps for free. A number x in row r of lane l becomes
// by_lane[l] + by_row[r] + x (whole + fraction).
typedef struct {
    uint32_t by_lane[MOST_LANES];
    uint32_t by_row[MOST_ROWS + SPARE_ROWS];
    uint32_t whole;
    float fraction;
} Placing;

typedef struct {
    const char *name;
    size_t width;
    void (*draw)(const Draws *draws, size_t rows, int32_t *block);
    // Turns a block's draws into phases. With `next`, it draws again as it goes, which keeps more of the CPU busy.
    void (*place)(const Placing *placing, const Draws *next, size_t rows, int32_t *block, int32_t *phases);
    // above[i * width + l] is how many in lane l are past the end of arcs[i].
    void (*count_above)(const int32_t *phases, size_t rows, const Arc *arcs, size_t arc_count, int32_t *above);
    // Each phase's label, by comparing it with every arc's end.
    void (*read_by_comparing)(const int32_t *phases, size_t rows, const Arc *arcs, size_t arc_count, Label *labels);
    // The same as `place`, but it looks the phases up and counts them. That leaves the vector units idle, so the
    // placing and drawing come almost free. With `by_lane`, each lane has LANE_COUNTS counts of its own.
    void (*place_and_count)(const Placing *placing, const Draws *next, size_t rows, int32_t *block,
                            const PhaseTable *table, SplitCount *counts, bool by_lane);
    const StepLanes *steps;
} Lanes;

// Those that this CPU can run, widest first, ending with NULL.
const Lanes *const *lanes_available(void);

// The widest, or the one that the environment variable SIMPROF_LANES names.
const Lanes *lanes_chosen(void);
