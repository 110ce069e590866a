// If gap / loop = p / q + e, samples fall on q points of the loop, which creep by 1 / q in 1 / (q |e|) samples: the
// beat. The candidates for p / q are the convergents of the continued fraction.
//
// Check value: a 1 s loop sampled every 5.004 s has order 1 and a beat of 1251 s.
#include "sim/theory/resonance.h"

#include "base/arithmetic.h"
#include "workloads/loops.h"

// A beat must last this many rounds of the q points to be more than any ratio's ordinary unevenness.
enum { FEWEST_ROUNDS = 20 };
// Any run can feel the orders up to this, if it has two samples for each point.
enum { LOW_ORDERS = 24 };
enum { HIGHEST_SWEPT_ORDER = 12, HIGHEST_ORDER_SOUGHT = 10000 };

static Resonance resonance_of(Time gap, Time loop, double samples, double wall_gap) {
    // On q points a share is off by up to 1 / 2q, which beyond 2 sqrt(N) is well under the noise of N samples.
    double highest_order = fmin(fmax(2 * sqrt(samples), LOW_ORDERS), fmax(samples / 2, 1));
    // Euclid's remainders are |q gap - p loop|.
    uint64_t p = gap / loop, q = 1, last_p = 1, last_q = 0;
    for (Time miss = gap % loop, last_miss = loop; (double)q <= highest_order;) {
        double beat_samples = miss ? (double)loop / (double)miss : INFINITY;
        if (p > 0 && beat_samples >= (double)(FEWEST_ROUNDS * q)) {
            // A rate such as 19 Hz is rounded to a picosecond, which is no real detuning.
            bool exact = (uint64_t)miss <= (q + MIN(p, q)) / 2 && loop > MICROSECOND;
            return (Resonance){q, p, loop, false, false, exact ? INFINITY : beat_samples * wall_gap};
        }
        if (miss == 0 || beat_samples > 1e12) break;
        uint64_t times = last_miss / miss, next_p = times * p + last_p, next_q = times * q + last_q;
        Time next_miss = last_miss % miss;
        last_p = p, last_q = q, last_miss = miss;
        p = next_p, q = next_q, miss = next_miss;
    }
    return (Resonance){0};
}

// Whether the samples fall on the very same points of the whole cycle again within a run, whatever slips inside it.
static bool comes_round(const IndexedTimeline *timeline, Counter counter, Time gap, double samples) {
    if (!workload_has_timeline(timeline->workload) || workload_is_trace(timeline->workload)) return false;
    uint64_t cycle = guide_length(counter.clock == CLOCK_WALL ? &timeline->times : &timeline->ticks);
    return (double)cycle / (double)greatest_common_divisor(cycle, gap) <= samples;
}

static Resonance lowest_resonance(const IndexedTimeline *timeline, Counter counter, Time gap, double samples,
                                  Time duration) {
    Loop loops[MOST_LOOPS];
    Resonance lowest = {0};
    for (size_t i = 0, count = timeline_loops(timeline, counter, loops); i < count; i++) {
        Resonance found = resonance_of(gap, loops[i].length, samples, (double)duration / samples);
        found.slips = loops[i].slips && !comes_round(timeline, counter, gap, samples);
        if (found.order && (!lowest.order || found.order < lowest.order)) lowest = found;
    }
    return lowest;
}

// The ticks of the program's own time between samples, which leave out what sampling delays.
static double program_gap(const IndexedTimeline *timeline, const Setup *setup) {
    bool delays = setup_disturbs(setup) && !timeline->workload->period && setup->sampler.clock != CLOCK_EVENT;
    return sampler_mean_gap(&setup->sampler) - (delays ? setup_sample_cost(setup) : 0);
}

static bool has_no_one_period(const Sampler *sampler) {
    Cadence cadence = sampler_cadence(sampler);
    return cadence.draw == DRAW_EXPONENTIAL || cadence.timers;
}

