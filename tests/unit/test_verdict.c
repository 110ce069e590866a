// The verdict's false alarms and its power, with simulated runs standing in for measured ones.
#include "experiments/simulate/simulate.h"
#include "experiments/validate/verdict.h"
#include "tests/unit/check.h"
#include "workloads/load.h"

#define LOOP "hot=200us,rest=800us"

enum { RUNS = 30, PREDICTED = 300 };

static void add_run(void *runs, G_GNUC_UNUSED const Setup *setup, const TrialOutcome *outcome) {
    RunErrors errors = {0};
    for (size_t i = 0; i < outcome->tally->labels->function_count; i++)
        errors.of[i] = outcome->estimates[i] - outcome->true_shares[i];
    g_array_append_val(runs, errors);
}

static Setup sampled(const SamplerType *type, Time duration) {
    return (Setup){
        .sampler = {type, .period = MILLISECOND, .jitter = 0.05}, .duration = duration, .phase = RANDOM_PHASE};
}

static GArray *simulate_errors(const char *steps, Setup setup, uint64_t seed, size_t count) {
    g_autoptr(Workload) workload = workload_load(&(WorkloadRequest){.source = steps}, NULL);
    require(workload);
    GArray *runs = g_array_new(false, false, sizeof(RunErrors));
    Study study = study_new(workload, false);
    study.trials = count;
    study.listener = (TrialListener){add_run, runs, .any_order = false};
    setup.seed = seed;
    g_free(simulate(&study, &setup, (Progress){0}, NULL));
    study_clear(&study);
    require(runs->len == count);
    return runs;
}

typedef struct {
    double disagrees;
    double doubtful; // p is 0.1 or less
} Rates;

static Rates rates(const char *steps, size_t functions, Setup truth, Setup model, size_t repeats) {
    g_autoptr(GArray) measured = simulate_errors(steps, truth, 1, repeats * RUNS);
    g_autoptr(GArray) predicted = simulate_errors(steps, model, 2, repeats * PREDICTED);
    Random random = {3};
    size_t disagrees = 0, doubtful = 0;
    for (size_t i = 0; i < repeats; i++) {
        Discrepancy difference =
            compare_runs((Runs){&g_array_index(measured, RunErrors, i * RUNS), RUNS},
                         (Runs){&g_array_index(predicted, RunErrors, i * PREDICTED), PREDICTED}, functions, &random);
        Verdict verdict = reach_verdict((Conditions){.runs = RUNS, .runs_with_samples = RUNS}, difference);
        assert_true(verdict == VERDICT_AGREES || verdict == VERDICT_DISAGREES);
        disagrees += verdict == VERDICT_DISAGREES;
        doubtful += difference.p_value <= 0.1;
    }
    return (Rates){(double)disagrees / (double)repeats, (double)doubtful / (double)repeats};
}

static double margin(double rate, double repeats) {
    return 3 * sqrt(rate * (1 - rate) / repeats);
}

static void a_right_model_is_seldom_refuted(void **state G_GNUC_UNUSED) {
    const size_t repeats = 600;
    Setup fixed = sampled(&FIXED_SAMPLER, 20 * MILLISECOND), jitter = sampled(&JITTER_SAMPLER, 100 * MILLISECOND);
    Rates under_lock = rates(LOOP, 1, fixed, fixed, repeats), wandering = rates(LOOP, 1, jitter, jitter, repeats);
    // One run in 300 is wholly wrong, and the rest nearly right.
    Rates rare = rates("hot=3us,rest=997us", 1, fixed, fixed, repeats);
    assert_true((under_lock.disagrees + wandering.disagrees + rare.disagrees) / 3 <=
                FALSE_ALARM_RATE + margin(FALSE_ALARM_RATE, 3.0 * repeats));
    // Without ties, p is uniform.
    assert_near(wandering.doubtful, 0.1, margin(0.1, repeats));
}

static void more_functions_raise_no_more_alarms(void **state G_GNUC_UNUSED) {
    const size_t repeats = 150;
    Setup poisson = sampled(&POISSON_SAMPLER, 100 * MILLISECOND);
    Rates found = rates("a=1ms,b=2ms,c=3ms,d=4ms,e=5ms", 5, poisson, poisson, repeats);
    assert_true(found.doubtful <= 0.1 + margin(0.1, repeats));
}

static void independence_is_refuted_by_lockstep_and_by_jitter(void **state G_GNUC_UNUSED) {
    Setup poisson = sampled(&POISSON_SAMPLER, SECOND / 2), fixed = sampled(&FIXED_SAMPLER, SECOND / 2);
    assert_near(rates(LOOP, 2, fixed, poisson, 20).disagrees, 1, 0);
    assert_near(rates(LOOP, 2, poisson, fixed, 20).disagrees, 1, 0);
    assert_near(rates(LOOP, 2, sampled(&JITTER_SAMPLER, SECOND / 2), poisson, 20).disagrees, 1, 0);
}

