// What follows from a workload's steps: their means, the length of a cycle, and the cycle written out.
#include "workloads/thread_layout.h"
#include "workloads/walker.h"

#include "base/arithmetic.h"

// Beyond these a cycle stays a tree, which the walker crosses in strides.
#define MOST_WRITTEN_SEGMENTS 1e6
#define MOST_WRITTEN_VISITS 2e7

// Works out means, and returns the time of one visit in which every optional step runs.
static double survey(Workload *workload, Step *step, double visits) {
    step->mean_runs = visits * step->chance * (double)step->repeat / (double)step->every * MAX(step->threads, 1);
    step->random = step->chance < 1 || distribution_is_random(&step->time);
    g_array_index(workload->calls, double, step->stack) += step->mean_runs;
    double run_time = distribution_mean(&step->time);
    if (!step->steps) workload->mean_time[step->activity] = step->mean_runs * run_time;
    for (size_t i = 0; step->steps && i < step->steps->len; i++) {
        run_time += survey(workload, step_in(step, i), step->mean_runs);
        step->random |= step_in(step, i)->random;
    }
    return run_time * (double)step->repeat;
}

// The factor by which `visits` must grow for the first unfinished `every` to come round: 1 if all do, 0 on overflow.
static uint64_t missing_factor(const Step *step, uint64_t visits) {
    uint64_t runs;
    if (visits % step->every) return step->every / greatest_common_divisor(visits, step->every);
    if (!step->steps) return 1;
    if (__builtin_mul_overflow(visits / step->every, step->repeat, &runs)) return 0;
    for (size_t i = 0; i < step->steps->len; i++) {
        uint64_t factor = missing_factor(step_in(step, i), runs);
        if (factor != 1) return factor;
    }
    return 1;
}

static uint64_t count_cycle_passes(const Step *pass) {
    uint64_t passes = 1;
    for (uint64_t factor; (factor = missing_factor(pass, passes)) != 1;)
        if (factor == 0 || __builtin_mul_overflow(passes, factor, &passes)) return 0;
    return passes;
}

// The steps that a walker looks at in one visit to `step`. A constant repeat counts as `most_repeats` at most.
static double mean_visits(const Step *step, double most_repeats) {
    double each_run = step->steps ? 0 : distribution_is_random(&step->time);
    for (size_t i = 0; step->steps && i < step->steps->len; i++)
        each_run += mean_visits(step_in(step, i), most_repeats);
    // A thread's start and end are visits too.
    if (step->threads) each_run = step->threads * (fmax(each_run, 1) + 2);
    double repeats = fmin((double)step->repeat, step->random || step->threads ? INFINITY : most_repeats);
    return fmax(1, step->chance / (double)step->every * repeats * each_run);
}

static void write_out_cycle(Workload *workload) {
    double passes = (double)workload->cycle_passes, segments = workload->period ? 1 : 0;
    for (size_t i = 0; i < workload->steps->len; i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (!step->steps) segments += step->mean_runs / (double)step->repeat;
    }
    if (workload_pass(workload)->random || passes == 0 || passes * segments > MOST_WRITTEN_SEGMENTS ||
        passes * workload->pass_visits > MOST_WRITTEN_VISITS ||
        passes * (workload->mean_pass + (double)workload->period) > 2 * (double)LONGEST_TIME)
        return;
    g_autoptr(Walker) walker = walker_new(workload, (Counter){CLOCK_WALL, 0});
    walker_rewind(walker, (Random){0});
    for (walker_next(walker); walker->passes < workload->cycle_passes; walker_next(walker)) {
        const Segment *segment = &walker->segment;
        // A pass that is all waiting stays apart from the wait before it, so that passes can be counted.
        if (workload_activity(workload, segment->activity)->ends_pass) {
            g_array_append_val(workload->timeline.ends, segment->end);
            g_array_append_val(workload->timeline.activities, segment->activity);
        } else if (segment->end > segment->begin || workload_is_instructions(workload)) {
            // An instruction that takes no time still counts its events.
            timeline_append(&workload->timeline, segment->activity, segment->end - segment->begin);
        }
    }
}

// The timeline holds so many passes.
static void add_mean_times(Workload *workload, const Timeline *timeline, double passes) {
    for (size_t i = 0; i < timeline->ends->len; i++)
        workload->mean_time[timeline_activity(timeline, i)] += (double)timeline_segment_length(timeline, i) / passes;
}

static void take_means_from_timeline(Workload *workload) {
    for (size_t i = 0; i < workload->activities->len; i++) workload->mean_time[i] = 0;
    add_mean_times(workload, &workload->timeline, (double)workload->cycle_passes);
    workload->mean_pass = (double)timeline_length(&workload->timeline) / (double)workload->cycle_passes;
}

static bool check_pass(double longest, double busy, GError **error) {
    if (!(longest <= (double)LONGEST_TIME))
        return fail_input(error, "one pass can take over 240h, the longest time; lower a time or a repeat");
    return busy > 0 || fail_input(error, "no step takes any time; give one a time above 0");
}

// A pass that is late waits for the next period that it can still meet.
static double mean_pass_of(Workload *workload, double busy, double period) {
    if (period > 0 && busy > period)
        g_ptr_array_add(
            workload->warnings,
            g_strdup_printf("a pass takes %s on average, more than its period of %s, so the loop skips periods",
                            time_text(round_to_time(busy)).text, time_text((Time)period).text));
    return period > 0 ? ceil(busy / period) * period : busy;
}

