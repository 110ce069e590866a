#include "samples/tally.h"

#include "base/arithmetic.h"

#include <string.h>

enum { FEWEST_BATCH_SLOTS = 16, MOST_BLANKS = 64 };

TallyShape tally_shape(double slots, size_t batches, size_t run_capacity) {
    uint64_t batch_slots = (uint64_t)fmax(ceil(slots / (double)batches), FEWEST_BATCH_SLOTS);
    size_t filled = (size_t)fmax(1, round(slots / (double)batch_slots));
    return (TallyShape){filled, batch_slots, run_capacity, false};
}

Tally *tally_new(const Labels *labels, Timing timing, TallyShape shape) {
    Tally *tally = g_new(Tally, 1);
    *tally = (Tally){.labels = labels,
                     .timing = timing,
                     .shape = shape,
                     .log = sample_log_new(true),
                     .phases = g_malloc0(shape.run_capacity + 1),
                     .hits = g_new0(uint64_t, labels->function_count + 1),
                     .batch_hits = g_new0(uint64_t, shape.batches * labels->function_count + 1),
                     .run = g_new(Label, shape.run_capacity + 1)};
    return tally;
}

void tally_free(Tally *tally) {
    if (!tally) return;
    g_free(tally->hits);
    g_free(tally->batch_hits);
    g_free(tally->run);
    g_free(tally->phases);
    g_array_unref(tally->log.samples);
    g_free(tally);
}

void tally_clear(Tally *tally) {
    memset(tally->batch_hits, 0, tally->shape.batches * tally->labels->function_count * sizeof(uint64_t));
    memset(tally->batch_samples, 0, tally->shape.batches * sizeof(uint64_t));
    tally->run_length = tally->open_batch = tally->open_slots = 0;
    tally->has_phases = false;
    if (tally->shape.logs) g_array_set_size(tally->log.samples, tally->log.timers = 0);
}

void tally_add_at(Tally *tally, Label label, double time_ns) {
    const Timing *timing = &tally->timing;
    size_t capacity = tally->shape.run_capacity;
    double turn_ns = timing->tick_ns > 0 ? timing->tick_ns : timing->period_ns;
    // Any other long gap is a timer that paused with its program, and lost no turn.
    double turns = (time_ns - tally->last_time_ns) / turn_ns;
    if (turns > 1.5 && turns < MOST_BLANKS && (timing->tick_ns > 0 || timing->rule == TIMING_FIXED) &&
        is_whole_turns(turns) && tally->run_length > 0)
        for (long blanks = lround(turns) - 1; blanks > 0 && tally->run_length < capacity; blanks--)
            tally->run[tally->run_length++] = LABEL_NONE;
    tally->phases[tally->run_length] = (uint8_t)(int64_t)(256 * time_ns / turn_ns);
    tally->has_phases = true;
    tally->last_time_ns = time_ns;
    tally_add(tally, label);
}

static inline uint64_t whole_count(const SplitCount *count) {
    uint64_t both; // as one word, which vectors need not shuffle
    memcpy(&both, count, sizeof both);
    return (both & UINT32_MAX) + (both >> 32);
}

// Returns their sum.
WIDE_LOOPS static uint64_t add_counts(const SplitCount *counts, size_t length, uint64_t *hits) {
    uint64_t samples = 0;
#pragma omp simd reduction(+ : samples)
    for (size_t i = 0; i < length; i++) {
        uint64_t count = whole_count(&counts[i]);
        hits[i] += count;
        samples += count;
    }
    return samples;
}

void tally_take_counts(Tally *tally, size_t batch, SplitCount *counts) {
    size_t labels = tally->labels->count;
    if (tally->labels->inclusive) {
        for (Label label = 0; label < labels; label++)
            if (whole_count(&counts[label])) tally_add_hits(tally, batch, label, whole_count(&counts[label]));
    } else {
        tally->batch_samples[batch] += add_counts(counts, labels, tally_batch(tally, batch));
    }
    memset(counts, 0, labels * sizeof *counts);
}

WIDE_LOOPS static void add_hits(uint64_t *hits, const uint64_t *more, size_t functions) {
#pragma omp simd
    for (size_t i = 0; i < functions; i++) hits[i] += more[i];
}

void tally_finish(Tally *tally) {
    size_t functions = tally->labels->function_count;
    uint64_t *hits = memcpy(tally->hits, tally->batch_hits, functions * sizeof(uint64_t));
    tally->samples = tally->batch_samples[0];
    for (size_t batch = 1; batch < tally->shape.batches; batch++) {
        add_hits(hits, tally_batch(tally, batch), functions);
        tally->samples += tally->batch_samples[batch];
    }
}
