// Random gaps on a repeating timeline, a block at a time. Each lane takes a chunk of consecutive samples:
//
// 1. The lanes draw, and add up their draws.
// 2. The lanes' totals give each chunk its exact start, and show where the window ends.
// 3. The lanes turn their sums into phases, and count them.
#include "sim/kernels/kernels.h"

#include <string.h>

enum { BLOCKS_PER_POLL = 1 << 12, HALF_TURN = INT32_MIN };
// Counting by arc pays where a batch has this many samples for each.
enum { FEWEST_SAMPLES_PER_ARC = 3 };

struct VectorKernel {
    int32_t block[(MOST_ROWS + SPARE_ROWS) * MOST_LANES] __attribute__((aligned(64)));
    int32_t phases[MOST_ROWS * MOST_LANES];
    Label labels[MOST_ROWS * MOST_LANES]; // of the phases, where they have been read
    Label ordered[MOST_ROWS * MOST_LANES];
    uint32_t doubtful[MOST_ROWS * MOST_LANES + PHASE_TABLE_LISTED_AT_ONCE];
    SplitCount *lane_counts; // made when first needed; all 0 between uses
    SplitCount *arc_counts;  // likewise
    Placing placing;
    size_t rows, chunks_per_batch;
    // For the cadence last seen, as 64-bit fractions of a turn.
    Cadence cadence;
    uint64_t gap_phase, unit_phase;
};

// Where a trial has got to.
typedef struct {
    VectorKernel *kernel;
    const PhaseWindow *window;
    const PhaseTable *table; // the window's, or the same by arc
    const Schedule *schedule;
    Tally *tally;
    bool compares;        // with each arc's end, and so has no use for `counts`
    SplitCount *counts;   // not yet in the tally
    size_t counted_batch; // where they will go
    size_t width;
    Time limit; // the window's end, from the schedule's origin
    uint64_t origin_phase;
    uint64_t index, chunk; // of the block's first sample and lane
    int64_t x;             // before that sample
    size_t used;           // lanes with a sample in the window
    size_t last_rows;      // how many the last of them has; the others are full
} Scan;

VectorKernel *vector_kernel_new(double slots) {
    VectorKernel *kernel = g_aligned_alloc0(1, sizeof *kernel, 64);
    uint64_t batch_slots = tally_shape(slots, MOST_BATCHES, 0).batch_slots;
    kernel->chunks_per_batch = (batch_slots + MOST_ROWS - 1) / MOST_ROWS;
    kernel->rows = (batch_slots + kernel->chunks_per_batch - 1) / kernel->chunks_per_batch;
    return kernel;
}

void vector_kernel_free(VectorKernel *kernel) {
    if (!kernel) return;
    g_free(kernel->lane_counts);
    g_free(kernel->arc_counts);
    g_aligned_free(kernel);
}

static void adopt_cadence(VectorKernel *kernel, const Cadence *cadence, const PhaseTable *table) {
    if (cadence->gap == kernel->cadence.gap && cadence->unit == kernel->cadence.unit) return;
    kernel->cadence = *cadence;
    kernel->gap_phase = phase_table_turn(table, cadence->gap);
    kernel->unit_phase = (uint64_t)(fmodl((long double)cadence->unit / guide_length(&table->guide), 1) * 0x1p64L);
    int32_t fraction = (int32_t)(uint32_t)kernel->unit_phase;
    kernel->placing.whole = (kernel->unit_phase - (uint64_t)(int64_t)fraction) >> 32;
    kernel->placing.fraction = (float)fraction * 0x1p-32F;
    for (size_t row = 0; row < kernel->rows; row++) kernel->placing.by_row[row] = row * kernel->gap_phase >> 32;
}

// How many of a lane's samples are in the window, given the index and x before it.
static size_t rows_in_window(const Scan *scan, size_t lane, uint64_t index, int64_t x) {
    const Cadence *cadence = &scan->kernel->cadence;
    const int32_t *sums = scan->kernel->block + lane;
    size_t rows = scan->kernel->rows, width = scan->width;
    Time over = cadence_offset(cadence, index + rows - 1, x + sums[(rows - 1) * width]) - scan->limit;
    if (over < 0) return rows;
    // Even gaps give a close guess.
    size_t count = rows - 1 - MIN((size_t)(over / cadence->gap), rows - 1);
    while (count > 0 && cadence_offset(cadence, index + count - 1, x + sums[(count - 1) * width]) >= scan->limit)
        count--;
    while (cadence_offset(cadence, index + count, x + sums[count * width]) < scan->limit) count++;
    return count;
}