// For normal errors the ratio of mean squares is 4 F(30, 300), which passes the test's limit 98% of the time.
static void twice_the_predicted_error_is_caught(void **state G_GNUC_UNUSED) {
    const size_t repeats = 200;
    Rates found = rates(LOOP, 1, sampled(&POISSON_SAMPLER, 100 * MILLISECOND),
                        sampled(&POISSON_SAMPLER, 400 * MILLISECOND), repeats);
    assert_true(found.disagrees >= 0.98 - margin(0.98, repeats));
}

static void a_gap_too_small_to_matter_is_no_disagreement(void **state G_GNUC_UNUSED) {
    static const struct {
        double measured, predicted;
        bool differs;
    } CASES[] = {{0.124, 0.1, false},   {0.126, 0.1, true},   {0.076, 0.1, false}, {0.074, 0.1, true},
                 {0.005, 0.001, false}, {0.007, 0.001, true}, {0.011, 0.007, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        RunErrors measured[RUNS], predicted[RUNS];
        for (size_t run = 0; run < RUNS; run++) {
            measured[run] = (RunErrors){{0.3, CASES[i].measured}};
            predicted[run] = (RunErrors){{0.3, CASES[i].predicted}};
        }
        Discrepancy difference = compare_runs((Runs){measured, RUNS}, (Runs){predicted, RUNS}, 2, &(Random){1});
        assert_int_equal(difference.function, 1);
        assert_true(difference.p_value <= FALSE_ALARM_RATE);
        assert_int_equal(difference.differs, CASES[i].differs);
    }
}

// Under a lock most runs never see a small function, and on a real CPU its true share is a little off the plan.
static void a_locks_usual_outcome_refutes_nothing(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *steps;
        double error;
        size_t runs;
    } CASES[] = {{LOOP, -0.1995, 1}, {LOOP, 0.802, 1}, {"hot=3us,rest=997us", -0.0028, RUNS}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GArray) predicted =
            simulate_errors(CASES[i].steps, sampled(&FIXED_SAMPLER, 20 * MILLISECOND), 2, 4000);
        RunErrors measured[RUNS];
        for (size_t run = 0; run < RUNS; run++) measured[run] = (RunErrors){{CASES[i].error}};
        Runs all = {&g_array_index(predicted, RunErrors, 0), predicted->len};
        assert_true(compare_runs((Runs){measured, CASES[i].runs}, all, 1, &(Random){1}).p_value > 0.3);
    }
}

static void poor_conditions_are_no_evidence(void **state G_GNUC_UNUSED) {
    Discrepancy same = {.differs = false}, apart = {.differs = true};
    assert_int_equal(reach_verdict((Conditions){30, 30, 0, 0, .throttles = 1}, apart), VERDICT_THROTTLED);
    assert_int_equal(reach_verdict((Conditions){30, 30, 0, 1, .throttles = 0}, same), VERDICT_SAMPLES_LOST);
    assert_int_equal(reach_verdict((Conditions){30, 30, 0.5, 0, .throttles = 0}, apart), VERDICT_BUSY);
    assert_int_equal(reach_verdict((Conditions){30, 10, 0, 0, .throttles = 0}, same), VERDICT_EMPTY_RUNS);
    assert_int_equal(reach_verdict((Conditions){5, 5, 0, 0, .throttles = 0}, same), VERDICT_FEW_RUNS);
    assert_int_equal(reach_verdict((Conditions){5, 5, 0, 0, .throttles = 0}, apart), VERDICT_DISAGREES);
}

static void the_time_accounted_for_can_disagree(void **state G_GNUC_UNUSED) {
    const double steady[] = {0.49, 0.5, 0.51, 0.5, 0.5}, noisy[] = {0.1, 0.9, 0.5, 0.2, 0.8};
    assert_true(accounted_differs(steady, 5, 0.6));
    assert_false(accounted_differs(steady, 5, 0.55) || accounted_differs(noisy, 5, 0.6));
    Discrepancy same = {.differs = false};
    assert_true(verdict_disagrees(reach_verdict((Conditions){30, 30, .miscounted = true}, same)));
    assert_int_equal(reach_verdict((Conditions){30, 0, .empty_as_told = true}, same), VERDICT_AGREES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_model_is_seldom_refuted),
        cmocka_unit_test(more_functions_raise_no_more_alarms),
        cmocka_unit_test(independence_is_refuted_by_lockstep_and_by_jitter),
        cmocka_unit_test(twice_the_predicted_error_is_caught),
        cmocka_unit_test(a_gap_too_small_to_matter_is_no_disagreement),
        cmocka_unit_test(a_locks_usual_outcome_refutes_nothing),
        cmocka_unit_test(poor_conditions_are_no_evidence),
        cmocka_unit_test(the_time_accounted_for_can_disagree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
