#include "experiments/advise/candidate.h"

#include "base/arithmetic.h"

#include <gsl/gsl_statistics_double.h>

// Squared errors are added up as whole numbers of this size, so that the order of the threads cannot show.
#define SQUARE_UNIT 0x1p-60

typedef struct {
    Wide errors_squared, hits, hits_squared;
} Sums;

typedef struct {
    const Goal *goal;
    double *errors, *truth_errors; // by trial
    Sums *sums;                    // by function
} Record;

static void record_trial(void *context, const Setup *setup G_GNUC_UNUSED, const TrialOutcome *outcome) {
    const Record *record = context;
    const Tally *tally = outcome->tally;
    double error = tally->samples ? 0 : 1, truth_error = isnan(outcome->true_shares[0]) ? 1 : 0;
#pragma omp critical(candidate)
    for (size_t i = 0; i < tally->labels->function_count; i++) {
        double share = record->goal->shares[i], own = fabs((tally->samples ? outcome->estimates[i] : 0) - share);
        error = MAX(own, error);
        truth_error = fmax(truth_error, fabs(outcome->true_shares[i] - share));
        record->sums[i].errors_squared += (uint64_t)(int64_t)(square(own) / SQUARE_UNIT);
        record->sums[i].hits += tally->hits[i];
        record->sums[i].hits_squared += (Wide)tally->hits[i] * tally->hits[i];
    }
    record->errors[outcome->number] = error;
    record->truth_errors[outcome->number] = truth_error;
}

static double success_of(const Goal *goal, const Result *result, const double *errors) {
    double misses = 0;
    for (size_t trial = 0; trial < result->trials && goal->precision > 0; trial++)
        misses += errors[trial] > goal->precision * (1 + 1e-9);
    double failure = misses / (double)result->trials;
    for (size_t i = 0; i < result->function_count && goal->detect > 0; i++)
        if (goal->shares[i] >= goal->detect * (1 - 1e-6)) failure = fmax(failure, result->functions[i].missed.value);
    return 1 - failure;
}

// The planted loop is made of the timer's ticks, so it is sampled by the wall clock for as many.
static bool try_planted(const IndexedTimeline *timeline, Setup setup, const Goal *goal, Effort effort,
                        Progress progress, double *success, GError **error) {
    setup.duration = MAX(llround((double)setup.duration * timeline->mean_ticks / timeline->workload->mean_pass), 1);
    setup.sampler.clock = CLOCK_WALL;
    setup.sampler.event = NULL;
    const IndexedTimeline *planted = study_timeline(goal->planted, &setup.sampler, error);
    if (!planted) return false;
    Goal seen = {0, planted->long_run_shares[0], goal->confidence, planted->long_run_shares, NULL};
    g_auto(Candidate) tried = {0};
    if (!try_candidate(goal->planted, &setup, &seen, effort, progress, &tried, error)) return false;
    *success = fmin(*success, tried.success);
    return true;
}

bool try_candidate(const Study *study, const Setup *setup, const Goal *goal, Effort effort, Progress progress,
                   Candidate *tried, GError **error) {
    candidate_clear(tried);
    Study own = study_aside(study, 0);
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    if (!timeline || !affordable_trials(&own, setup, 1, effort.most, effort.work, error)) return false;
    size_t trials = own.trials = MAX(own.trials, effort.fewest), functions = timeline->labels->function_count;
    g_autofree double *errors = g_new(double, trials), *truth_errors = g_new(double, trials);
    g_autofree Sums *sums = g_new0(Sums, functions);
    own.listener = (TrialListener){record_trial, &(Record){goal, errors, truth_errors, sums}, true};
    if (!(tried->result = simulate(&own, setup, progress, error))) return false;

    size_t rank = MIN((size_t)(goal->confidence * (double)trials), trials - 1);
    tried->success = success_of(goal, tried->result, errors);
    tried->error = gsl_stats_select(errors, 1, trials, rank);
    tried->truth_error = gsl_stats_select(truth_errors, 1, trials, rank);
    tried->mse = g_new(double, functions);
    tried->count_mse = g_new(double, functions);
    for (size_t i = 0; i < functions; i++) {
        long double fair = goal->shares[i] * tried->result->samples;
        tried->mse[i] = (double)sums[i].errors_squared * SQUARE_UNIT / (double)trials;
        tried->count_mse[i] =
            (double)(((long double)sums[i].hits_squared - 2 * fair * sums[i].hits) / trials + fair * fair);
    }
    return !goal->planted || try_planted(timeline, *setup, goal, effort, progress, &tried->success, error);
}

void candidate_clear(Candidate *tried) {
    g_free(tried->result);
    g_free(tried->mse);
    g_free(tried->count_mse);
    *tried = (Candidate){0};
}
