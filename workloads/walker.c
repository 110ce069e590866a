#include "workloads/walker.h"

#include "base/numbered_draws.h"

#include <string.h>

// Fewer runs than this are quicker to walk than to stride over.
enum { SHORTEST_STRIDE = 8 };
#define ENDLESS ((uint64_t)1 << 62)

typedef struct {
    double time, ticks;
} Extent;

Walker *walker_new(const Workload *workload, Counter counter) {
    Walker *walker = g_new0(Walker, 1);
    walker->workload = workload;
    walker->counter = counter;
    walker->ticks = g_new0(Time, workload->activities->len);
    walker->visits = g_new0(uint64_t, workload->steps->len);
    walker->stocks = g_new0(TimeStock, workload->steps->len);
    return walker;
}

void walker_free(Walker *walker) {
    if (!walker) return;
    g_free(walker->ticks);
    g_free(walker->visits);
    g_free(walker->stocks);
    g_free(walker);
}

void walker_rewind(Walker *walker, Random random) {
    memset(walker->visits, 0, walker->workload->steps->len * sizeof *walker->visits);
    memset(walker->ticks, 0, walker->workload->activities->len * sizeof *walker->ticks);
    walker->key = random_bits(&random) | 1; // an unused stock's is 0
    walker->random = random;
    walker->segment = (Segment){0};
    walker->passes = walker->leaf_runs_left = walker->depth = 0;
    walker->pass_begin = 0;
    walker->waited = false;
    walker->frames[0] = (WalkerFrame){workload_pass(walker->workload), ENDLESS, 0};
}

static inline void emit(Walker *walker, uint32_t activity, Time length) {
    Segment *segment = &walker->segment;
    Time ticks = counter_ticks(walker->counter, workload_activity(walker->workload, activity), length);
    *segment = (Segment){segment->end, segment->end + length, segment->ticks_end, segment->ticks_end + ticks, activity};
    walker->ticks[activity] += ticks;
}

// What the next `runs` runs of a constant step come to. In floating point, so that no guess can overflow.
static Extent measure_runs(const Walker *walker, const Step *step, double runs) {
    if (!step->steps) {
        const Activity *activity = workload_activity(walker->workload, step->activity);
        Time ticks = counter_ticks(walker->counter, activity, step->time.first);
        return (Extent){runs * (double)step->time.first, runs * (double)ticks};
    }
    Extent sum = {0, 0};
    for (size_t i = 0; i < step->steps->len; i++) {
        const Step *inner = step_in(step, i);
        double turns = __builtin_floor(((double)walker->visits[inner->number] + runs) / (double)inner->every);
        Extent part = measure_runs(walker, inner, turns * (double)inner->repeat);
        sum = (Extent){sum.time + part.time, sum.ticks + part.ticks};
    }
    return sum;
}

static void cross_runs(Walker *walker, const Step *step, uint64_t runs) {
    if (!step->steps) emit(walker, step->activity, (Time)(runs * (uint64_t)step->time.first));
    for (size_t i = 0; step->steps && i < step->steps->len; i++) {
        const Step *inner = step_in(step, i);
        uint64_t visits = walker->visits[inner->number] + runs;
        walker->visits[inner->number] = visits % inner->every;
        cross_runs(walker, inner, visits / inner->every * inner->repeat);
    }
}

// How many of the next runs of a constant step go by before one that has a leaf, or on request a readable one.
static double runs_before_leaf(const Walker *walker, const Step *step, bool readable) {
    if (!step->steps) {
        const Activity *activity = workload_activity(walker->workload, step->activity);
        bool counts = step->time.first > 0 ? !readable || is_readable(walker->counter, activity)
                                           : !readable && counter_ticks(walker->counter, activity, 0) > 0;
        return counts ? 0 : INFINITY;
    }
    double fewest = INFINITY;
    for (size_t i = 0; i < step->steps->len && fewest > 0; i++) {
        const Step *inner = step_in(step, i);
        double turns = __builtin_floor(runs_before_leaf(walker, inner, readable) / (double)inner->repeat);
        fewest = MIN(fewest, (turns + 1) * (double)inner->every - 1 - (double)walker->visits[inner->number]);
    }
    return fewest;
}

// Between two runs of a constant caller, crosses many that end before both limits. Returns how many.
static uint64_t stride(Walker *walker, const WalkerFrame *frame, Time time, Time ticks) {
    const double margin = 1 - 1e-12; // for rounding in measure_runs
    Extent room = {((double)time - (double)walker->segment.end) * margin,
                   ((double)ticks - (double)walker->segment.ticks_end) * margin};
    double runs = (double)MIN(frame->runs_left - 1, (uint64_t)1 << 52);
    // Where every step is rare, most runs are empty, and guesses from the mean would only creep up on the next.
    double empty = fmin(runs_before_leaf(walker, frame->step, false), runs);
    Extent least = measure_runs(walker, frame->step, empty + 1);
    if (least.time > room.time || least.ticks > room.ticks) runs = empty;
    if (runs > empty && walker->seeks_readable) runs = fmin(runs, runs_before_leaf(walker, frame->step, true));
    double too_many = runs;
    for (int tries = 0; runs > empty; tries++) {
        Extent extent = measure_runs(walker, frame->step, runs);
        if (extent.time <= room.time && extent.ticks <= room.ticks) break;
        too_many = runs;
        double fit = MIN(extent.time > room.time ? room.time / extent.time : 1,
                         extent.ticks > room.ticks ? room.ticks / extent.ticks : 1);
        runs = fit > 0 ? __builtin_floor(runs * MIN(fit, tries < 2 ? margin : 0.5)) : __builtin_floor(runs / 2);
    }
    runs = fmax(runs, empty + (too_many > empty));
    // A rare long step makes the guess far too low where it is not yet due.
    while (runs > 0 && 4 * runs < too_many) {
        Extent extent = measure_runs(walker, frame->step, 2 * runs);
        if (extent.time > room.time || extent.ticks > room.ticks) break;
        runs *= 2;
    }
    if (runs > 0) cross_runs(walker, frame->step, (uint64_t)runs);
    return (uint64_t)runs;
}

