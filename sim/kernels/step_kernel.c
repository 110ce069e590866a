// Steps of random length, a block of passes at a time. Each vector lane takes a pass (see pass_table.h):
//
// 1. The lanes draw each column's lengths, and running sums give the end of every step on the sampler's clock.
// 2. An end's rank is the number of samples that are due before it.
// 3. A step's hits are its end's rank less that of the step before, so no sample is visited.
#include "sim/kernels/kernels.h"
#include "sim/kernels/pass_table.h"
#include "sim/kernels/step_lanes.h"

#include <string.h>

enum { BLOCK_STEPS = 1536, MOST_PASSES = 512, MOST_ENTRIES = 1 << 14, ROUNDS_PER_POLL = 1 << 10 };
// Even samples need no table, so only the sum of a block's ranks limits how many are taken at once.
enum { MOST_EVEN = 1 << 22 };
G_STATIC_ASSERT(MOST_DUE + LONGEST_WRITE <= RUN_SLACK);

struct StepKernel {
    DueTimes due;
    Label run[MOST_DUE + LONGEST_WRITE] __attribute__((aligned(64)));
    double totals[MOST_PASSES], starts[MOST_PASSES + STEP_ROW]; // by pass
    PassTable table;
    size_t columns, most_passes;
    double *times;     // by column and pass: lengths, and then ends
    int32_t *ranks;    // by clocked column and pass
    int32_t *masks;    // by depth and pass: whether the optional steps so far all run
    size_t clocked;    // the columns in which the sampler's clock runs
    size_t *column;    // by clocked column
    Label *labels;     // likewise
    uint32_t *symbols; // likewise, in each byte
};

// One timer's samples; see cadence.h.
typedef struct {
    Cadence cadence;
    Time origin;
    uint64_t index; // the next one's
    int64_t x;      // its sum of draws
    size_t timer;
} Stream;

// Where a trial has got to.
typedef struct {
    StepKernel *kernel;
    const StepLanes *lanes;
    Trial *trial;
    Walker *walker;
    uint64_t pass;    // the block's first
    size_t passes;    // in the block
    Time time, ticks; // at its start
    uint64_t slot;    // how many samples have been taken
    uint64_t rounds;
} Merge;

// Passes in a block, from `first` up to `end`.
typedef struct {
    size_t first, end;
} Passes;

static size_t round_up_to_rows(size_t count) {
    return (count + STEP_ROW - 1) / STEP_ROW * STEP_ROW;
}

bool step_kernel_can_run(const IndexedTimeline *timeline, const Setup *setup) {
    const Workload *workload = timeline->workload;
    Cadence cadence = sampler_cadence(&setup->sampler);
    if (workload_has_timeline(workload) || workload_has_threads(workload) || !setup_reads_when_due(setup, timeline) ||
        setup->sampler.skid.first || setup->sampler.clock == CLOCK_EVENT || cadence.irregular)
        return false;
    // Draws are numbered in 32 bits, and a block's times must be exact in a double. Both have room to spare.
    double entries = pass_table_size(workload), duration = (double)setup->duration;
    double walked = duration + fmax((double)setup->phase, 2 * WARM_UP_PASSES * workload->longest_pass);
    return timeline->mean_ticks > 0 && entries <= MOST_ENTRIES && entries * walked / workload->mean_pass < 0x1p30 &&
           fmin(duration, MOST_PASSES * (workload->longest_pass + workload->mean_pass)) < 0x1p50;
}

StepKernel *step_kernel_new(const IndexedTimeline *timeline) {
    StepKernel *kernel = g_aligned_alloc0(1, sizeof *kernel, 64);
    kernel->table = pass_table_new(timeline->workload);
    size_t columns = kernel->columns = kernel->table.activities->len;
    size_t passes = kernel->most_passes = MIN(round_up_to_rows(BLOCK_STEPS / columns + 1), MOST_PASSES);
    kernel->times = g_aligned_alloc(columns * passes, sizeof(double), 64);
    kernel->ranks = g_aligned_alloc(columns * passes, sizeof(int32_t), 64);
    kernel->masks = g_aligned_alloc((kernel->table.depth + 1) * passes, sizeof(int32_t), 64);
    memset(kernel->masks, -1, passes * sizeof(int32_t));
    kernel->column = g_new(size_t, columns);
    kernel->labels = g_new(Label, columns);
    kernel->symbols = g_new(uint32_t, columns);
    for (size_t column = 0; column < columns; column++) {
        uint32_t activity = g_array_index(kernel->table.activities, uint32_t, column);
        if (!counter_ticks(timeline->counter, workload_activity(timeline->workload, activity), 1)) continue;
        kernel->column[kernel->clocked] = column;
        kernel->symbols[kernel->clocked] = symbol_of(timeline->sample_label[activity]) * 0x01010101U;
        kernel->labels[kernel->clocked++] = timeline->sample_label[activity];
    }
    return kernel;
}

