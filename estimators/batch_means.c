// The variance of a mean from successive differences of batch means (von Neumann 1941; Allan 1966). With shares y[k] in
// windows of n samples each,
//
//     design effect = n mean((y[k + 1] - y[k])^2) / (2 p (1 - p)).
//
// Unlike plain batch means, it ignores a program's slow drift. It is raised by (t / z)^2 for its own uncertainty.
//
// Gaps of T (1 +- j) put a bound on it. The worst that a program can do is to repeat every T, and then neighbours have
// the correlation s = sinc(2j). Summed over a pulse's harmonics, the effect is at most
//
//     1 + (2 s / (1 - s)) (pi^2 / 3) p (1 - p).
//
// Check value: at 5% jitter, a 20% function can have a design effect of 64.
#include "estimators/batch_means.h"

#include "base/arithmetic.h"

#include <string.h>

// The height of sinc's second lobe, which a faster loop can reach at any jitter.
#define SECOND_LOBE 0.2173

// The samples over which the timer remembers its phase: 1 / (1 - s).
static double memory_of(const Timing *timing) {
    double jitter = sqrt(3) * timing->wander;
    return 1 / (1 - (jitter < 0.5 ? fmax(sinc(2 * jitter), SECOND_LOBE) : SECOND_LOBE));
}

enum { AT_ONCE = HITS_READ_PAST };
typedef float Floats __attribute__((vector_size(AT_ONCE * sizeof(float)), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(AT_ONCE * sizeof(int32_t)), aligned(4), may_alias));

typedef struct {
    size_t functions;
    float *between, *within, *last; // by function, in whole vectors
    void *spare;                    // what is left of the rows
    float excess;                   // the bound's, for each unit of p (1 - p)
    float samples, last_samples, differences;
} Windows;

static Windows windows_start(const Tally *tally, double excess, float *rows) {
    size_t count = tally->labels->function_count, row = (count + AT_ONCE - 1) / AT_ONCE * AT_ONCE;
    memset(rows, 0, 3 * row * sizeof *rows);
    return (Windows){count, rows, rows + row, rows + 2 * row, rows + 3 * row, (float)excess, 0, 0, 0};
}

// A window that has samples. Its hits are in one or more rows, each of all functions.
typedef struct {
    const uint64_t *hits, *end;
    float samples, per_sample, weight; // the weight is that of its difference from the one before
} Window;

INLINE Window next_window(Windows *windows, const uint64_t *hits, size_t rows, float samples) {
    float weight = samples * windows->last_samples / (samples + windows->last_samples);
    windows->differences += windows->last_samples > 0;
    windows->samples += windows->last_samples = samples;
    return (Window){hits, hits + rows * windows->functions, samples, 1 / samples, weight};
}

// A few functions at a time go through all the windows, so that their sums stay in registers.
INLINE void add_windows(const Windows *windows, const Window *added, size_t count) {
    typedef uint64_t Longs __attribute__((vector_size(sizeof(Ints)), aligned(8), may_alias));
    size_t functions = windows->functions;
    float excess = windows->excess;
    for (size_t first = 0; first < functions; first += AT_ONCE) {
        Floats between = *(Floats *)(windows->between + first), within = *(Floats *)(windows->within + first),
               last = *(Floats *)(windows->last + first);
        for (const Window *window = added; window < added + count; window++) {
            Longs low = {0}, high = {0};
            const uint64_t *row = window->hits;
            do low += *(const Longs *)(row + first), high += *(const Longs *)(row + first + AT_ONCE / 2);
            while ((row += functions) < window->end);
            // A window has under 2^31 samples, so the low halves hold them.
            enum { LOW = G_BYTE_ORDER == G_BIG_ENDIAN };
            Ints hits = __builtin_shufflevector((Ints)low, (Ints)high, LOW, LOW + 2, LOW + 4, LOW + 6, LOW + 8,
                                                LOW + 10, LOW + 12, LOW + 14);
            Floats share = __builtin_convertvector(hits, Floats) * window->per_sample;
            Floats spread = share * (1 - share), change = share - last;
            between += window->weight * change * change;
            within += window->samples * spread * (1 + excess * spread);
            last = share;
        }
        *(Floats *)(windows->between + first) = between;
        *(Floats *)(windows->within + first) = within;
        *(Floats *)(windows->last + first) = last;
    }
}

