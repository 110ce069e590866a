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
    *tally = (Tally){
        .labels = labels,
        .timing = timing,
        .shape = shape,
        .log = sample_log_new(true),
        .phases = g_malloc0(shape.run_capacity + 1),
        .hits = g_new0(uint64_t, labels->function_count + HITS_READ_PAST),
        .batch_hits = g_aligned_alloc0(shape.batches * labels->function_count + HITS_READ_PAST, sizeof(uint64_t), 64),
        .run = g_malloc0(shape.run_capacity + RUN_SLACK),
        .run_labels = labels->count > alphabet_of(labels) ? g_new(Label, shape.run_capacity + 1) : NULL};
    return tally;
}

void tally_free(Tally *tally) {
    if (!tally) return;
    g_free(tally->hits);
    g_aligned_free(tally->batch_hits);
    g_free(tally->run);
    g_free(tally->run_labels);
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
    double turn_ns = timing->tick_ns > 0 ? timing->tick_ns : timing->period_ns;
    // Any other long gap is a timer that paused with its program, and lost no turn.
    double turns = (time_ns - tally->last_time_ns) / turn_ns;
    if (turns > 1.5 && turns < MOST_BLANKS && (timing->tick_ns > 0 || timing->rule == TIMING_FIXED) &&
        is_whole_turns(turns) && tally->run_length > 0)
        for (long blanks = lround(turns) - 1; blanks > 0; blanks--) tally_record_one(tally, LABEL_NONE);
    tally->phases[tally->run_length] = (uint8_t)(int64_t)(256 * time_ns / turn_ns);
    tally->has_phases = true;
    tally->last_time_ns = time_ns;
    tally_add(tally, label);
}

WIDE_LOOPS static void write_run(const Label *labels, size_t count, Label blank, Symbol *run, Label *run_labels) {
    if (run_labels) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            run[i] = symbol_of(run_labels[i] = labels[i] == blank ? LABEL_NONE : labels[i]);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) run[i] = (Symbol)labels[i] == (Symbol)blank ? SYMBOL_BLANK : (Symbol)labels[i];
}

void tally_record(Tally *tally, const Label *labels, size_t count, Label blank) {
    count = MIN(count, tally_run_room(tally));
    write_run(labels, count, blank, tally->run + tally->run_length,
              tally->run_labels ? tally->run_labels + tally->run_length : NULL);
    tally->run_length += count;
}

void tally_repeat_run(Tally *tally, size_t cycle, size_t count) {
    size_t first = tally->run_length - cycle;
    for (size_t part; (part = MIN(count, tally->run_length - first)) > 0; count -= part, tally->run_length += part) {
        memcpy(tally->run + tally->run_length, tally->run + first, part);
        if (tally->run_labels)
            memcpy(tally->run_labels + tally->run_length, tally->run_labels + first, part * sizeof(Label));
    }
}

size_t tally_credit_run(const Tally *tally, size_t first, size_t count, uint64_t *by_function) {
    const Labels labels = *tally->labels; // which the compiler knows that no store can change
    if (!tally->run_labels) {
        uint32_t counts[SYMBOL_COUNT];
        symbols_count(tally->run + first, count, labels.count, counts);
        return labels_credit_all(&labels, counts, by_function);
    }
    size_t samples = 0;
#pragma GCC unroll 4
    for (const Label *label = tally->run_labels + first, *end = label + count; label < end; label++)
        if (G_LIKELY(*label != LABEL_NONE)) labels_credit(&labels, *label, 1, by_function), samples++;
    return samples;
}

// Reads both halves as one word, which vectors need not shuffle, and zeroes them.
static inline uint64_t take_count(SplitCount *count) {
    typedef uint64_t Both __attribute__((aligned(4), may_alias));
    uint64_t both = *(Both *)count;
    *(Both *)count = 0;
    return (both & UINT32_MAX) + (both >> 32);
}

// Returns their sum.
WIDE_LOOPS static uint64_t move_counts(SplitCount *counts, size_t length, uint64_t *hits) {
    uint64_t samples = 0;
#pragma omp simd reduction(+ : samples)
    for (size_t i = 0; i < length; i++) {
        uint64_t count = take_count(&counts[i]);
        hits[i] += count;
        samples += count;
    }
    return samples;
}

void tally_take_counts(Tally *tally, size_t batch, SplitCount *counts) {
    if (!tally->labels->inclusive) {
        tally->batch_samples[batch] += move_counts(counts, tally->labels->count, tally_batch(tally, batch));
        return;
    }
    for (Label label = 0, labels = tally->labels->count; label < labels; label++) {
        uint64_t count = take_count(&counts[label]);
        if (count) tally_add_hits(tally, batch, label, count);
    }
}

WIDE_LOOPS static void add_up_batches(const uint64_t *batch_hits, size_t batches, size_t functions, uint64_t *hits) {
    typedef uint64_t Four __attribute__((vector_size(HITS_READ_PAST / 2 * sizeof(uint64_t)), aligned(8), may_alias));
    for (size_t first = 0; first < functions; first += HITS_READ_PAST) {
        Four low = *(Four *)(hits + first), high = ((Four *)(hits + first))[1];
#pragma GCC unroll 4
        for (size_t batch = 0; batch < batches; batch++) {
            const Four *row = (const Four *)(batch_hits + batch * functions + first);
            low += row[0], high += row[1];
        }
        *(Four *)(hits + first) = low, ((Four *)(hits + first))[1] = high;
    }
}

void tally_finish(Tally *tally) {
    size_t functions = tally->labels->function_count, batches = tally->shape.batches;
    memset(tally->hits, 0, functions * sizeof *tally->hits);
    for (size_t first = 0; first < batches; first += BATCHES_READ_TOGETHER)
        add_up_batches(tally_batch(tally, first), MIN(batches - first, BATCHES_READ_TOGETHER), functions, tally->hits);
    uint64_t samples = 0;
    for (size_t batch = 0; batch < batches; batch++) samples += tally->batch_samples[batch];
    tally->samples = samples;
}
