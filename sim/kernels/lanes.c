// The Makefile builds this once for each instruction set, with that set's flags and its name in LANES_NAME.
#include "sim/kernels/lanes.h"

#include "base/numbered_draws.h"

#ifndef LANES_NAME
#define LANES_NAME baseline
#endif

#if defined(LANES_WIDTH)
enum { WIDTH = LANES_WIDTH };
#elif defined(__AVX512F__)
enum { WIDTH = 16 };
#elif defined(__AVX2__)
enum { WIDTH = 8 };
#else
enum { WIDTH = 4 };
#endif

typedef uint32_t Bits __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef float Floats __attribute__((vector_size(4 * WIDTH)));

INLINE Floats logarithm(Floats x) {
    Ints exponent = ((Ints)x - ROOT_HALF_BITS) >> 23;
    Floats mantissa = (Floats)((Bits)x - ((Bits)exponent << 23));
    return LOGARITHM(__builtin_convertvector(exponent, Floats), mantissa);
}

INLINE Ints draw_from(DrawKind kind, Bits bits) {
    if (kind == DRAW_UNIFORM) return (Ints)bits >> 8;
    Floats uniform = __builtin_convertvector((Ints)(bits >> 8 | 1), Floats) * 0x1p-24F;
    return __builtin_convertvector(0.5F - logarithm(uniform) * EXPONENTIAL_MEAN, Ints) - EXPONENTIAL_MEAN;
}

typedef struct {
    Bits weyl, sum;
    uint32_t key, step;
} Drawer;

INLINE Drawer drawer_of(const Draws *draws) {
    Drawer drawer = {.key = draws->key >> 32, .step = draws->row_stride * WEYL_STEP};
    for (uint32_t lane = 0; lane < WIDTH; lane++)
        drawer.weyl[lane] = (uint32_t)draws->key + (draws->first + lane * draws->lane_stride) * WEYL_STEP;
    return drawer;
}

INLINE void draw_row(Drawer *drawer, DrawKind kind, bool sums, int32_t *row) {
    Bits draw = (Bits)draw_from(kind, SCRAMBLE(drawer->weyl, drawer->key));
    drawer->weyl += drawer->step;
    *(Bits *)row = sums ? drawer->sum += draw : draw;
}

// Compiles a loop apart for each kind of draw.
#define FOR_DRAWS(draws, loop, ...)                                                                                    \
    ((draws)->kind == DRAW_UNIFORM                                                                                     \
         ? (draws)->sums ? loop(DRAW_UNIFORM, true, __VA_ARGS__) : loop(DRAW_UNIFORM, false, __VA_ARGS__)              \
     : (draws)->sums ? loop(DRAW_EXPONENTIAL, true, __VA_ARGS__)                                                       \
                     : loop(DRAW_EXPONENTIAL, false, __VA_ARGS__))

INLINE void draw_rows(DrawKind kind, bool sums, Drawer drawer, size_t rows, int32_t *block) {
#pragma GCC unroll 4
    for (int32_t *row = block, *end = block + rows * WIDTH; row != end; row += WIDTH)
        draw_row(&drawer, kind, sums, row);
}

static void draw(const Draws *draws, size_t rows, int32_t *block) {
    FOR_DRAWS(draws, draw_rows, drawer_of(draws), rows, block);
}

typedef struct {
    Bits by_lane;
    const uint32_t *by_row;
    uint32_t whole;
    float fraction;
} Placer;

INLINE Placer placer_of(const Placing *placing) {
    return (Placer){*(const Bits *)placing->by_lane, placing->by_row, placing->whole, placing->fraction};
}

INLINE void place_row(Placer *placer, const int32_t *row, int32_t *phases) {
    Ints x = *(const Ints *)row;
    Ints part = __builtin_convertvector(__builtin_convertvector(x, Floats) * placer->fraction, Ints);
    *(Bits *)phases = placer->by_lane + *placer->by_row++ + (Bits)x * placer->whole + (Bits)part;
}

INLINE void place_rows(DrawKind kind, bool sums, Drawer drawer, Placer placer, size_t rows, int32_t *block,
                       int32_t *phases) {
    for (int32_t *row = block, *end = block + rows * WIDTH; row != end; row += WIDTH, phases += WIDTH) {
        place_row(&placer, row, phases);
        if (kind != DRAW_NONE) draw_row(&drawer, kind, sums, row);
    }
}

static void place(const Placing *placing, const Draws *next, size_t rows, int32_t *block, int32_t *phases) {
    if (next)
        FOR_DRAWS(next, place_rows, drawer_of(next), placer_of(placing), rows, block, phases);
    else
        place_rows(DRAW_NONE, false, (Drawer){0}, placer_of(placing), rows, block, phases);
}