void step_kernel_free(StepKernel *kernel) {
    if (!kernel) return;
    pass_table_clear(&kernel->table);
    g_aligned_free(kernel->times);
    g_aligned_free(kernel->ranks);
    g_aligned_free(kernel->masks);
    g_free(kernel->column);
    g_free(kernel->labels);
    g_free(kernel->symbols);
    g_aligned_free(kernel);
}

static double *times_of(const StepKernel *kernel, size_t column) {
    return kernel->times + column * kernel->most_passes;
}

static int32_t *ranks_of(const StepKernel *kernel, size_t clocked) {
    return kernel->ranks + clocked * kernel->most_passes;
}

// ---- The program

static void decide(const Merge *merge, const Step *step, Numbering numbering, int32_t *outer) {
    int32_t *mask = outer + merge->kernel->most_passes;
    if (step->chance < 1) {
        merge->lanes->draw_chances(step->chance, numbering, outer, merge->passes, mask);
        return;
    }
    uint64_t visits = merge->walker->visits[step->number];
    for (size_t pass = 0; pass < merge->passes; pass++) {
        visits -= outer[pass];
        mask[pass] = -(visits == step->every);
        if (mask[pass]) visits = 0;
    }
    merge->walker->visits[step->number] = visits;
}

static void draw_block(const Merge *merge) {
    StepKernel *kernel = merge->kernel;
    memset(kernel->totals, 0, merge->passes * sizeof(double));
    size_t column = 0;
    for (size_t i = 0; i < kernel->table.entries->len; i++) {
        const PassEntry *entry = &g_array_index(kernel->table.entries, PassEntry, i);
        const Step *step = entry->step;
        Numbering numbering = {walker_key(merge->walker, step, entry->decides),
                               merge->pass * entry->per_pass + entry->offset, entry->per_pass};
        int32_t *mask = kernel->masks + entry->depth * kernel->most_passes;
        if (entry->decides) {
            decide(merge, step, numbering, mask);
            continue;
        }
        Distribution time = step->time;
        if (!distribution_is_random(&time)) time.first *= (Time)step->repeat;
        merge->lanes->draw_lengths(&time, numbering, entry->depth ? mask : NULL, merge->passes,
                                   times_of(kernel, column++), kernel->totals);
    }
    if (column < kernel->columns)
        merge->lanes->wait_for_period((double)merge->walker->workload->period, merge->passes, times_of(kernel, column),
                                      kernel->totals);
    merge->lanes->add_up(kernel->totals, merge->passes, kernel->starts);
}

// Whatever comes after the window's end takes no time.
static void cut_block(Merge *merge, double window) {
    StepKernel *kernel = merge->kernel;
    size_t last = 0;
    while (kernel->starts[last + 1] < window) last++;
    merge->passes = round_up_to_rows(last + 1);
    double left = window - kernel->starts[last];
    for (size_t column = 0; column < kernel->columns; column++) {
        double *lengths = times_of(kernel, column);
        left -= lengths[last] = MIN(lengths[last], left);
        memset(lengths + last + 1, 0, (merge->passes - last - 1) * sizeof(double));
    }
    for (size_t pass = last + 1; pass <= merge->passes; pass++) kernel->starts[pass] = window;
}

// Turns lengths into ends, and `starts` from wall time into ticks. Adds the lengths to the truth.
static void find_ends(const Merge *merge) {
    StepKernel *kernel = merge->kernel;
    if (kernel->clocked < kernel->columns) {
        memset(kernel->totals, 0, merge->passes * sizeof(double));
        for (size_t i = 0; i < kernel->clocked; i++)
            merge->lanes->find_ends(kernel->totals, times_of(kernel, kernel->column[i]), merge->passes, kernel->totals);
        merge->lanes->add_up(kernel->totals, merge->passes, kernel->starts);
    }
    const double *before = kernel->starts;
    for (size_t i = 0; i < kernel->clocked; i++) {
        double *times = times_of(kernel, kernel->column[i]);
        merge->walker->ticks[g_array_index(kernel->table.activities, uint32_t, kernel->column[i])] +=
            (Time)merge->lanes->find_ends(before, times, merge->passes, times);
        before = times;
    }
}