static void wait_for_period(Walker *walker) {
    Time period = walker->workload->period, busy = walker->segment.end - walker->pass_begin;
    Time length = busy <= period ? period : round_up(busy, period);
    emit(walker, walker->workload->idle, length - busy);
    walker->pass_begin = walker->segment.end;
}

// Called when a caller's steps are through. Returns whether that made a segment.
static inline bool end_run(Walker *walker, WalkerFrame *frame, Time time, Time ticks) {
    bool is_pass = walker->depth == 0, paced = is_pass && walker->workload->period;
    if (paced) {
        walker->waited = !walker->waited;
        if (walker->waited) wait_for_period(walker);
        if (walker->waited) return true;
    }
    if (frame->runs_left == 0) {
        walker->depth--;
        return false;
    }
    bool can_stride = !frame->step->random && !paced && frame->runs_left > SHORTEST_STRIDE;
    uint64_t runs = 1 + (can_stride ? stride(walker, frame, time, ticks) : 0);
    if (is_pass)
        walker->passes += runs;
    else
        frame->runs_left -= runs;
    frame->next = 0;
    return false;
}

// The number of the innermost caller's current run.
static inline uint64_t run_number(const Walker *walker) {
    uint64_t number = walker->passes;
    for (size_t depth = 1; depth <= walker->depth; depth++)
        number = number * walker->frames[depth].step->repeat + walker->frames[depth].runs_left;
    return number;
}

// A key has 2^32 draws, so later ones get another.
static inline uint64_t key_at(const Walker *walker, const Step *step, bool for_chance, uint64_t number) {
    uint64_t key = walker_key(walker, step, for_chance);
    return number >> 32 ? next_key(key ^ number >> 32) : key;
}

static inline bool runs_now(Walker *walker, const Step *step) {
    if (step->chance >= 1) return step_is_due(step, walker->visits, &walker->random);
    uint64_t number = run_number(walker);
    return numbered_chance(step->chance, key_at(walker, step, true, number), number);
}

WIDE_LOOPS static void restock(Walker *walker, const Step *leaf, uint64_t first) {
    TimeStock *stock = &walker->stocks[leaf->number];
    stock->key = walker->key;
    stock->first = first;
    numbered_times(&leaf->time, (Numbering){key_at(walker, leaf, false, first), first, 1}, STOCKED_TIMES, stock->times);
}

static inline Time draw_time(Walker *walker, const Step *leaf, uint64_t number) {
    const TimeStock *stock = &walker->stocks[leaf->number];
    uint64_t first = number - number % STOCKED_TIMES;
    if (stock->first != first || stock->key != walker->key) restock(walker, leaf, first);
    double time = stock->times[number % STOCKED_TIMES];
    return time < (double)LONGEST_TIME ? (Time)time : LONGEST_TIME;
}

// Makes the next segment, but may first cross any that end by `time` and `ticks`. Returns whether it made one.
INLINE bool walk(Walker *walker, Time time, Time ticks, bool within_pass) {
    while (walker->leaf_runs_left == 0) {
        WalkerFrame *frame = &walker->frames[walker->depth];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only callers get frames
        if (frame->next == frame->step->steps->len) {
            if (within_pass && walker->depth == 0 && (walker->waited || !walker->workload->period)) return false;
            if (end_run(walker, frame, time, ticks)) return true;
            continue;
        }
        const Step *step = step_in(frame->step, frame->next++);
        if (!runs_now(walker, step)) continue;
        if (step->steps) {
            walker->frames[++walker->depth] = (WalkerFrame){step, step->repeat - 1, 0};
        } else if (distribution_is_random(&step->time)) {
            walker->leaf = step;
            walker->leaf_runs_left = step->repeat;
        } else {
            emit(walker, step->activity, step->time.first * (Time)step->repeat);
            return true;
        }
    }
    const Step *leaf = walker->leaf;
    uint64_t number = run_number(walker) * leaf->repeat + --walker->leaf_runs_left;
    emit(walker, leaf->activity, draw_time(walker, leaf, number));
    return true;
}

void walker_next(Walker *walker) {
    walk(walker, walker->segment.end, walker->segment.ticks_end, false);
}

bool walker_next_in_pass(Walker *walker) {
    return walk(walker, walker->segment.end, walker->segment.ticks_end, true);
}

void walker_advance(Walker *walker, Time time, Time ticks, bool stop_at_pass_end) {
    while (walker->segment.end <= time && walker->segment.ticks_end <= ticks) {
        walk(walker, time, ticks, false);
        if (stop_at_pass_end && walker->waited) return;
    }
}

bool walker_seek_readable(Walker *walker, Time time, Time ticks, bool stop_at_pass_end) {
    const Segment *segment = &walker->segment;
    bool found = false;
    walker->seeks_readable = true;
    while (!found && segment->end <= time && segment->ticks_end <= ticks) {
        walk(walker, time, ticks, false);
        found = segment->end > segment->begin &&
                is_readable(walker->counter, workload_activity(walker->workload, segment->activity));
        if (stop_at_pass_end && walker->waited) break;
    }
    walker->seeks_readable = false;
    return found;
}
