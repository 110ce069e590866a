// The one record of a run's samples and their timing, which is all that an estimator reads. The simulator, this CPU
// and a profiler's file all fill it.
#pragma once

#include "samples/sample_log.h"
#include "samples/symbols.h"

enum { MOST_BATCHES = MOST_STAGGERED_TIMERS };
// Hits are read in vectors, up to this many past the last.
enum { HITS_READ_PAST = 8 };
// Few enough that the CPU sees each row of hits being read, and fetches ahead.
enum { BATCHES_READ_TOGETHER = 8 };
// A kernel may write whole blocks of symbols, up to this many past the run's capacity.
enum { RUN_SLACK = 4096 };

// What to keep beyond each function's hits. A slot is a sampler's turn, whether or not it delivers a sample.
typedef struct {
    size_t batches;       // 1 to MOST_BATCHES
    uint64_t batch_slots; // the last batch also takes whatever is left
    size_t run_capacity;
    bool logs; // there are threads, and each sample's time and timer are kept
} TallyShape;

// The shape of `batches` batches that about `slots` slots fill evenly, or fewer where they would be tiny.
TallyShape tally_shape(double slots, size_t batches, size_t run_capacity);

// A batch for each of several timers, and no order.
static inline TallyShape tally_shape_by_timer(size_t timers) {
    return (TallyShape){timers, UINT64_MAX, 0, false};
}

static inline bool tally_keeps_timers_apart(TallyShape shape) {
    return shape.batch_slots == UINT64_MAX;
}

typedef struct {
    const Labels *labels;
    Timing timing;
    TallyShape shape;
    uint64_t samples;
    uint64_t *hits; // by function; with `samples`, set by tally_finish
    uint64_t batch_samples[MOST_BATCHES];
    uint64_t *batch_hits; // read through tally_batch
    Symbol *run;          // the first slots in order, blank where one gave no sample
    Label *run_labels;    // the same, where labels share symbols; otherwise NULL
    size_t run_length;
    uint8_t *phases; // of the run, in 256ths of the period
    bool has_phases;
    double last_time_ns;
    size_t open_batch; // where tally_add is writing
    uint64_t open_slots;
    SampleLog log;  // of labels
    double time_ns; // of all threads, that the samples should account for; 0 where there is only one
} Tally;

Tally *tally_new(const Labels *labels, Timing timing, TallyShape shape);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

void tally_clear(Tally *tally);
void tally_finish(Tally *tally);

// One batch's hits, by function.
static inline uint64_t *tally_batch(const Tally *tally, size_t batch) {
    return tally->batch_hits + batch * tally->labels->function_count;
}

// Adds hits in bulk, and leaves the run alone.
static inline void tally_add_hits(Tally *tally, size_t batch, Label label, uint64_t hits) {
    if (label == LABEL_NONE) return;
    tally->batch_samples[batch] += hits;
    labels_credit(tally->labels, label, hits, tally_batch(tally, batch));
}

// Adding to one count over and over is slow, so samples take turns between two.
typedef struct {
    uint32_t halves[2];
} SplitCount;

// Adds `counts`, one for each label, and zeroes them.
void tally_take_counts(Tally *tally, size_t batch, SplitCount *counts);

// Says which timer the next slots are from, where the tally keeps timers apart.
static inline void tally_choose_timer(Tally *tally, size_t timer) {
    if (tally_keeps_timers_apart(tally->shape)) tally->open_batch = timer;
}

static inline size_t tally_run_room(const Tally *tally) {
    return tally->shape.run_capacity - tally->run_length;
}

// Adds to the run while that has room, and leaves the hits alone.
static inline void tally_record_one(Tally *tally, Label label) {
    if (tally_run_room(tally) == 0) return;
    if (tally->run_labels) tally->run_labels[tally->run_length] = label;
    tally->run[tally->run_length++] = symbol_of(label);
}

// The same for many, in which `blank` stands for LABEL_NONE.
void tally_record(Tally *tally, const Label *labels, size_t count, Label blank);

// Adds `count` slots to the run, which has room, by going round its last `cycle` again.
void tally_repeat_run(Tally *tally, size_t cycle, size_t count);

static inline Label tally_label_at(const Tally *tally, size_t slot) {
    return tally->run_labels                  ? tally->run_labels[slot]
           : tally->run[slot] == SYMBOL_BLANK ? LABEL_NONE
                                              : tally->run[slot];
}

// Credits `count` slots of the run from `first`, and returns how many had a sample.
size_t tally_credit_run(const Tally *tally, size_t first, size_t count, uint64_t *by_function);

// Adds the next slot.
static inline void tally_add(Tally *tally, Label label) {
    if (tally->open_slots++ == tally->shape.batch_slots && tally->open_batch + 1 < tally->shape.batches) {
        tally->open_batch++;
        tally->open_slots = 1;
    }
    tally_add_hits(tally, tally->open_batch, label, 1);
    tally_record_one(tally, label);
}

// Adds a sample with its phase, after a blank slot for each turn of a steady timer that passed without one. Under a
// tick, every tick is a turn.
void tally_add_at(Tally *tally, Label label, double time_ns);

// Adds a sample of a run with threads. `timer` numbers its thread or, under a timer for each CPU, its CPU.
static inline void tally_add_of_thread(Tally *tally, Label label, double time_ns, uint32_t timer) {
    tally_add(tally, label);
    if (tally->shape.logs && label != LABEL_NONE) sample_log_add(&tally->log, (TimedSample){time_ns, label, timer});
}
