// Evenly spaced samples, counted in whichever of three exact ways is the least work: by visiting each, with sorted
// phases (sim/kernels/sorted_phases.h), or by Euclid's algorithm. On a circle of length W, sample i is at or past b
// where
//
//     floor((a + i s + W - b) / W) - floor((a + i s) / W) = 1,
//
// and sums of such floors take a few steps, however many samples there are.
#include "sim/kernels/kernels.h"
#include "sim/kernels/sorted_phases.h"

// What each way costs, in visits to a sample.
enum { VISITS_PER_EUCLID_ARC = 250, VISITS_PER_SEARCHED_ARC = 6, VISITS_PER_SORTED_PHASE = 10 };
enum { MOST_SORTED_PHASES = 1 << 17, VISITS_PER_POLL = 1 << 24, BLOCK = 2048 };

struct FixedKernel {
    int32_t phases[BLOCK];
    Label labels[BLOCK];
    uint32_t doubtful[BLOCK + PHASE_TABLE_LISTED_AT_ONCE];
    Time step;            // of the last trial
    SortedPhases *sorted; // for that step, once it has paid to sort them
    uint64_t missed;      // what sorting anew would have saved so far
};

FixedKernel *fixed_kernel_new(void) {
    return g_new0(FixedKernel, 1);
}

void fixed_kernel_free(FixedKernel *kernel) {
    if (kernel) sorted_phases_free(kernel->sorted);
    g_free(kernel);
}

// The sums of floor((first + i step) / modulus) for i below `count`, modulo 2^64, for two firsts at once.
// Check value: 3 for count 4, modulus 10, step 6 and first 3.
static void floor_sums(uint64_t count, uint64_t modulus, uint64_t step, const Time firsts[2], uint64_t sums[2]) {
    struct {
        uint64_t count, first, sum;
    } both[2] = {{count, firsts[0], 0}, {count, firsts[1], 0}};
    // What is left after each round counts lattice points under a line; the next counts them along the other axis.
    while (modulus > 0 && (both[0].count | both[1].count) > 0) {
        uint64_t whole = step / modulus, part = step % modulus;
#pragma GCC unroll 2
        for (typeof(*both) *each = both; each < both + 2; each++) {
            each->sum +=
                (uint64_t)((Wide)each->count * (each->count - 1) / 2) * whole + each->count * (each->first / modulus);
            uint64_t reach = part * each->count + each->first % modulus;
            each->count = reach / modulus, each->first = reach % modulus;
        }
        step = modulus, modulus = part;
    }
    sums[0] = both[0].sum, sums[1] = both[1].sum;
}

// Samples at position, position + step... round the circle.
typedef struct {
    FixedKernel *kernel;
    const PhaseTable *table;
    SplitCount *counts;
    Tally *tally;
    Time position, step;
} Progression;

// Takes the arcs' ends in pairs, from the last. There no sample is past the end, and the sum is of whole turns alone.
static void count_by_euclid(const Progression *samples, size_t batch, uint64_t slots) {
    const PhaseTable *table = samples->table;
    Time circle = guide_length(&table->guide), shifted = samples->position + circle;
    uint64_t sums[2] = {0}, turns = 0, counted = 0;
    for (size_t done = 0; done < table->count; done++) {
        size_t arc = table->count - 1 - done;
        if (done % 2 == 0)
            floor_sums(slots, circle, samples->step,
                       (Time[]){shifted - table->ends[arc], shifted - table->ends[arc - (arc > 0)]}, sums);
        if (done == 0) turns = sums[0];
        uint64_t beyond = sums[done % 2] - turns;
        if (done > 0)
            tally_add_hits(samples->tally, batch, phase_table_to_label(table, table->arcs[arc + 1].label),
                           beyond - counted);
        counted = beyond;
    }
    tally_add_hits(samples->tally, batch, phase_table_to_label(table, table->arcs[0].label), slots - counted);
}

// Fills the kernel's labels, from `first` samples on. Where the rounding of a phase could show, whole ticks decide.
WIDE_LOOPS static void read_block(const Progression *samples, uint64_t first, size_t count) {
    FixedKernel *kernel = samples->kernel;
    const PhaseTable *table = samples->table;
    Time position = samples->position + (Time)first * samples->step;
    uint64_t turn = phase_table_turn(table, position) + ((uint64_t)1 << 63),
             step = phase_table_turn(table, samples->step);
#pragma omp simd linear(turn : step)
    for (size_t i = 0; i < count; i++) {
        kernel->phases[i] = (int32_t)(turn >> 32);
        turn += step;
    }
    size_t doubts = phase_table_read(table, kernel->phases, count, kernel->labels, kernel->doubtful);
    for (const uint32_t *i = kernel->doubtful; i < kernel->doubtful + doubts; i++)
        kernel->labels[*i] = phase_table_label_at(table, position + *i * samples->step);
}

