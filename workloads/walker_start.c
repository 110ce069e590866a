// Puts a walker at a trial's first instant.
//
// A random instant falls in each leaf in proportion to its mean time, in any one of its runs alike, and in a long run
// more often than in a short one. Choosing in that order needs no warm-up, however rare or long a step is.
#include "workloads/walker.h"

#include "base/arithmetic.h"

#include <string.h>

static void call_it_zero(Walker *walker, Time time) {
    segment_count_from(&walker->segment, time);
    walker->pass_begin -= time;
    memset(walker->ticks, 0, walker->workload->activities->len * sizeof *walker->ticks);
    walker->ticks[walker->segment.activity] = walker->segment.ticks_end;
}

void walker_start_at(Walker *walker, Random random, Time phase) {
    walker_rewind(walker, random);
    walker_advance(walker, phase, NEVER, false);
    call_it_zero(walker, phase);
}

void set_visits(uint64_t *visits, const Step *step, Wide count, Random *random) {
    visits[step->number] = count % step->every;
    Wide runs = (step->chance < 1 ? random_bits(random) : count / step->every) * step->repeat;
    for (size_t i = 0; step->steps && i < step->steps->len; i++) set_visits(visits, step_in(step, i), runs, random);
}

static const Step *choose_leaf(Walker *walker) {
    const Workload *workload = walker->workload;
    double left = random_uniform(&walker->random) * workload->mean_pass;
    const Step *leaf = NULL;
    for (size_t i = 0; i < workload->steps->len && (left >= 0 || !leaf); i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (step->steps || workload->mean_time[step->activity] == 0) continue;
        leaf = step;
        left -= workload->mean_time[step->activity];
    }
    return leaf;
}

// Enters `step` on the way down to a random run of `leaf`. Returns how many visits to `step` came before this one.
static Wide enter(Walker *walker, const Step *step, const Step *leaf, size_t depth) {
    Wide run = (Wide)random_bits(&walker->random) << 24 ^ random_bits(&walker->random);
    if (step->steps) {
        // Steps are numbered in the order written, so the leaf is in the last one that does not come after it.
        size_t index = step->steps->len - 1;
        while (step_in(step, index)->number > leaf->number) index--;
        run = enter(walker, step_in(step, index), leaf, depth + 1);
        for (size_t i = 0; i < step->steps->len; i++)
            if (i != index) set_visits(walker->visits, step_in(step, i), run + (i < index), &walker->random);
        if (depth > 0) walker->frames[depth] = (WalkerFrame){step, step->repeat - 1 - run % step->repeat, 0};
        walker->frames[depth].next = index + 1;
    } else {
        walker->depth = depth - 1;
        walker->leaf = leaf;
        walker->leaf_runs_left = distribution_is_random(&step->time) ? run % step->repeat : 0;
    }
    return step->chance < 1 ? random_bits(&walker->random) : (run / step->repeat + 1) * step->every - 1;
}

// With a period, the wait is no leaf to choose. Start at any pass instead, and run on for a random time that is long
// beside a late pass.
static Time start_on_period(Walker *walker) {
    const Workload *workload = walker->workload;
    set_visits(walker->visits, workload_pass(workload), random_bits(&walker->random), &walker->random);
    double period = (double)workload->period;
    Time span =
        (Time)fmin(ceil(WARM_UP_PASSES * workload->longest_pass / period), floor((double)LONGEST_TIME / period));
    span *= workload->period;
    Time phase = span + (Time)random_below(&walker->random, span);
    walker_advance(walker, phase, NEVER, false);
    return phase;
}

static Time start_in_leaf(Walker *walker) {
    const Step *leaf = choose_leaf(walker);
    enter(walker, workload_pass(walker->workload), leaf, 0);
    Time length = distribution_is_random(&leaf->time) ? distribution_draw_in_progress(&leaf->time, &walker->random)
                                                      : leaf->time.first * (Time)leaf->repeat;
    Time ticks = counter_ticks(walker->counter, workload_activity(walker->workload, leaf->activity), length);
    walker->segment = (Segment){0, length, 0, ticks, leaf->activity};
    return (Time)random_below(&walker->random, length);
}

void walker_start_anywhere(Walker *walker, Random random) {
    walker_rewind(walker, random);
    call_it_zero(walker, walker->workload->period ? start_on_period(walker) : start_in_leaf(walker));
}
