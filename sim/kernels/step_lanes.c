#include "sim/kernels/step_lanes.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#ifndef LANES_NAME
#define LANES_NAME baseline
#endif

#define FROM_2(first) (first), (first) + 1
#define FROM_4(first) FROM_2(first), FROM_2((first) + 2)
#define FROM_8(first) FROM_4(first), FROM_4((first) + 4)
#define FROM_16(first) FROM_8(first), FROM_8((first) + 8)

#if defined(__AVX512F__)
#define COUNTS 16
#define TIMES 8
#elif defined(__AVX2__)
#define COUNTS 8
#define TIMES 4
#else
#define COUNTS 4
#define TIMES 2
#endif

typedef uint32_t Counts __attribute__((vector_size(4 * COUNTS), may_alias));
typedef int32_t Ranks __attribute__((vector_size(4 * COUNTS), may_alias));
typedef double Times __attribute__((vector_size(8 * TIMES), may_alias));

// Each lane takes the value of the one `by` before it, or 0.
#define SHIFTED(vector, lanes, by)                                                                                     \
    __builtin_shufflevector((typeof(vector)){0}, vector, G_PASTE(FROM_, lanes)((lanes) > (by) ? (lanes) - (by) : 0))

// Tells the compiler that a loop leaves no part of a vector over.
INLINE size_t whole_rows(size_t count) {
    return count / STEP_ROW * STEP_ROW;
}

static void draw_chances(double chance, Numbering numbering, const int32_t *outer, size_t count, int32_t *mask) {
#pragma omp simd
    for (uint32_t i = 0; i < (uint32_t)whole_rows(count); i++)
        mask[i] = outer[i] & -(int32_t)numbered_chance(chance, numbering.key, numbering.first + i * numbering.stride);
}

static void draw_lengths(const Distribution *time, Numbering numbering, const int32_t *mask, size_t count,
                         double *lengths, double *totals) {
    numbered_times(time, numbering, whole_rows(count), lengths);
    if (mask) {
#pragma omp simd
        for (size_t i = 0; i < whole_rows(count); i++) lengths[i] *= -mask[i];
    }
#pragma omp simd
    for (size_t i = 0; i < whole_rows(count); i++) totals[i] += lengths[i];
}

static void wait_for_period(double period, size_t count, double *lengths, double *totals) {
#pragma omp simd
    for (size_t i = 0; i < whole_rows(count); i++) {
        double turns = __builtin_ceil(totals[i] / period), length = period * MAX(turns, 1);
        lengths[i] = length - totals[i];
        totals[i] = length;
    }
}

// Hillis and Steele's scan.
INLINE Times running_sums(Times values) {
    values += SHIFTED(values, TIMES, 1);
    if (TIMES > 2) values += SHIFTED(values, TIMES, 2);
    if (TIMES > 4) values += SHIFTED(values, TIMES, 4);
    return values;
}

INLINE Counts running_counts(Counts counts) {
    counts += SHIFTED(counts, COUNTS, 1);
    counts += SHIFTED(counts, COUNTS, 2);
    if (COUNTS > 4) counts += SHIFTED(counts, COUNTS, 4);
    if (COUNTS > 8) counts += SHIFTED(counts, COUNTS, 8);
    return counts;
}

static void add_up(const double *lengths, size_t count, double *starts) {
    Times carried = {0};
    for (size_t i = 0; i < count; i += TIMES) {
        Times sums = running_sums(*(const Times *)(lengths + i));
        *(Times *)(starts + i) = carried + SHIFTED(sums, TIMES, 1);
        carried += sums[TIMES - 1];
    }
    starts[count] = carried[0];
}

static double find_ends(const double *starts, const double *lengths, size_t count, double *ends) {
    Times sums = {0};
    for (size_t i = 0; i < count; i += TIMES) {
        Times length = *(const Times *)(lengths + i);
        *(Times *)(ends + i) = *(const Times *)(starts + i) + length;
        sums += length;
    }
    return running_sums(sums)[TIMES - 1];
}

// It never falls as the time rises, so a sample in an earlier cell than a time is due before it.
INLINE int32_t cell_of(float rounded, float cells_per_tick, float last_cell) {
    float cell = rounded * cells_per_tick;
    cell = MIN(cell, last_cell);
    return (int32_t)MAX(cell, 0);
}

// Where no sample strays far from its even place, a cell's own number says how many are due before it.
static bool guide_evenly(DueTimes *due, float gap, int32_t cells) {
    int32_t count = (int32_t)whole_rows(due->count), earliest = 0, latest = 0;
#pragma omp simd reduction(min : earliest) reduction(max : latest)
    for (int32_t i = 0; i < count; i++) {
        int32_t late = (int32_t)(due->rounded[i] * (1 / gap)) - i;
        earliest = MIN(earliest, late), latest = MAX(latest, late);
    }
    // One is for the part of a gap that was cut off, and one for rounding.
    latest += 2;
    if (SAMPLES_PER_CELL + latest - earliest > STEP_ROW) return false;
#pragma omp simd
    for (int32_t cell = 0; cell <= cells; cell++) due->before[cell] = CLAMP(SAMPLES_PER_CELL * cell - latest, 0, count);
    return true;
}