// ---- The samples

static void count_batch(const Merge *merge, size_t batch, Passes passes, int32_t low, int32_t high) {
    const StepKernel *kernel = merge->kernel;
    uint32_t first = 0, sum = 0;
    for (size_t i = 0; i < kernel->clocked; i++) {
        uint32_t before = sum;
        sum = merge->lanes->sum_ranks(ranks_of(kernel, i) + passes.first, passes.end - passes.first, low, high);
        if (i == 0)
            first = sum;
        else
            tally_add_hits(merge->trial->tally, batch, kernel->labels[i], sum - before);
    }
    tally_add_hits(merge->trial->tally, batch, kernel->labels[0], high - low - (sum - first));
}

static void count_hits(const Merge *merge, size_t timer, Passes passes, int32_t taken) {
    TallyShape shape = merge->trial->tally->shape;
    if (tally_keeps_timers_apart(shape)) {
        count_batch(merge, timer, passes, 0, taken);
        return;
    }
    const int32_t *pass_ranks = ranks_of(merge->kernel, merge->kernel->clocked - 1);
    size_t batch = MIN(merge->slot / shape.batch_slots, shape.batches - 1), first = passes.first;
    for (int32_t low = 0, high; low < taken; low = high, batch++) {
        uint64_t room = batch + 1 < shape.batches ? (batch + 1) * shape.batch_slots - merge->slot : UINT64_MAX;
        high = (int32_t)MIN(room, (uint64_t)taken);
        size_t end = first + STEP_ROW;
        while (pass_ranks[end - 1] < high) end += STEP_ROW;
        count_batch(merge, batch, (Passes){first, end}, low, high);
        first = end - STEP_ROW;
    }
}

static void record_run(const Merge *merge, Passes passes, size_t taken) {
    StepKernel *kernel = merge->kernel;
    Tally *tally = merge->trial->tally;
    RankedPasses ranked = {kernel->ranks + passes.first, kernel->clocked, kernel->most_passes,
                           passes.end - passes.first};
    if (tally->run_labels) {
        merge->lanes->write_run(&ranked, kernel->labels, sizeof(Label), kernel->run);
        tally_record(tally, kernel->run, taken, LABEL_NONE);
    } else {
        merge->lanes->write_run(&ranked, kernel->symbols, sizeof(Symbol), tally->run + tally->run_length);
        tally->run_length += MIN(taken, tally_run_room(tally));
    }
}

// Finds when the next samples are due, from the block's start. Returns the time of the last.
static double find_due_times(const Merge *merge, const Stream *stream, double first, size_t count) {
    const Schedule *schedule = &merge->trial->schedule;
    const Cadence *cadence = &stream->cadence;
    if (cadence->draw == DRAW_NONE) return first + (double)(count - 1) * (double)cadence->gap;
    DueTimes *due = &merge->kernel->due;
    size_t width = schedule->lanes->width;
    Draws draws = {cadence->draw, schedule->key, stream->index, 1, width, false};
    schedule->lanes->draw(&draws, (count + STEP_ROW) / width, due->draws);
    if (cadence->sums) due->draws[0] = 0;
    due->count = count;
    merge->lanes->find_due_times(cadence, first, (double)stream->x, due);
    return due->times[count - 1];
}