// Gives each lane its starting phase. Returns whether the window goes on past this block.
static bool anchor_lanes(Scan *scan) {
    VectorKernel *kernel = scan->kernel;
    size_t rows = kernel->rows, width = scan->width;
    const int32_t *totals = kernel->block + (rows - 1) * width;
    int64_t x = scan->x;
    uint64_t phase = scan->origin_phase + scan->index * kernel->gap_phase, chunk_phase = rows * kernel->gap_phase;
    for (size_t lane = 0; lane < width; lane++, phase += chunk_phase) {
        kernel->placing.by_lane[lane] = (uint32_t)((phase + x * kernel->unit_phase) >> 32) + (uint32_t)HALF_TURN;
        x += kernel->cadence.sums ? totals[lane] : 0;
    }
    scan->x = x;
    for (scan->used = width; scan->used > 0; scan->used--) {
        size_t lane = scan->used - 1;
        x -= kernel->cadence.sums ? totals[lane] : 0;
        scan->last_rows = rows_in_window(scan, lane, scan->index + lane * rows, x);
        if (scan->last_rows > 0) break;
    }
    scan->index += width * rows;
    return scan->used == width && scan->last_rows == rows;
}

static size_t rows_of(const Scan *scan, size_t lane) {
    return lane + 1 == scan->used ? scan->last_rows : scan->kernel->rows;
}

static void take_counts(const Scan *scan, size_t batch, SplitCount *counts) {
    const PhaseWindow *window = scan->window;
    bool by_arc = scan->table != window->table;
    for (size_t arc = 0; by_arc && arc < window->table->count; arc++) {
        window->counts[window->table->arcs[arc].label].halves[0] += counts[arc].halves[0] + counts[arc].halves[1];
        counts[arc] = (SplitCount){0};
    }
    tally_take_counts(scan->tally, batch, by_arc ? window->counts : counts);
}

// How many lanes, from `lane` on, count toward the same batch. Closes the batch before where that is full.
INLINE size_t open_batch_at(Scan *scan, size_t lane) {
    VectorKernel *kernel = scan->kernel;
    size_t last = scan->tally->shape.batches - 1, chunk = scan->chunk + lane;
    if (scan->counted_batch < last && chunk == (scan->counted_batch + 1) * kernel->chunks_per_batch) {
        if (!scan->compares) take_counts(scan, scan->counted_batch, scan->counts);
        scan->counted_batch++;
    }
    size_t left = scan->used - lane;
    return scan->counted_batch < last ? MIN((scan->counted_batch + 1) * kernel->chunks_per_batch - chunk, left) : left;
}

static void count_by_comparing(Scan *scan) {
    VectorKernel *kernel = scan->kernel;
    const PhaseTable *table = scan->table;
    size_t width = scan->width, last = table->count - 1, rows = kernel->rows, used = scan->used;
    // Phases past the window's end become the lowest there is, which is past no arc.
    for (size_t row = scan->last_rows; row < rows; row++) kernel->phases[row * width + used - 1] = INT32_MIN;
    int32_t above[MOST_COMPARED_ARCS * MOST_LANES] __attribute__((aligned(64)));
    scan->schedule->lanes->count_above(kernel->phases, rows, table->arcs, last, above);
    memset(above + last * width, 0, sizeof(int32_t[MOST_LANES]));
    const Labels labels = *scan->tally->labels; // which the compiler knows that no store can change
    for (size_t first = 0, end; first < used; first = end) {
        end = first + open_batch_at(scan, first);
        uint64_t *hits = tally_batch(scan->tally, scan->counted_batch);
        uint32_t left = (end - first - 1) * rows + rows_of(scan, end - 1), samples = left;
        for (size_t arc = 0; arc <= last; arc++) {
            uint32_t beyond = above[arc * width + first];
#pragma GCC unroll 8
            for (size_t lane = first + 1; lane < end; lane++) beyond += above[arc * width + lane];
            if (table->arcs[arc].label == table->dropped)
                samples -= left - beyond;
            else
                labels_credit(&labels, table->arcs[arc].label, left - beyond, hits);
            left = beyond;
        }
        scan->tally->batch_samples[scan->counted_batch] += samples;
    }
}

static void count_stretch(const Scan *scan, bool already_read, size_t first, size_t count, size_t stride) {
    if (already_read)
        phase_table_count_labels(scan->kernel->labels + first, count, stride, scan->counts);
    else
        phase_table_count_phases(scan->table, scan->kernel->phases + first, count, stride, scan->counts);
}

static void count_by_looking_up(Scan *scan, bool already_read) {
    VectorKernel *kernel = scan->kernel;
    size_t width = scan->width;
    for (size_t first = 0, end; first < scan->used; first = end) {
        end = first + open_batch_at(scan, first);
        // Rows that count toward one batch in every lane lie side by side.
        size_t whole_rows = end - first == width ? rows_of(scan, end - 1) : 0;
        count_stretch(scan, already_read, 0, whole_rows * width, 1);
        for (size_t lane = first; lane < end && whole_rows < kernel->rows; lane++)
            count_stretch(scan, already_read, whole_rows * width + lane, rows_of(scan, lane) - whole_rows, width);
    }
}