Resonance find_resonance(const IndexedTimeline *timeline, const Setup *setup) {
    const Sampler *sampler = &setup->sampler;
    Resonance by_tick = {0}, by_timer = {0};
    if (sampler->tick) {
        by_tick = lowest_resonance(timeline, (Counter){CLOCK_WALL, 0}, sampler->tick,
                                   (double)setup->duration / (double)sampler->tick, setup->duration);
        by_tick.by_tick = true;
        // What sampling costs the program moves it against the tick.
        by_tick.slips |= setup_disturbs(setup) && !timeline->workload->period;
    }
    double gap = program_gap(timeline, setup), samples = setup_mean_slots(setup, timeline);
    // A CPU timer that threads share counts no one thread's loop.
    bool shared =
        workload_has_threads(timeline->workload) && sampler->clock == CLOCK_CPU && sampler->scope != SCOPE_THREAD;
    if (!has_no_one_period(sampler) && gap >= 1 && !shared)
        by_timer = lowest_resonance(timeline, timeline->counter, llround(gap), samples, setup->duration);
    if (setup_disturbs(setup) && !timeline->workload->period && distribution_is_random(&sampler->cost))
        by_timer.slips = true;
    // Where a CPU timer waits for a tick, random waits move the samples about in the busy loop.
    by_timer.slips |= sampler->tick && !workload_has_timeline(timeline->workload);
    // Samples land on ticks wherever they fall due, so the timer's own resonance matters only where it is blatant.
    bool blatant = by_timer.order && by_timer.order <= 2 && by_timer.order < by_tick.order;
    return by_tick.order && !blatant ? by_tick : by_timer;
}

static void add_within(Loop loop, double gap, double drift, size_t most, bool by_tick, GArray *found) {
    for (uint64_t order = 1, count = 0; order <= HIGHEST_ORDER_SOUGHT && count < most; order++) {
        double span = (double)order * gap / (double)loop.length, speed = round(span) / span;
        uint64_t loops = (uint64_t)round(span);
        if (fabs(speed - 1) > drift + 1e-9 || greatest_common_divisor(order, loops) != 1) continue;
        NearResonance near = {{order, loops, loop.length, by_tick, loop.slips, INFINITY}, speed};
        g_array_append_val(found, near);
        count++;
    }
}

static int by_order(const void *a, const void *b) {
    return (int)((const NearResonance *)a)->resonance.order - (int)((const NearResonance *)b)->resonance.order;
}

GArray *resonances_within(const IndexedTimeline *timeline, const Setup *setup, double drift, size_t most) {
    const Sampler *sampler = &setup->sampler;
    GArray *found = g_array_new(false, false, sizeof(NearResonance));
    double gap = sampler->tick ? (double)sampler->tick : program_gap(timeline, setup);
    if (gap < 1 || (has_no_one_period(sampler) && !sampler->tick)) return found;
    Loop loops[MOST_LOOPS];
    size_t count = timeline_loops(timeline, sampler->tick ? (Counter){CLOCK_WALL, 0} : timeline->counter, loops);
    for (size_t i = 0; i < count; i++) add_within(loops[i], gap, drift, most, sampler->tick > 0, found);
    g_array_sort(found, by_order);
    return found;
}

Resonance resonance_within(const IndexedTimeline *timeline, const Setup *setup, double drift, double *speed) {
    // A program's speed changes no count of events.
    bool counts_events = setup->sampler.event && !setup->sampler.tick;
    g_autoptr(GArray) found = resonances_within(timeline, setup, counts_events ? 0 : drift, 1);
    NearResonance lowest = found->len ? g_array_index(found, NearResonance, 0) : (NearResonance){.speed = 1};
    *speed = lowest.speed;
    return lowest.resonance;
}

void add_resonant_periods(const IndexedTimeline *timeline, Time shortest, Time longest, size_t most, GArray *periods) {
    Loop loops[MOST_LOOPS];
    size_t count = timeline_loops(timeline, timeline->counter, loops), full = periods->len + most;
    for (Time order = 1; order <= HIGHEST_SWEPT_ORDER; order++)
        for (size_t i = 0; i < count && periods->len < full; i++) {
            Wide first = ((Wide)shortest * order + loops[i].length - 1) / loops[i].length,
                 last = (Wide)longest * order / loops[i].length;
            // A tiny loop has more of them than there is room for, so take some from all over the range.
            Wide stride = last < first ? 1 : 1 + (last - first) / (full - periods->len);
            for (Wide turns = first; turns <= last; turns += stride) {
                Time period = (Time)((turns * loops[i].length + order / 2) / order);
                if (greatest_common_divisor(order, turns % order) == 1) g_array_append_val(periods, period);
            }
        }
}
