#include "workloads/loops.h"

#include "base/arithmetic.h"

#include <gsl/gsl_statistics_double.h>

// A loop that varies by more than this share of its length forgets its phase within a few turns.
#define MOST_VARIATION 0.1
// A trace has a rhythm where this share of its frames keep to it.
#define LEAST_ON_BEAT 0.7
enum { FEWEST_TURNS = 20 };

// The ticks of a run in which no occasional step runs.
typedef struct {
    double mean, variance;
    bool leaves_out; // an occasional step that has ticks
} Usual;

static void add_visit(Usual *sum, const Step *step, Usual run) {
    double runs = step->every == 1 && step->chance == 1 ? (double)step->repeat : 0;
    *sum = (Usual){sum->mean + runs * run.mean, sum->variance + runs * run.variance,
                   sum->leaves_out || run.leaves_out || (runs == 0 && run.mean > 0)};
}

static Usual usual_run(const Workload *workload, Counter counter, const Step *step) {
    if (!step->steps) {
        const Activity *activity = workload_activity(workload, step->activity);
        Time time = llround(distribution_mean(&step->time));
        double ticks = time ? (double)counter_ticks(counter, activity, time) : 0;
        return (Usual){ticks, ticks > 0 && counter.clock != CLOCK_EVENT ? square(distribution_sd(&step->time)) : 0,
                       false};
    }
    Usual sum = {0};
    for (size_t i = 0; i < step->steps->len; i++)
        add_visit(&sum, step_in(step, i), usual_run(workload, counter, step_in(step, i)));
    return sum;
}

static void add_loop(Usual usual, Loop *loops, size_t *count) {
    if (usual.mean < 1 || usual.mean > (double)LONGEST_TIME || usual.variance > square(MOST_VARIATION * usual.mean) ||
        *count == MOST_LOOPS)
        return;
    for (size_t i = 0; i < *count; i++)
        if (loops[i].length == (Time)usual.mean) return;
    loops[(*count)++] = (Loop){(Time)usual.mean, usual.variance > 0 || usual.leaves_out};
}

// A thread's CPU timer counts its own steps alone: a loop's thread leaves out the parallel ones, and a pool has no
// other.
static Usual usual_part(const Workload *workload, Counter counter, const Step *step, bool pooled) {
    if (step->threads) return pooled && !step->fresh ? usual_run(workload, counter, step) : (Usual){0};
    if (!step->steps) return pooled ? (Usual){0} : usual_run(workload, counter, step);
    Usual sum = {0};
    for (size_t i = 0; i < step->steps->len; i++)
        add_visit(&sum, step_in(step, i), usual_part(workload, counter, step_in(step, i), pooled));
    return sum;
}

static void add_thread_loops(const Workload *workload, Counter counter, Loop *loops, size_t *count) {
    for (size_t i = 0; i < workload->loops->len; i++) {
        const ThreadLoop *loop = workload->loops->pdata[i];
        if (counter.clock == CLOCK_WALL)
            add_loop(loop->period ? (Usual){(double)loop->period, 0, false} : usual_run(workload, counter, loop->pass),
                     loops, count);
        for (int pooled = 0; pooled <= 1 && counter.clock != CLOCK_WALL; pooled++)
            add_loop(usual_part(workload, counter, loop->pass, pooled), loops, count);
    }
}

size_t timeline_loops(const IndexedTimeline *timeline, Counter counter, Loop *loops) {
    const Workload *workload = timeline->workload;
    bool by_wall = counter.clock == CLOCK_WALL;
    size_t count = 0;
    if (workload_is_trace(workload)) {
        if (by_wall) add_loop((Usual){(double)timeline->rhythm, 0, true}, loops, &count);
        return count;
    }
    if (workload_has_threads(workload))
        add_thread_loops(workload, counter, loops, &count);
    else
        add_loop(workload->period && by_wall ? (Usual){(double)workload->period, 0, false}
                                             : usual_run(workload, counter, workload_pass(workload)),
                 loops, &count);
    if (workload_has_timeline(workload) && workload->cycle_passes > 1)
        add_loop((Usual){(double)guide_length(by_wall ? &timeline->times : &timeline->ticks), 0, false}, loops, &count);
    for (size_t i = 1; i < workload->steps->len; i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (!step->steps || step->threads || step->steps->len < 2 || step->repeat < FEWEST_TURNS) continue;
        Usual inner = usual_run(workload, counter, step);
        add_loop((Usual){inner.mean, inner.variance, true}, loops, &count);
    }
    return count;
}

// The times between wakings into the activity that the trace most often wakes into.
static GArray *gaps_between_wakings(const Workload *workload) {
    const uint32_t *activities = &g_array_index(workload->timeline.activities, uint32_t, 0);
    size_t count = workload->timeline.ends->len;
    g_autofree size_t *wakings = g_new0(size_t, workload->activities->len);
    uint32_t commonest = 0;
    for (size_t i = 1; i < count; i++)
        if (workload_activity(workload, activities[i - 1])->blocked && ++wakings[activities[i]] > wakings[commonest])
            commonest = activities[i];
    GArray *gaps = g_array_new(false, false, sizeof(double));
    Time last = -1;
    for (size_t i = 1; i < count; i++) {
        if (activities[i] != commonest || !workload_activity(workload, activities[i - 1])->blocked) continue;
        Time now = g_array_index(workload->timeline.ends, Time, i - 1);
        if (last >= 0) g_array_append_vals(gaps, &(double){(double)(now - last)}, 1);
        last = now;
    }
    return gaps;
}

Time trace_rhythm(const Workload *workload) {
    g_autoptr(GArray) gaps = gaps_between_wakings(workload);
    if (gaps->len < FEWEST_TURNS) return 0;
    double *all = &g_array_index(gaps, double, 0), median = gsl_stats_median(all, 1, gaps->len), sum = 0, regular = 0;
    // A late frame and the early one after it cancel, so the mean takes in both.
    for (size_t i = 0; i < gaps->len; i++)
        if (fabs(all[i] / median - 1) < 0.5) sum += all[i], regular++;
    double close = 0;
    for (size_t i = 0; i < gaps->len; i++) close += fabs(all[i] / median - 1) < 2 * MOST_VARIATION;
    return close >= LEAST_ON_BEAT * gaps->len ? llround(sum / regular) : 0;
}