static void record_run(const Scan *scan) {
    VectorKernel *kernel = scan->kernel;
    order_lanes(kernel->labels, kernel->rows, scan->width, scan->used, kernel->ordered);
    tally_record(scan->tally, kernel->ordered, (scan->used - 1) * kernel->rows + scan->last_rows, scan->table->dropped);
}

static Draws next_draws(const Scan *scan) {
    const VectorKernel *kernel = scan->kernel;
    return (Draws){kernel->cadence.draw, scan->schedule->key, scan->index, kernel->rows, 1, kernel->cadence.sums};
}

// Counts a full block in one pass, where its lanes are all of one batch or each of its own. Returns whether it did.
static bool count_in_one_pass(Scan *scan, const Draws *next) {
    VectorKernel *kernel = scan->kernel;
    const Lanes *lanes = scan->schedule->lanes;
    if (open_batch_at(scan, 0) == scan->width) {
        lanes->place_and_count(&kernel->placing, next, kernel->rows, kernel->block, scan->table, scan->counts, false);
        return true;
    }
    if (kernel->chunks_per_batch > 1 || scan->table->dropped >= LANE_COUNTS) return false;
    if (!kernel->lane_counts) kernel->lane_counts = g_new0(SplitCount, MOST_LANES * LANE_COUNTS);
    lanes->place_and_count(&kernel->placing, next, kernel->rows, kernel->block, scan->table, kernel->lane_counts, true);
    size_t last = scan->tally->shape.batches - 1;
    for (size_t lane = 0; lane < scan->width; lane++)
        take_counts(scan, MIN(scan->chunk + lane, last), kernel->lane_counts + lane * LANE_COUNTS);
    scan->counted_batch = MIN(scan->chunk + scan->width, last);
    return true;
}

// Takes a block of draws. Returns whether the window goes on, and then leaves the next block's.
static bool scan_block(Scan *scan) {
    VectorKernel *kernel = scan->kernel;
    const PhaseTable *table = scan->table;
    bool open = anchor_lanes(scan);
    if (scan->used == 0) return false;
    Draws next = next_draws(scan);
    bool records = tally_run_room(scan->tally) > 0;
    bool compares = scan->compares, reads = records || (!compares && phase_table_wants_reading(table));
    if (!open || compares || reads || !count_in_one_pass(scan, &next)) {
        scan->schedule->lanes->place(&kernel->placing, open ? &next : NULL, kernel->rows, kernel->block,
                                     kernel->phases);
        if (reads && compares)
            scan->schedule->lanes->read_by_comparing(kernel->phases, kernel->rows, table->arcs, table->count,
                                                     kernel->labels);
        else if (reads)
            phase_table_read(table, kernel->phases, kernel->rows * scan->width, kernel->labels, kernel->doubtful);
        if (records) record_run(scan);
        if (compares)
            count_by_comparing(scan);
        else
            count_by_looking_up(scan, reads);
    }
    scan->chunk += scan->width;
    return open;
}

bool vector_kernel_run(VectorKernel *kernel, Trial *trial, const PhaseWindow *window) {
    // The first sample can lie exactly on a boundary, where rounding would show, so it is read exactly.
    Schedule *schedule = &trial->schedule;
    if (schedule->due >= window->length) return true;
    tally_add(trial->tally,
              phase_table_to_label(window->table, phase_table_label_at(window->table, window->start + schedule->due)));

    adopt_cadence(kernel, &schedule->cadence, window->table);
    Scan scan = {.kernel = kernel,
                 .window = window,
                 .table = window->table,
                 .schedule = schedule,
                 .tally = trial->tally,
                 .compares = window->table->count <= MOST_COMPARED_ARCS,
                 .counts = window->counts,
                 .width = schedule->lanes->width,
                 .limit = window->length - schedule->origin,
                 .origin_phase = phase_table_turn(window->table, window->start + schedule->origin),
                 .index = schedule->index + 1};
    const PhaseTable *by_arc = window->table->by_arc;
    TallyShape shape = trial->tally->shape;
    if (by_arc && !scan.compares && shape.run_capacity == 0 &&
        shape.batch_slots >= FEWEST_SAMPLES_PER_ARC * by_arc->count) {
        if (!kernel->arc_counts) kernel->arc_counts = g_new0(SplitCount, by_arc->count + 1);
        scan.table = by_arc;
        scan.counts = kernel->arc_counts;
    }
    Draws draws = next_draws(&scan);
    schedule->lanes->draw(&draws, kernel->rows, kernel->block);
    const Callbacks *callbacks = &trial->callbacks;
    bool going = true;
    for (uint64_t blocks = 1; going && scan_block(&scan); blocks++)
        if (blocks % BLOCKS_PER_POLL == 0 && callbacks->keep_going)
            going = callbacks->keep_going(callbacks->context,
                                          (double)scan.index * (double)schedule->cadence.gap / (double)scan.limit);
    if (!scan.compares) take_counts(&scan, scan.counted_batch, scan.counts);
    return going;
}