static bool survey_steps(Workload *workload, GError **error) {
    Step *pass = g_ptr_array_index(workload->steps, 0);
    workload->longest_pass = survey(workload, pass, 1);
    double busy = 0, period = (double)workload->period;
    for (size_t i = 0; i < workload->activities->len; i++) busy += workload->mean_time[i];
    if (!check_pass(workload->longest_pass, busy, error)) return false;
    workload->mean_pass = mean_pass_of(workload, busy, period);
    if (period > 0) workload->mean_time[workload->idle] = workload->mean_pass - busy;
    workload->pass_visits = mean_visits(pass, INFINITY);
    workload->pass_strides = mean_visits(pass, STRIDE_VISITS);
    workload->cycle_passes = count_cycle_passes(pass);
    write_out_cycle(workload);
    return true;
}

// The wall time of a mean visit, in which a parallel step counts once.
static double mean_visit_time(const Step *step) {
    double run_time = distribution_mean(&step->time);
    for (size_t i = 0; step->steps && i < step->steps->len; i++) run_time += mean_visit_time(step_in(step, i));
    return run_time * step->chance * (double)step->repeat / (double)step->every;
}

static void survey_traced_loop(Workload *workload, ThreadLoop *loop) {
    loop->longest_pass = loop->mean_pass;
    loop->pass_visits = loop->timeline.ends->len;
    add_mean_times(workload, &loop->timeline, 1);
}

static bool survey_loop(Workload *workload, ThreadLoop *loop, double passes, GError **error) {
    double busy = mean_visit_time(loop->pass);
    loop->longest_pass = survey(workload, loop->pass, passes);
    loop->pass_visits = mean_visits(loop->pass, INFINITY) + 1;
    if (loop->period) workload->mean_time[workload->idle] += passes * (loop->mean_pass - busy);
    return check_pass(loop->longest_pass, busy, error) ||
           (workload->loops->len > 1 && fail_within(error, "thread %s: ", loop->name));
}

static bool survey_threads(Workload *workload, GError **error) {
    for (size_t i = 0; i < workload->loops->len; i++) {
        ThreadLoop *loop = workload->loops->pdata[i];
        double period = (double)loop->period, busy = loop->pass ? mean_visit_time(loop->pass) : period;
        loop->mean_pass = mean_pass_of(workload, busy, period);
        workload->mean_pass = fmax(workload->mean_pass, loop->mean_pass);
    }
    for (size_t i = 0; i < workload->loops->len; i++) {
        ThreadLoop *loop = workload->loops->pdata[i];
        double passes = loop->count * workload->mean_pass / loop->mean_pass;
        if (!loop->pass) survey_traced_loop(workload, loop);
        if (loop->pass && !survey_loop(workload, loop, passes, error)) return false;
        workload->longest_pass = fmax(workload->longest_pass, loop->longest_pass);
        workload->pass_strides = workload->pass_visits += passes * loop->pass_visits;
    }
    for (size_t i = 0; i < workload->activities->len; i++)
        if (!workload_activity(workload, i)->blocked)
            workload->mean_busy_threads += workload->mean_time[i] / workload->mean_pass;
    if (!workload_is_trace(workload)) workload->cycle_passes = count_cycle_passes(workload_pass(workload));
    return lay_out_threads(workload, error);
}

// Steps with no `threads:` round them are the main thread's loop.
static void add_main_loop(Workload *workload) {
    bool parallel = false;
    for (size_t i = 0; i < workload->steps->len; i++)
        parallel |= ((const Step *)workload->steps->pdata[i])->threads > 0;
    if (!parallel || workload_has_threads(workload)) return;
    ThreadLoop loop = {g_strdup("main"), 1, workload->steps->pdata[0], .period = workload->period};
    g_ptr_array_add(workload->loops, g_memdup2(&loop, sizeof loop));
}

static bool waits_for_period(const Workload *workload) {
    bool waits = workload->period > 0;
    for (size_t i = 0; i < workload->loops->len && !workload_is_trace(workload); i++)
        waits |= ((const ThreadLoop *)workload->loops->pdata[i])->period > 0;
    return waits;
}

bool workload_finish(Workload *workload, GError **error) {
    if (stacks_function_count(workload->stacks) > MOST_FUNCTIONS)
        return fail_input(error, "over the limit of %s functions", count_text(MOST_FUNCTIONS).text);
    add_main_loop(workload);
    if (workload_is_trace(workload) && !workload_has_timeline(workload) && !workload_has_threads(workload))
        return fail_input(error, "nothing in it takes any time");
    if (waits_for_period(workload)) {
        Stack idle = workload_idle_stack(workload);
        workload->idle = workload_add_activity(workload, (Activity){.stack = idle, .blocked = true, .ends_pass = true});
    }
    g_array_set_size(workload->calls, stacks_count(workload->stacks));
    workload->mean_time = g_new0(double, workload->activities->len);
    workload->cycle_passes = 1;
    if (workload_has_threads(workload)) return survey_threads(workload, error);
    if (!workload_is_trace(workload) && !survey_steps(workload, error)) return false;
    if (workload_has_timeline(workload)) take_means_from_timeline(workload);
    return true;
}
