#include "experiments/validate/validate.h"

#include "experiments/simulate/simulate.h"
#include "experiments/simulate/totals.h"

// Simulated runs for each measured one, at the least.
enum { FEWEST_PREDICTIONS = 8 };

static const char *const ASSUMPTION_NAMES[] = {"model", "poisson", "ideal"};
const Choices ASSUMPTION_CHOICES = CHOICES(ASSUMPTION_NAMES);

// Rounded, so that noise does not pick between a function and its complement.
static double room_for_error(const Result *result, size_t function) {
    double share = result->functions[function].true_share;
    return round(200 * sqrt(share * (1 - share)));
}

static int by_falling_room(const void *a, const void *b, void *result) {
    double first = room_for_error(result, *(const size_t *)a), second = room_for_error(result, *(const size_t *)b);
    return (first < second) - (first > second);
}

// By true share alone, so that the choice owes nothing to the errors.
static void choose_judged(Validation *validation) {
    Result *result = validation->measured->result;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < result->function_count; i++)
        if (result->functions[i].true_share > 0) g_array_append_val(order, i);
    g_array_sort_with_data(order, by_falling_room, result);
    validation->judged_count = MIN(order->len, MOST_JUDGED);
    for (size_t i = 0; i < validation->judged_count; i++) validation->judged[i] = g_array_index(order, size_t, i);
}

static void add_errors(const Validation *validation, const double *true_shares, const double *estimates, GArray *runs) {
    RunErrors errors = {0};
    if (isnan(estimates[0] - true_shares[0])) return;
    for (size_t i = 0; i < validation->judged_count; i++)
        errors.of[i] = estimates[validation->judged[i]] - true_shares[validation->judged[i]];
    g_array_append_val(runs, errors);
}

typedef struct {
    Validation *validation;
    Totals *totals;
} Forecast;

static void add_prediction(void *context, G_GNUC_UNUSED const Setup *setup, const TrialOutcome *outcome) {
    const Forecast *forecast = context;
    totals_add(forecast->totals, outcome);
    if (outcome->tally->samples)
        add_errors(forecast->validation, outcome->true_shares, outcome->estimates,
                   forecast->validation->predicted_errors);
}

static bool predict_runs(const Study *study, Setup setup, const ValidationRequest *request, Validation *validation,
                         Progress progress, GError **error) {
    const Machine *given = setup.machine;
    if (request->assumption == ASSUME_POISSON) setup.sampler.type = &POISSON_SAMPLER;
    if (request->assumption == ASSUME_IDEAL) setup.sampler.cost = constant_time(0);
    Study each = *study;
    each.trials = 0;
    if (!(validation->predicted = predict(study, &setup, error)) ||
        !affordable_trials(&each, &setup, 1, 2 * DEFAULT_TRIALS, DEFAULT_WORK / 4, error))
        return false;
    g_autoptr(Totals) totals = totals_new(validation->predicted->function_count, study->method_count);
    // A played run has its own timer, goes on until the workload is through, and counts no absence toward its truth.
    setup.sampler.per_thread = setup.to_completion = setup.omits_absences = true;
    Forecast forecast = {validation, totals};
    each.trials = MAX((each.trials + study->trials - 1) / study->trials, FEWEST_PREDICTIONS);
    each.listener = (TrialListener){add_prediction, &forecast, .any_order = false};
    for (uint64_t run = 0; run < study->trials; run++) {
        Machine machine = request->assumption == ASSUME_IDEAL ? (Machine){0}
                          : request->own_disturbances         ? validation->measured->machines[run]
                                                              : *given;
        Setup own = setup;
        own.machine = &machine;
        own.seed += 1 + run; // the test needs draws other than the measured runs' own
        g_autofree Result *result =
            simulate(&each, &own, progress_part(progress, (double)run, (double)study->trials), error);
        if (!result) return false;
    }
    totals_conclude(totals, validation->predicted);
    return true;
}

static Runs runs_of(const GArray *errors) {
    return (Runs){(const RunErrors *)(const void *)errors->data, errors->len};
}

static void judge(Validation *validation, uint64_t seed) {
    const Measurement *measured = validation->measured;
    size_t functions = measured->result->function_count;
    for (size_t run = 0; run < measured->result->trials; run++)
        add_errors(validation, measured->true_shares + run * functions, measured->estimates + run * functions,
                   validation->errors);
    size_t runs = validation->predicted_errors->len ? validation->errors->len : 0;
    Random random = {seed};
    validation->difference = runs ? compare_runs(runs_of(validation->errors), runs_of(validation->predicted_errors),
                                                 validation->judged_count, &random)
                                  : (Discrepancy){0, NAN, NAN, NAN, false};
    Conditions conditions = {measured->result->trials, runs, measured->absent, measured->lost,
                             .throttles = measured->throttles};
    if (measured->result->has_threads) {
        conditions.miscounted =
            accounted_differs(measured->accounted, conditions.runs, validation->predicted->accounted);
        conditions.empty_as_told = measured->result->samples == 0 && validation->predicted->samples == 0;
    }
    validation->verdict = reach_verdict(conditions, validation->difference);
}

Validation *validate(const Study *study, const Setup *setup, const ValidationRequest *request, Progress progress,
                     GError **error) {
    g_autoptr(Validation) validation = g_new0(Validation, 1);
    validation->errors = g_array_new(false, false, sizeof(RunErrors));
    validation->predicted_errors = g_array_new(false, false, sizeof(RunErrors));
    Progress predicting = progress_part(progress, 49, 50),
             measuring = {progress.report, progress.from, predicting.from};
    if (!(validation->measured = measure(study, setup, request->event, measuring, error))) return NULL;
    choose_judged(validation);
    if (!predict_runs(study, *setup, request, validation, predicting, error)) return NULL;
    judge(validation, setup->seed);
    return g_steal_pointer(&validation);
}

void validation_free(Validation *validation) {
    if (!validation) return;
    measurement_free(validation->measured);
    g_free(validation->predicted);
    g_array_unref(validation->errors);
    g_array_unref(validation->predicted_errors);
    g_free(validation);
}
