#include "experiments/advise/check.h"

#include "base/arithmetic.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

#define MOST_HITS 1e6 // that are kept, of all trials and functions
enum { FEW_TRIALS = 400, FEWEST_TRIALS = 5 };

typedef struct {
    double samples, error, truth_error;
    double least_share; // of the functions to be detected, in this trial
} Run;

typedef struct {
    const Goal *goal;
    size_t trials;
    Run *runs;
    double *hits;
} Record;

double goal_largest_variance(const Goal *goal, size_t functions) {
    double variance = 0;
    for (size_t i = 0; i < functions; i++) variance = fmax(variance, goal->shares[i] * (1 - goal->shares[i]));
    return variance;
}

static bool is_sought(const Goal *goal, size_t function) {
    return goal->detect > 0 && goal->shares[function] >= goal->detect * (1 - 1e-6);
}

static void record_trial(void *context, const Setup *setup G_GNUC_UNUSED, const TrialOutcome *outcome) {
    const Record *record = context;
    const Tally *tally = outcome->tally;
    Run run = {(double)tally->samples, tally->samples ? 0 : 1, isnan(outcome->true_shares[0]) ? 1 : 0, 1};
    for (size_t i = 0; i < tally->labels->function_count; i++) {
        double share = record->goal->shares[i];
        if (tally->samples) run.error = fmax(run.error, fabs(outcome->estimates[i] - share));
        run.truth_error = fmax(run.truth_error, fabs(outcome->true_shares[i] - share));
        if (is_sought(record->goal, i)) run.least_share = fmin(run.least_share, fmax(outcome->true_shares[i], 0));
        record->hits[i * record->trials + outcome->number] = (double)tally->hits[i];
    }
    record->runs[outcome->number] = run;
}

static double largest_mse(const Record *record, size_t functions) {
    double largest = 0;
    for (size_t i = 0; i < functions; i++) {
        const double *hits = record->hits + i * record->trials;
        double sum = 0;
        for (size_t trial = 0; trial < record->trials; trial++)
            sum += square(hits[trial] / MAX(record->runs[trial].samples, 1) - record->goal->shares[i]);
        largest = fmax(largest, sum / (double)record->trials);
    }
    return largest;
}

// A count of few failures says little, so the size of the errors must then agree. Where failures are too rare to count
// at all, the errors must be no larger than those of enough independent samples.
static void judge_precision(const Record *record, Check *check) {
    const Goal *goal = record->goal;
    double met = 0, trials = (double)record->trials;
    for (size_t trial = 0; trial < record->trials; trial++)
        met += record->runs[trial].error <= goal->precision * (1 + 1e-9);
    check->success = met / trials;
    if (check->success < goal->confidence) check->shortfall = fmax(square(check->error / goal->precision), 1.01);
    if (goal->precision >= 1) return;
    if (!check_is_blind(check, goal)) {
        double reach = gsl_cdf_ugaussian_Qinv((1 - goal->confidence) / 2) * check->rmse;
        if (trials < FEW_TRIALS) check->shortfall = fmax(check->shortfall, square(reach / goal->precision));
        return;
    }
    double excess =
        square(check->rmse) * goal->independent / goal_largest_variance(goal, check->result->function_count);
    if (excess > 1 + 3 * sqrt(2 / trials)) check->shortfall = fmax(check->shortfall, excess);
}

// Where misses are too rare to count, each run's own share gives its chance of one.
static void judge_detection(const Record *record, Check *check) {
    const Goal *goal = record->goal;
    const Result *result = check->result;
    bool is_poisson = sampler_cadence(&result->setup.sampler).draw == DRAW_EXPONENTIAL;
    double missed = 0, expected = 0;
    for (size_t i = 0; i < result->function_count; i++)
        if (is_sought(goal, i)) missed = fmax(missed, result->functions[i].missed.value);
    for (size_t trial = 0; trial < record->trials && check_is_blind(check, goal); trial++) {
        double share = record->runs[trial].least_share;
        if (share < 1)
            expected += exp(result->samples * (is_poisson ? -share : log1p(-share))) / (double)record->trials;
    }
    check->success = fmin(check->success, 1 - missed);
    missed = fmin(fmax(missed, expected), 0.99);
    if (missed > 1 - goal->confidence)
        check->shortfall = fmax(check->shortfall, log1p(-goal->confidence) / log(missed));
}

// The planted loop is made of the timer's ticks, so it is sampled by the wall clock for as many.
static bool check_planted(const IndexedTimeline *timeline, Setup setup, const Goal *goal, Effort effort,
                          Progress progress, Check *check, GError **error) {
    setup.duration = MAX(llround((double)setup.duration * timeline->mean_ticks / timeline->workload->mean_pass), 1);
    setup.sampler.clock = CLOCK_WALL;
    setup.sampler.event = NULL;
    const IndexedTimeline *planted = study_timeline(goal->planted, &setup.sampler, error);
    if (!planted) return false;
    Goal seen = {
        .detect = planted->long_run_shares[0], .confidence = goal->confidence, .shares = planted->long_run_shares};
    g_auto(Check) own = {0};
    if (!check_setup(goal->planted, &setup, &seen, effort, progress, &own, error)) return false;
    check->success = fmin(check->success, own.success);
    check->shortfall = fmax(check->shortfall, own.shortfall);
    return true;
}

static bool choose_trials(Study *study, const Setup *setup, Effort effort, size_t functions, GError **error) {
    double work;
    if (!setup_work(study, setup, &work, error)) return false;
    if (work > 10 * MOST_TRIAL_WORK)
        return fail_input(
            error,
            "advise checks by simulation, and a run of %s would take about %s each time; ask for a coarser "
            "goal or a shorter --duration, or give a simpler --workload",
            time_text(setup->duration).text, work_text(work).text);
    if (!affordable_trials(study, setup, 1, MIN(effort.most, (uint64_t)MOST_HITS / functions), effort.work, error))
        return false;
    double fewest = fmin((double)effort.fewest, fmax((double)effort.fewest * MOST_TRIAL_WORK / work, FEWEST_TRIALS));
    study->trials = MAX(study->trials, (uint64_t)fewest);
    return true;
}

bool check_setup(const Study *study, const Setup *setup, const Goal *goal, Effort effort, Progress progress,
                 Check *check, GError **error) {
    check_clear(check);
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    if (!timeline) return false;
    size_t functions = timeline->labels->function_count;
    Study own = study_aside(study, 0);
    if (!choose_trials(&own, setup, effort, functions, error)) return false;
    size_t trials = own.trials;
    g_autofree Run *runs = g_new(Run, trials);
    check->hits = g_malloc_n(trials * functions, sizeof *check->hits);
    Record record = {goal, trials, runs, check->hits};
    own.listener = (TrialListener){record_trial, &record, .any_order = true};
    if (!(check->result = simulate(&own, setup, progress, error))) return false;

    size_t rank = MIN((size_t)(goal->confidence * (double)trials), trials - 1), stride = sizeof(Run) / sizeof(double);
    check->success = 1;
    check->rmse = sqrt(largest_mse(&record, functions));
    // Selecting reorders these two fields, which are no longer needed beside the others.
    check->error = gsl_stats_select(&runs->error, stride, trials, rank);
    check->truth_error = gsl_stats_select(&runs->truth_error, stride, trials, rank);
    if (goal->precision > 0) judge_precision(&record, check);
    if (goal->detect > 0) judge_detection(&record, check);
    return !goal->planted || check_planted(timeline, *setup, goal, effort, progress, check, error);
}

void check_clear(Check *check) {
    g_free(check->result);
    g_free(check->hits);
    *check = (Check){0};
}
