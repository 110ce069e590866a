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

#include <gsl/gsl_cdf.h>
#include <string.h>

// The height of sinc's second lobe, which a faster loop can reach at any jitter.
#define SECOND_LOBE 0.2173

// The samples over which the timer remembers its phase: 1 / (1 - s).
static double memory_of(const Timing *timing) {
    double jitter = sqrt(3) * timing->wander;
    return 1 / (1 - (jitter < 0.5 ? fmax(sinc(2 * jitter), SECOND_LOBE) : SECOND_LOBE));
}

typedef struct {
    size_t functions;
    float *between, *within, *last, *hits; // by function
    float excess;                          // the bound's, for each unit of p (1 - p)
    float samples, last_samples, differences;
} Windows;

static Windows windows_start(const Tally *tally, double excess, float *rows) {
    size_t count = tally->labels->function_count;
    memset(rows, 0, 4 * count * sizeof *rows);
    return (Windows){count, rows, rows + count, rows + 2 * count, rows + 3 * count, (float)excess, 0, 0, 0};
}

INLINE void add_hits(const Windows *windows, const uint64_t *hits) {
    float *sums = windows->hits;
#pragma omp simd
    for (size_t i = 0; i < windows->functions; i++) sums[i] += (float)(int32_t)hits[i];
}

INLINE void close_window(Windows *windows, float samples) {
    if (samples == 0) return;
    float *restrict between = windows->between, *restrict within = windows->within;
    float *restrict last = windows->last, *restrict hits = windows->hits, excess = windows->excess;
    float per_sample = 1 / samples, weight = samples * windows->last_samples / (samples + windows->last_samples);
#pragma omp simd
    for (size_t i = 0; i < windows->functions; i++) {
        float share = hits[i] * per_sample, spread = share * (1 - share), change = share - last[i];
        between[i] += weight * change * change;
        within[i] += samples * spread * (1 + excess * spread);
        last[i] = share;
        hits[i] = 0;
    }
    windows->differences += windows->last_samples > 0;
    windows->samples += windows->last_samples = samples;
}

// Student's quantile is slow, and runs repeat their number of windows.
static double student_over_normal(double windows, Confidence confidence) {
    static _Thread_local double known_windows, known_level, known;
    if (windows != known_windows || confidence.level != known_level) {
        // Successive differences overlap, which leaves them about two thirds of the usual degrees of freedom.
        double freedom = 2 * square(windows - 1) / (3 * windows - 4);
        known = gsl_cdf_tdist_Qinv((1 - confidence.level) / 2, freedom) / confidence.z;
        known_windows = windows, known_level = confidence.level;
    }
    return known;
}

// The bound is applied within each window, so that a stretch of one function adds nothing to it. Both estimates read
// low under a lock, where neighbouring windows are alike and each is lopsided, and are raised for that.
INLINE void finish(const Windows *windows, const Tally *tally, double memories, Confidence confidence) {
    double differences = fmax(windows->differences, 1), length = windows->samples / (differences + 1);
    float between =
        (float)(square(student_over_normal(differences + 1, confidence)) / (1 - 1.5 / memories) / differences);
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
    uint64_t *hits = (uint64_t *)(void *)(effects + 4 * windows.functions);
    for (size_t start = 0; start + window <= tally->run_length; start += window) {
        memset(hits, 0, windows.functions * sizeof *hits);
        size_t samples = labels_credit_each(tally->labels, tally->run + start, window, hits);
        add_hits(&windows, hits);
        close_window(&windows, (float)samples);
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
    // The last window takes the batches left over.
    for (size_t batch = 0, end; batch < batches;) {
        float samples = 0;
        for (end = batch + 2 * each > batches ? batches : batch + each; batch < end; batch++) {
            add_hits(&windows, tally_batch(tally, batch));
            samples += (float)tally->batch_samples[batch];
        }
        close_window(&windows, samples);
    }
    finish(&windows, tally, (double)(each * tally->shape.batch_slots) / (memory - 1), confidence);
}

void effects_from_batches(const Tally *tally, Confidence confidence, float *effects) {
    measure_batches(tally, confidence, effects);
}
