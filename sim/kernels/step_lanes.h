// The step kernel's vector code, built once for each instruction set as lanes.c is.
//
// Times are whole picoseconds held in doubles, where sums are exact in any order. Every `count` is a multiple of
// STEP_ROW, and every array is aligned to a cache line.
#pragma once

#include "base/numbered_draws.h"
#include "sim/samplers/cadence.h"

enum { STEP_ROW = 16, MOST_DUE = 2048, SAMPLES_PER_CELL = 6, MOST_CELLS = MOST_DUE / 4, LONGEST_WRITE = 128 };

// When some consecutive samples are due, with a guide table for finding a time among them.
typedef struct {
    double x[MOST_DUE + STEP_ROW] __attribute__((aligned(64))); // as in cadence.h
    double times[MOST_DUE + 2 * STEP_ROW];                      // INFINITY from `count` on
    float rounded[MOST_DUE + 2 * STEP_ROW];                     // the same, less the first
    int32_t draws[MOST_DUE + STEP_ROW];
    int32_t before[MOST_CELLS + STEP_ROW]; // by cell: at least so many are due before it
    size_t count;
    float cells_per_tick, last_cell;
} DueTimes;

typedef struct {
    const int32_t *ranks; // by column, `stride` apart, and pass
    size_t columns, stride, count;
} RankedPasses;

typedef struct {
    // Masks are 0 or -1. This one's are those of `outer` where the chance comes up.
    void (*draw_chances)(double chance, Numbering numbering, const int32_t *outer, size_t count, int32_t *mask);
    // Lengths are 0 where a mask, if given, is. They are also added to `totals`.
    void (*draw_lengths)(const Distribution *time, Numbering numbering, const int32_t *mask, size_t count,
                         double *lengths, double *totals);
    // Each pass's wait, which is likewise added.
    void (*wait_for_period)(double period, size_t count, double *lengths, double *totals);
    // starts[i] is the sum of the lengths before i, for i up to and including `count`.
    void (*add_up)(const double *lengths, size_t count, double *starts);
    // Returns the sum of the lengths. `ends` may be either of the others.
    double (*find_ends)(const double *starts, const double *lengths, size_t count, double *ends);
    // From `draws` and `count`. Sample i is due at first + i gap + floor(unit x[i]), and any sums start from `x`.
    void (*find_due_times)(const Cadence *cadence, double first, double x, DueTimes *due);
    // A rank is how many samples are due before an end.
    void (*rank_among)(const DueTimes *due, const double *ends, size_t count, int32_t *ranks);
    void (*rank_evenly)(double first, double gap, double samples, const double *ends, size_t count, int32_t *ranks);
    // The sum of the ranks, each brought within `low` and `high`.
    uint32_t (*sum_ranks)(const int32_t *ranks, size_t count, int32_t low, int32_t high);
    // Writes `size` bytes for each sample in the passes, in order, by repeating its column's word. It may write
    // LONGEST_WRITE bytes past the last.
    void (*write_run)(const RankedPasses *passes, const uint32_t *words, size_t size, void *run);
} StepLanes;