// The bound is applied within each window, so that a stretch of one function adds nothing to it. Both estimates read
// low under a lock, where neighbouring windows are alike and each is lopsided, and are raised for that.
INLINE void finish(const Windows *windows, const Tally *tally, double memories, Confidence confidence) {
    double differences = fmax(windows->differences, 1), length = windows->samples / (differences + 1);
    // Successive differences overlap, which leaves them about two thirds of the usual degrees of freedom.
    double freedom = 2 * square(differences) / (3 * differences - 1);
    float between = (float)(student_inflation(freedom, confidence) / (1 - 1.5 / memories) / differences);
    float within = (float)(1 / square(1 - windows->excess / 4 / length) / windows->samples);
    float *restrict effects = windows->between, *restrict bounds = windows->within;
    double per_sample = 1 / (double)tally->samples;
    bool bounded = windows->excess > 0;
#pragma omp simd
    for (size_t i = 0; i < windows->functions; i++) {
        double share = count_to_double(tally->hits[i]) * per_sample;
        float variance = MIN(effects[i] * between, bounded ? bounds[i] * within : FLT_MAX);
        effects[i] = MAX(variance / ((float)(share * (1 - share)) + FLT_MIN), 1);
    }
}

WIDE_LOOPS static void measure_windows(const Tally *tally, size_t window, double memory, Confidence confidence,
                                       float *effects) {
    Windows windows = windows_start(tally, 0, effects);
    uint64_t *hits = windows.spare;
    for (size_t start = 0; start + window <= tally->run_length; start += window) {
        memset(hits, 0, (windows.functions + HITS_READ_PAST) * sizeof *hits);
        size_t samples = tally_credit_run(tally, start, window, hits);
        if (samples > 0) add_windows(&windows, (Window[]){next_window(&windows, hits, 1, (float)samples)}, 1);
    }
    finish(&windows, tally, (double)window / memory, confidence);
}

void effects_from_order(const Tally *tally, size_t window, double memory, Confidence confidence, float *effects) {
    measure_windows(tally, window, memory, confidence, effects);
}

static double batches_per_window(const Timing *timing, TallyShape shape) {
    return ceil(MEMORIES_PER_WINDOW * memory_of(timing) / (double)shape.batch_slots);
}

bool batches_suffice(const Timing *timing, TallyShape shape) {
    return timing->rule == TIMING_JITTER && timing->tick_ns == 0 &&
           FEWEST_WINDOWS * batches_per_window(timing, shape) <= (double)shape.batches;
}

WIDE_LOOPS static void measure_batches(const Tally *tally, Confidence confidence, float *effects) {
    double memory = memory_of(&tally->timing);
    size_t each = (size_t)batches_per_window(&tally->timing, tally->shape), batches = tally->shape.batches;
    Windows windows = windows_start(tally, 2 * (memory - 1) * M_PI * M_PI / 3, effects);
    Window added[MOST_BATCHES];
    size_t count = 0;
    // The last window takes the batches left over.
    for (size_t first = 0, end; first < batches; first = end) {
        end = first + 2 * each > batches ? batches : first + each;
        int64_t samples = 0;
        for (size_t batch = first; batch < end; batch++) samples += (int64_t)tally->batch_samples[batch];
        if (samples > 0) added[count++] = next_window(&windows, tally_batch(tally, first), end - first, (float)samples);
    }
    for (size_t first = 0; first < count; first += BATCHES_READ_TOGETHER)
        add_windows(&windows, added + first, MIN(count - first, BATCHES_READ_TOGETHER));
    finish(&windows, tally, (double)(each * tally->shape.batch_slots) / (memory - 1), confidence);
}

void effects_from_batches(const Tally *tally, Confidence confidence, float *effects) {
    measure_batches(tally, confidence, effects);
}