// Chen and Asau's guide table (1974), from every fourth sample.
static void make_guide(DueTimes *due, double gap) {
    int32_t cells = (int32_t)due->count / 4, anchors[MOST_CELLS];
    float per_tick = due->cells_per_tick = (float)(1 / (SAMPLES_PER_CELL * gap));
    cells = cell_of(due->rounded[due->count - 1], per_tick, (float)cells) + 1;
    float last_cell = due->last_cell = (float)cells;
    if (guide_evenly(due, (float)gap, cells)) return;
    memset(due->before, 0, (cells + 2) * sizeof *due->before);
#pragma omp simd
    for (size_t i = 0; i < due->count / 4; i++) anchors[i] = cell_of(due->rounded[4 * i + 3], per_tick, last_cell);
#pragma GCC unroll 4
    for (int32_t i = 0, count = (int32_t)due->count / 4; i < count; i++) due->before[anchors[i] + 1] = 4 * i + 4;
#pragma GCC unroll 4
    for (int32_t cell = 0, most = 0; cell <= cells; cell++) due->before[cell] = most = MAX(most, due->before[cell]);
}

// gcc 12 would otherwise convert in halves, through memory, which takes several times as long as all the rest.
INLINE Times times_from(const int32_t *draws) {
#if defined(__AVX512F__)
    return _mm512_cvtepi32_pd(*(const __m256i *)draws);
#elif defined(__AVX2__)
    return _mm256_cvtepi32_pd(*(const __m128i *)draws);
#else
    return (Times){draws[0], draws[1]};
#endif
}

// Draws are first summed within a vector, where they cannot overflow.
static void find_due_times(const Cadence *cadence, double first, double x, DueTimes *due) {
    typedef float Rounded __attribute__((vector_size(4 * TIMES), may_alias));
    size_t count = due->count;
    double gap = (double)cadence->gap, unit = cadence->unit;
    bool sums = cadence->sums;
    for (Counts *row = (Counts *)due->draws; sums && row <= (Counts *)(due->draws + count); row++)
        *row = running_counts(*row);
    if (!sums) x = 0;
    double start = first + __builtin_floor(unit * (x + due->draws[0]));
    Times even = first + gap * (Times){G_PASTE(FROM_, TIMES)(0)};
    for (size_t row = 0; row <= count; row += COUNTS) {
#pragma GCC unroll 2
        for (size_t i = row; i < row + COUNTS; i += TIMES, even += TIMES * gap) {
            Times xs = x + times_from(due->draws + i), shift;
            *(Times *)(due->x + i) = xs;
            for (size_t lane = 0; lane < TIMES; lane++) shift[lane] = __builtin_floor(unit * xs[lane]);
            *(Times *)(due->times + i) = even + shift;
            *(Rounded *)(due->rounded + i) = __builtin_convertvector(even + shift - start, Rounded);
        }
        if (sums) x += due->draws[row + COUNTS - 1];
    }
    for (size_t i = count; i < count + STEP_ROW; i++) due->times[i] = due->rounded[i] = INFINITY;
    make_guide(due, gap);
}

// How many of a row's times are under `limit`.
INLINE size_t count_under(const float *times, float limit) {
#if defined(__AVX512F__)
    return __builtin_popcount(_mm512_cmp_ps_mask(_mm512_set1_ps(limit), _mm512_loadu_ps(times), _CMP_GT_OQ));
#elif defined(__AVX2__)
    __m256 low = _mm256_cmp_ps(_mm256_set1_ps(limit), _mm256_loadu_ps(times), _CMP_GT_OQ);
    __m256 high = _mm256_cmp_ps(_mm256_set1_ps(limit), _mm256_loadu_ps(times + 8), _CMP_GT_OQ);
    return __builtin_popcount(_mm256_movemask_ps(low) | _mm256_movemask_ps(high) << 8);
#else
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t step = STEP_ROW / 2; step > 0; step /= 2) count += step * (times[count + step - 1] < limit);
    return count;
#endif
}

// The guide and the rounded times can only give too low a rank, and seldom do. The exact times have the last word.
static void rank_by_guide(const DueTimes *due, const double *ends, size_t count, int32_t *ranks) {
    enum { PART = 8 * STEP_ROW };
    float rounded[PART], per_tick = due->cells_per_tick, last_cell = due->last_cell;
    uint32_t cells[PART];
    double start = due->times[0];
    for (size_t part; (part = whole_rows(MIN(count, PART))) > 0; count -= part, ends += part, ranks += part) {
#pragma omp simd
        for (size_t i = 0; i < part; i++) {
            rounded[i] = (float)(ends[i] - start);
            cells[i] = cell_of(rounded[i], per_tick, last_cell);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < part; i++) {
            size_t rank = (uint32_t)due->before[cells[i]];
            rank += count_under(due->rounded + rank, rounded[i]);
            while (G_UNLIKELY(due->times[rank] < ends[i])) rank++;
            ranks[i] = (int32_t)rank;
        }
    }
}