// Takes samples from the passes from `*from` on, and moves that forward. Returns whether the block may have more.
static bool take_samples(Merge *merge, Stream *stream, size_t *from) {
    StepKernel *kernel = merge->kernel;
    const Cadence *cadence = &stream->cadence;
    const Tally *tally = merge->trial->tally;
    Time origin = stream->origin - merge->ticks;
    double gap = (double)cadence->gap;
    double left = kernel->starts[merge->passes] - (double)(origin + cadence_offset(cadence, stream->index, stream->x));
    if (left <= 0) return false;
    bool even = cadence->draw == DRAW_NONE, records = tally_run_room(tally) > 0;
    double likely = left / gap + 2 + 2 * cadence->sd / gap * sqrt(left / gap);
    size_t count = round_up_to_rows((size_t)MIN(likely, even && !records ? MOST_EVEN : MOST_DUE));
    double first = (double)(origin + (Time)stream->index * cadence->gap),
           last = find_due_times(merge, stream, first, count);

    Passes passes = {*from, *from + STEP_ROW};
    while (passes.end < merge->passes && kernel->starts[passes.end] <= last) passes.end += STEP_ROW;
    for (size_t i = 0; i < kernel->clocked; i++) {
        const double *ends = times_of(kernel, kernel->column[i]) + passes.first;
        int32_t *ranks = ranks_of(kernel, i) + passes.first;
        if (even)
            merge->lanes->rank_evenly(first, gap, (double)count, ends, passes.end - passes.first, ranks);
        else
            merge->lanes->rank_among(&kernel->due, ends, passes.end - passes.first, ranks);
    }
    int32_t taken = ranks_of(kernel, kernel->clocked - 1)[passes.end - 1];
    count_hits(merge, stream->timer, passes, taken);
    if (records) record_run(merge, passes, taken);
    merge->slot += taken;
    stream->index += taken;
    if (!even) stream->x = (int64_t)kernel->due.x[taken];
    *from = passes.end - STEP_ROW;
    return (size_t)taken == count;
}

// ---- The trial

static bool keep_going(Merge *merge) {
    const Callbacks *callbacks = &merge->trial->callbacks;
    return ++merge->rounds % ROUNDS_PER_POLL || !callbacks->keep_going ||
           callbacks->keep_going(callbacks->context, (double)merge->time / (double)merge->trial->setup->duration);
}

// A trial starts in the middle of a pass, which is walked. The walker's ticks are left at the end of that, or of the
// window.
static bool finish_first_pass(Merge *merge) {
    Walker *walker = merge->walker;
    Trial *trial = merge->trial;
    const Segment *segment = &walker->segment;
    merge->pass = walker->passes + 1;
    do {
        merge->time = MIN(segment->end, trial->setup->duration);
        merge->ticks = segment_ticks_at(segment, merge->time);
        Label label = trial->cursor->timeline->sample_label[segment->activity];
        for (; trial->schedule.due < merge->ticks; schedule_next(&trial->schedule)) {
            tally_choose_timer(trial->tally, trial->schedule.timer);
            tally_add(trial->tally, label);
            if (++merge->slot % MOST_DUE == 0 && !keep_going(merge)) return false;
        }
    } while (merge->time < trial->setup->duration && walker_next_in_pass(walker));
    walker->ticks[segment->activity] -= segment->ticks_end - merge->ticks;
    return true;
}

// Returns their number.
static size_t open_streams(const Schedule *schedule, Stream *streams) {
    streams[0] = (Stream){schedule->cadence, schedule->origin, schedule->index, schedule->x, 0};
    for (size_t i = 0; i < schedule->cadence.timers; i++)
        streams[i] = (Stream){{.gap = schedule->timers[i].period}, schedule->timers[i].due, .timer = i};
    return MAX(schedule->cadence.timers, 1);
}

static bool run_block(Merge *merge, Stream *streams, size_t stream_count) {
    StepKernel *kernel = merge->kernel;
    Time window = merge->trial->setup->duration - merge->time;
    double likely = (double)window / merge->walker->workload->mean_pass;
    merge->passes = round_up_to_rows((size_t)MIN(likely + sqrt(likely) + 1, (double)kernel->most_passes));
    draw_block(merge);
    bool is_last = kernel->starts[merge->passes] >= (double)window;
    if (is_last) cut_block(merge, (double)window);
    merge->time += is_last ? window : (Time)kernel->starts[merge->passes];
    find_ends(merge);
    for (Stream *stream = streams; stream < streams + stream_count; stream++)
        for (size_t from = 0; take_samples(merge, stream, &from);)
            if (!keep_going(merge)) return false;
    merge->ticks += (Time)kernel->starts[merge->passes];
    merge->pass += merge->passes;
    return keep_going(merge);
}

bool step_kernel_run(StepKernel *kernel, Trial *trial) {
    const IndexedTimeline *timeline = trial->cursor->timeline;
    Merge merge = {
        .kernel = kernel, .lanes = trial->schedule.lanes->steps, .trial = trial, .walker = trial->cursor->walker};
    bool going = finish_first_pass(&merge);
    Stream streams[MOST_STAGGERED_TIMERS];
    size_t stream_count = open_streams(&trial->schedule, streams);
    while (going && merge.time < trial->setup->duration) going = run_block(&merge, streams, stream_count);
    timeline_credit_all(timeline, merge.walker->ticks, trial->true_ticks);
    return going;
}