// Rows are placed a little ahead, so that their phases are ready by the time that they are counted.
INLINE void turn_rows_over(DrawKind kind, bool sums, bool any_mixed, Drawer drawer, Placer placer, size_t rows,
                           int32_t *block, PhaseTable table, SplitCount *counts, size_t lane_stride) {
    for (int32_t *row = block; row != block + SPARE_ROWS * WIDTH; row += WIDTH) place_row(&placer, row, row);
    for (int32_t *row = block, *end = block + rows * WIDTH; row != end; row += WIDTH) {
        place_row(&placer, row + SPARE_ROWS * WIDTH, row + SPARE_ROWS * WIDTH);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < WIDTH; lane += PHASE_TABLE_GROUP)
            phase_table_count_group(&table, any_mixed, row + lane, PHASE_TABLE_GROUP, 1, counts + lane * lane_stride,
                                    lane_stride);
        draw_row(&drawer, kind, sums, row);
    }
}

INLINE void turn_any_over(const Placing *placing, const Draws *next, size_t rows, int32_t *block,
                          const PhaseTable *table, SplitCount *counts, size_t lane_stride) {
    if (table->mixed_share > 0)
        FOR_DRAWS(next, turn_rows_over, true, drawer_of(next), placer_of(placing), rows, block, *table, counts,
                  lane_stride);
    else
        FOR_DRAWS(next, turn_rows_over, false, drawer_of(next), placer_of(placing), rows, block, *table, counts,
                  lane_stride);
}

static void place_and_count(const Placing *placing, const Draws *next, size_t rows, int32_t *block,
                            const PhaseTable *table, SplitCount *counts, bool by_lane) {
    if (by_lane)
        turn_any_over(placing, next, rows, block, table, counts, LANE_COUNTS);
    else
        turn_any_over(placing, next, rows, block, table, counts, 0);
}

// `count` is a constant, so that the counts stay in registers. In a loop, clang would leave them in memory.
INLINE void count_row(Ints phases, const Arc *arcs, size_t count, Ints *counts) {
    counts[0] -= phases > arcs[0].last_phase;
    if (count > 1) counts[1] -= phases > arcs[1].last_phase;
    if (count > 2) counts[2] -= phases > arcs[2].last_phase;
    if (count > 3) counts[3] -= phases > arcs[3].last_phase;
}

INLINE void count_some(const int32_t *phases, size_t rows, const Arc *arcs, size_t count, int32_t *above) {
    // With one arc, each row would wait for the one before, so every other row has a count of its own.
    Ints counts[4] = {{0}}, odd = {0};
    const Ints *row = (const Ints *)phases;
#pragma GCC unroll 2
    for (const Ints *end = row + rows / 2 * 2; row != end; row += 2) {
        count_row(row[0], arcs, count, counts);
        count_row(row[1], arcs, count, count == 1 ? &odd : counts);
    }
    if (rows % 2) count_row(*row, arcs, count, counts);
    counts[0] += odd;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) ((Ints *)above)[i] = counts[i];
}

static void count_above(const int32_t *phases, size_t rows, const Arc *arcs, size_t arc_count, int32_t *above) {
    size_t i = 0;
    for (; i + 4 <= arc_count; i += 4) count_some(phases, rows, arcs + i, 4, above + i * WIDTH);
#pragma GCC unroll 3
    for (size_t left = 1; left < 4; left++)
        if (i + left == arc_count) count_some(phases, rows, arcs + i, left, above + i * WIDTH);
}

// Rows are taken four at a time, and may run three past the last.
static void read_by_comparing(const int32_t *phases, size_t rows, const Arc *arcs, size_t arc_count, Label *labels) {
    for (size_t row = 0; row < rows; row += 4) {
        const Ints *four = (const Ints *)phases + row;
        Bits first = arcs[0].label + (Bits){0}, read[4] = {first, first, first, first};
        for (const Arc *arc = arcs; arc + 1 < arcs + arc_count; arc++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++) read[i] ^= (Bits)(four[i] > arc->last_phase) & (arc[0].label ^ arc[1].label);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) ((Bits *)labels)[row + i] = read[i];
    }
}

extern const StepLanes G_PASTE(STEP_LANES_, LANES_NAME);

const Lanes G_PASTE(LANES_, LANES_NAME) = {
    G_STRINGIFY(LANES_NAME),          WIDTH, draw, place, count_above, read_by_comparing, place_and_count,
    &G_PASTE(STEP_LANES_, LANES_NAME)};