// Where ends outnumber samples, a row of ends spans few samples, and is compared with each of them.
static void rank_by_rows(const DueTimes *due, const double *ends, size_t count, int32_t *ranks) {
    enum { AT_ONCE = 6, PARTS = STEP_ROW / TIMES };
    typedef int64_t Longs __attribute__((vector_size(8 * TIMES)));
    typedef int32_t Narrowed __attribute__((vector_size(4 * TIMES), may_alias));
    size_t rank = due->before[cell_of((float)(ends[0] - due->times[0]), due->cells_per_tick, due->last_cell)];
    for (; count > 0; count -= STEP_ROW, ends += STEP_ROW, ranks += STEP_ROW) {
        Longs parts[PARTS];
#pragma GCC unroll 8
        for (size_t part = 0; part < PARTS; part++) parts[part] = (int64_t)rank + (Longs){0};
        const double *times = due->times + rank;
        do {
#pragma GCC unroll 8
            for (size_t i = 0; i < AT_ONCE; i++) {
                rank += times[i] < ends[STEP_ROW - 1];
#pragma GCC unroll 8
                for (size_t part = 0; part < PARTS; part++) parts[part] -= times[i] < ((const Times *)ends)[part];
            }
            times += AT_ONCE;
        } while (*times < ends[STEP_ROW - 1]);
#pragma GCC unroll 8
        for (size_t part = 0; part < PARTS; part++)
            ((Narrowed *)ranks)[part] = __builtin_convertvector(parts[part], Narrowed);
    }
}

static void rank_among(const DueTimes *due, const double *ends, size_t count, int32_t *ranks) {
    double samples = (ends[count - 1] - ends[0]) * due->cells_per_tick * SAMPLES_PER_CELL;
    (2 * samples < (double)count && TIMES > 2 ? rank_by_rows : rank_by_guide)(due, ends, count, ranks);
}

// The quotient of two whole numbers under 2^53 never rounds to a whole number that it is not.
static void rank_evenly(double first, double gap, double samples, const double *ends, size_t count, int32_t *ranks) {
#pragma omp simd
    for (size_t i = 0; i < whole_rows(count); i++) {
        double rank = __builtin_ceil((ends[i] - first) / gap);
        rank = MIN(rank, samples);
        ranks[i] = (int32_t)MAX(rank, 0);
    }
}

static uint32_t sum_ranks(const int32_t *ranks, size_t count, int32_t low, int32_t high) {
    Counts sums = {0};
    for (size_t i = 0; i < count; i += COUNTS) {
        Ranks row = *(const Ranks *)(ranks + i) - low, over = row - (high - low);
        sums += (Counts)(low + (row & ~(row >> 31)) - (over & ~(over >> 31)));
    }
    return running_counts(sums)[COUNTS - 1];
}

// Each step writes `bytes` at once, so that few need a branch. The next step overwrites the excess.
INLINE void write_in_vectors(RankedPasses passes, const uint32_t *words, size_t size, size_t bytes, char *run) {
    size_t place = 0;
    for (const int32_t *ranks = passes.ranks; ranks < passes.ranks + passes.count; ranks++)
#pragma GCC unroll 2
        for (size_t column = 0; column < passes.columns; column++) {
            size_t end = size * (uint32_t)ranks[column * passes.stride];
            Counts row = words[column] + (Counts){0};
            do {
#pragma GCC unroll 8
                for (size_t i = 0; i < bytes; i += sizeof row) memcpy(run + place + i, &row, MIN(bytes, sizeof row));
            } while (G_UNLIKELY((place += bytes) < end));
            place = end;
        }
}

INLINE void write_in_size(const RankedPasses *passes, const uint32_t *words, size_t size, void *run) {
    size_t bytes = size * passes->ranks[(passes->columns - 1) * passes->stride + passes->count - 1];
    size_t steps = passes->columns * passes->count;
    if (bytes < 2 * steps)
        write_in_vectors(*passes, words, size, 16, run);
    else if (bytes < 16 * steps)
        write_in_vectors(*passes, words, size, 64, run);
    else
        write_in_vectors(*passes, words, size, LONGEST_WRITE, run);
}

static void write_run(const RankedPasses *passes, const uint32_t *words, size_t size, void *run) {
    if (size == 1)
        write_in_size(passes, words, 1, run);
    else
        write_in_size(passes, words, sizeof *words, run);
}

const StepLanes G_PASTE(STEP_LANES_, LANES_NAME) = {draw_chances, draw_lengths,   wait_for_period, add_up,
                                                    find_ends,    find_due_times, rank_among,      rank_evenly,
                                                    sum_ranks,    write_run};
