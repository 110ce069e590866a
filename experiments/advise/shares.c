#include "experiments/advise/shares.h"

#include "estimators/sample_size.h"
#include "workloads/loop_of_shares.h"
#include "workloads/loops.h"

static const Effort SHARES_EFFORT = {3e7, 1, 200};

// The steps that a run crosses, where it is to measure shares.
#define STEPS_IN_LONG_RUN 1e5
// A function of the workload's own that is at most this much larger will do for the one to be detected.
#define NEAR_ENOUGH 1.1

// The wait for a period has no exact mean where random passes can be late, nor has threads' wait for each other, so
// those shares are measured.
bool find_shares(const Study *study, Setup setup, Progress progress, double *shares, GError **error) {
    const Workload *workload = study->workload;
    const IndexedTimeline *timeline = study_timeline(study, &setup.sampler, NULL);
    size_t functions = timeline->labels->function_count;
    for (size_t i = 0; i < functions; i++) shares[i] = timeline->long_run_shares[i];
    bool counts_wait = setup.sampler.clock == CLOCK_WALL && !setup.sampler.drop_idle;
    if (!workload_has_threads(workload) && (workload_has_timeline(workload) || !workload->period || !counts_wait))
        return true;
    double passes = fmax(STEPS_IN_LONG_RUN / workload->pass_strides, 1);
    setup.duration = (Time)fmin(workload->mean_pass * passes, (double)LONGEST_TIME / MAX(workload->threads->len, 1));
    const Sampler *own = &setup.sampler;
    setup.sampler = (Sampler){&FIXED_SAMPLER,      .period = setup.duration,    .clock = own->clock,
                              .event = own->event, .drop_idle = own->drop_idle, .scope = own->scope};
    setup.phase = RANDOM_PHASE;
    g_auto(Check) long_runs = {0};
    if (!check_setup(study, &setup, &(Goal){.shares = shares}, SHARES_EFFORT, (Progress){progress.report, 0, 0},
                     &long_runs, error))
        return false;
    for (size_t i = 0; i < functions; i++) shares[i] = long_runs.result->functions[i].true_share;
    return true;
}

size_t hardest_shares(const Goal *goal, double **shares) {
    size_t equal = goal->precision > 0 ? hardest_function_count(goal->confidence) : 1,
           count = equal + (goal->detect > 0);
    *shares = g_new(double, count);
    for (size_t i = 0; i < count; i++) (*shares)[i] = i < equal ? (1 - goal->detect) / (double)equal : goal->detect;
    return count;
}

Workload *plant_function(const IndexedTimeline *timeline, const Sampler *sampler, double share) {
    Loop loops[MOST_LOOPS];
    for (size_t i = 0; i < timeline->labels->function_count; i++)
        if (timeline->long_run_shares[i] >= share && timeline->long_run_shares[i] < NEAR_ENOUGH * share) return NULL;
    if (share == 0) return NULL;
    double length =
        timeline_loops(timeline, timeline->counter, loops) ? (double)loops[0].length : M_1_PI * (double)sampler->period;
    double of_ticks = fmax(share * timeline->counted_ticks / timeline->mean_ticks, 1 / length);
    return loop_of_shares((double[]){of_ticks, 1 - of_ticks}, 2, length, NULL);
}