// A visit adds to the run too, while that has room.
static void count_by_visiting(const Progression *samples, uint64_t first, uint64_t end) {
    for (size_t count; (count = MIN(end - first, BLOCK)) > 0; first += count) {
        read_block(samples, first, count);
        tally_record(samples->tally, samples->kernel->labels, count, samples->table->dropped);
        phase_table_count_labels(samples->kernel->labels, count, 1, samples->counts);
    }
}

// Adds to the run without counting.
static void record_run(const Progression *samples, uint64_t slots) {
    Tally *tally = samples->tally;
    Time circle = guide_length(&samples->table->guide);
    size_t length = MIN(slots, tally_run_room(tally));
    if (length == 0) return;
    // After this many samples the position is back where it started.
    size_t distinct = MIN(length, circle / greatest_common_divisor(circle, samples->step));
    for (size_t done = 0, count; (count = MIN(distinct - done, BLOCK)) > 0; done += count) {
        read_block(samples, done, count);
        tally_record(tally, samples->kernel->labels, count, samples->table->dropped);
    }
    tally_repeat_run(tally, distinct, length - distinct);
}

// Sorted phases serve one step and about one number of slots, so they are made once going without has cost as much.
static const SortedPhases *sorted_phases_for(const Progression *samples, uint64_t slots) {
    FixedKernel *kernel = samples->kernel;
    uint64_t arcs = samples->table->count, without = MIN(slots, VISITS_PER_EUCLID_ARC * arcs);
    uint64_t at_best = VISITS_PER_SEARCHED_ARC * arcs;
    if (slots > MOST_SORTED_PHASES || at_best >= without) return NULL;
    bool fits = kernel->sorted && sorted_phases_count(kernel->sorted) <= slots &&
                at_best + (slots - sorted_phases_count(kernel->sorted)) <= (at_best + without) / 2;
    if (fits) return kernel->sorted;
    if ((kernel->missed += without - at_best) < VISITS_PER_SORTED_PHASE * slots) return NULL;
    sorted_phases_free(kernel->sorted);
    kernel->missed = 0;
    // Trials differ by one slot with their phase.
    return kernel->sorted = sorted_phases_new(guide_length(&samples->table->guide), samples->step, slots - 1);
}

bool fixed_kernel_counts(size_t arcs, double slots) {
    return slots > (double)(VISITS_PER_EUCLID_ARC * arcs);
}

// Returns how many of the slots it took: all, unless it is time to poll.
static uint64_t count_some(const Progression *samples, size_t batch, uint64_t slots) {
    const SortedPhases *sorted = sorted_phases_for(samples, slots);
    if (!sorted && fixed_kernel_counts(samples->table->count, (double)slots)) {
        record_run(samples, slots);
        count_by_euclid(samples, batch, slots);
        return slots;
    }
    uint64_t searched = sorted ? sorted_phases_count(sorted) : 0;
    if (sorted) {
        record_run(samples, searched);
        sorted_phases_tally(sorted, samples->table, samples->position, samples->counts);
    }
    count_by_visiting(samples, searched, slots = MIN(slots, VISITS_PER_POLL));
    tally_take_counts(samples->tally, batch, samples->counts);
    return slots;
}

// Timer number `which` counts toward the batch of that number where there are several. A lone one fills all in turn.
static bool count_timer(FixedKernel *kernel, Trial *trial, const PhaseWindow *window, Timer timer, size_t which) {
    Time circle = guide_length(&window->table->guide), first = timer.due, gap = timer.period;
    size_t timers = trial->schedule.cadence.timers;
    uint64_t slots = first < window->length ? (window->length - first + gap - 1) / gap : 0;
    Progression samples = {kernel,      window->table, window->counts, trial->tally, (window->start + first) % circle,
                           gap % circle};
    if (kernel->step != samples.step) {
        g_clear_pointer(&kernel->sorted, sorted_phases_free);
        kernel->step = samples.step;
        kernel->missed = 0;
    }
    const TallyShape *shape = &trial->tally->shape;
    for (uint64_t done = 0, part; done < slots; done += part) {
        size_t batch = MIN(timers ? which : done / shape->batch_slots, shape->batches - 1);
        uint64_t end = !timers && batch + 1 < shape->batches ? MIN((batch + 1) * shape->batch_slots, slots) : slots;
        part = count_some(&samples, batch, end - done);
        samples.position = (samples.position + (Time)part * samples.step) % circle;
        const Callbacks *callbacks = &trial->callbacks;
        if (part == VISITS_PER_POLL && callbacks->keep_going &&
            !callbacks->keep_going(callbacks->context,
                                   ((double)which + (double)done / (double)slots) / (double)MAX(timers, 1)))
            return false;
    }
    return true;
}

bool fixed_kernel_run(FixedKernel *kernel, Trial *trial, const PhaseWindow *window) {
    const Schedule *schedule = &trial->schedule;
    if (!schedule->cadence.timers)
        return count_timer(kernel, trial, window, (Timer){schedule->cadence.gap, schedule->due}, 0);
    for (size_t i = 0; i < schedule->cadence.timers; i++)
        if (!count_timer(kernel, trial, window, schedule->timers[i], i)) return false;
    return true;
}
