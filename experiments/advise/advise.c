// The answer for one workload: works out what the goal means on it, searches, and tries the answer's worst resonance.
#include "experiments/advise/advise.h"

#include "workloads/loop_of_shares.h"
#include "workloads/loops.h"

static const Effort SHARES_EFFORT = {3e8, 1, 200};

// The steps that a run crosses, where it is to measure shares.
#define STEPS_IN_LONG_RUN 1e5
// A function of the workload's own that is at most this much larger will do for the one to be detected.
#define NEAR_ENOUGH 1.1

// The function to be detected may be anywhere in the workload's main loop. NULL where there is no need, or no loop.
static Workload *plant_function(const IndexedTimeline *timeline, double share) {
    Loop loops[MOST_LOOPS];
    for (size_t i = 0; i < timeline->labels->function_count; i++)
        if (timeline->long_run_shares[i] >= share && timeline->long_run_shares[i] < NEAR_ENOUGH * share) return NULL;
    if (share == 0 || timeline_loops(timeline, timeline->counter, loops) == 0) return NULL;
    double of_ticks = fmax(share * timeline->counted_ticks / timeline->mean_ticks, 1 / (double)loops[0].length);
    return loop_of_shares((double[]){of_ticks, 1 - of_ticks}, 2, (double)loops[0].length, NULL);
}

// The wait for a period has no exact mean where random passes can be late, nor has threads' wait for each other, so
// those shares are measured.
static bool find_shares(const Study *study, const IndexedTimeline *timeline, Setup setup, const Goal *goal,
                        Progress progress, double *shares, GError **error) {
    const Workload *workload = study->workload;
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
    g_auto(Candidate) long_runs = {0};
    if (!try_candidate(study, &setup, goal, SHARES_EFFORT, progress, &long_runs, error)) return false;
    for (size_t i = 0; i < functions; i++) shares[i] = long_runs.result->functions[i].true_share;
    return true;
}

static bool try_worst_resonance(const Study *study, const IndexedTimeline *timeline, const Goal *goal,
                                Progress progress, Advice *advice, GError **error) {
    advice->resonance = resonance_within(timeline, &advice->setup, advice->setup.drift, &advice->resonant_speed);
    if (!advice->resonance.order) return true;
    Setup locked = setup_at_speed(&advice->setup, advice->resonant_speed);
    locked.drift = 0;
    g_auto(Candidate) tried = {0};
    if (!try_candidate(study, &locked, goal, SEARCH_EFFORT, progress, &tried, error)) return false;
    for (size_t i = 0; i < tried.result->function_count; i++)
        advice->resonant_rmse = fmax(advice->resonant_rmse, sqrt(tried.mse[i]));
    return true;
}

bool advise(const Study *study, const Request *request, Progress progress, Advice *advice, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &request->base.sampler, error);
    if (!timeline) return false;
    size_t functions = timeline->labels->function_count;
    g_autoptr(Workload) with_small = plant_function(timeline, request->goal.detect);
    g_auto(Study) planted = study_new(with_small, false);
    planted.threads = study->threads;
    Goal goal = request->goal;
    goal.planted = with_small ? &planted : NULL;
    goal.shares = advice->shares = g_new0(double, functions);
    Progress at_start = {progress.report, 0, 0}, at_end = {progress.report, 1, 1};
    if (!find_shares(study, timeline, request->base, &goal, at_start, advice->shares, error)) return false;
    advice->independent_samples = independent_samples(&goal, functions);
    return check_sample_count(advice->independent_samples, error) &&
           advice_search(study, timeline, request, &goal, progress, advice, error) &&
           try_worst_resonance(study, timeline, &goal, at_end, advice, error);
}
