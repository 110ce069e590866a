#include "base/arithmetic.h"
#include "experiments/simulate/simulate.h"
#include "sim/theory/lattice.h"
#include "tests/unit/workloads.h"

static void euclid_agrees_with_summing_every_lag(void **state G_GNUC_UNUSED) {
    for (uint64_t seed = 1; seed < 60; seed++) {
        if (seed % 5 == 0) continue; // those have too many pairs of edges to be quick
        g_autoptr(Workload) workload = made_up_workload(seed, seed % 2 ? 1000 : 1);
        g_autoptr(IndexedTimeline) timeline = indexed_timeline_new(workload, (Metric){0}, false, NULL);
        g_autoptr(Waves) waves = waves_new(timeline);
        if (waves->edge_count > 200) continue;
        Lattice *lattice = lattice_new(waves);
        Random random = {seed};
        Time gap = seed % 4 ? 1 + (Time)random_below(&random, 3 * waves->cycle) : waves->cycle / 2;
        uint64_t samples = random_below(&random, 700);
        g_autofree double *by_pairs = g_new(double, 2 * waves->count), *by_lags = g_new(double, 2 * waves->count);
        assert_true(lattice_variances(lattice, gap, samples, LATTICE_BY_PAIRS, by_pairs));
        assert_true(lattice_variances(lattice, gap, samples, LATTICE_BY_LAGS, by_lags));
        for (size_t i = 0; i < 2 * waves->count; i++) assert_near(by_pairs[i], by_lags[i], 1e-12);
        lattice_free(lattice);
    }
}

// Periods from far under the cycle to far over it, and windows that hold no whole number of either.
static Setup made_up_setup(uint64_t seed, Time cycle) {
    Random random = {~seed};
    Sampler sampler = {.type = SAMPLER_TYPES[seed % SAMPLER_CHOICES.count],
                       .period = (Time)((double)cycle * 3 / pow(1000, random_uniform(&random))),
                       .clock = seed % 4 == 3};
    sampler.jitter = sampler.type->most_jitter / pow(100, random_uniform(&random));
    if (sampler.type->timer == TIMER_SLEEPS)
        sampler.wakeup = distribution_of(DISTRIBUTION_UNIFORM, 0, sampler.period / 20);
    if (seed % 4 == 2) sampler.skid = constant_time(sampler.period / 3);
    double slots = 200 * pow(10, random_uniform(&random));
    return (Setup){
        .sampler = sampler, .duration = (Time)(slots * (double)sampler.period), .phase = RANDOM_PHASE, .seed = seed};
}

static void theory_agrees_with_simulation(void **state G_GNUC_UNUSED) {
    size_t compared = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        g_autoptr(Workload) workload = made_up_workload(7 * seed + seed / 5, 1000);
        Setup setup = made_up_setup(seed, timeline_length(&workload->timeline));
        Study study = study_new(workload, seed % 3 == 1);
        study.trials = 4000;
        g_autofree Result *result = simulate(&study, &setup, (Progress){0}, NULL);
        require(result);
        for (size_t i = 0; i < result->function_count && !result->no_theory; i++) {
            const FunctionResult *function = &result->functions[i];
            // A standard error needs a fair number of hits to mean anything.
            if (fmin(function->true_share, 1 - function->true_share) * result->samples < 1) continue;
            assert_near(function->rmse_theory, function->rmse.value,
                        0.03 * function->rmse.value + 4 * function->rmse.error + 1e-9);
            compared++;
        }
        study_clear(&study);
    }
    assert_true(compared > 500);
}

static void theory_can_be_left_until_it_is_needed(void **state G_GNUC_UNUSED) {
    g_autoptr(Workload) workload = made_up_workload(7, 1000);
    Setup setup = made_up_setup(1, timeline_length(&workload->timeline));
    g_auto(Study) study = study_new(workload, false);
    study.trials = 50;
    g_autofree Result *whole = simulate(&study, &setup, (Progress){0}, NULL);
    study.skips_theory = true;
    g_autofree Result *later = simulate(&study, &setup, (Progress){0}, NULL);
    require(whole && later);
    assert_true(!whole->no_theory && later->no_theory && isnan(later->functions[0].rmse_theory));
    add_theory(&study, later);
    assert_null(later->no_theory);
    for (size_t i = 0; i < whole->function_count; i++) {
        assert_near(later->functions[i].rmse_theory, whole->functions[i].rmse_theory, 0);
        assert_near(later->functions[i].rmse.value, whole->functions[i].rmse.value, 0);
    }
}

// Far from zero, sin(pi x) would lose the fraction of x in rounding.
static void sinc_keeps_its_precision_over_many_turns(void **state G_GNUC_UNUSED) {
    assert_near(sinc(0x1p50 + 0.25) * M_PI * (0x1p50 + 0.25), M_SQRT1_2, 1e-12);
    assert_near(sinc(-1.5), -1 / (1.5 * M_PI), 1e-15);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(euclid_agrees_with_summing_every_lag),
                                       cmocka_unit_test(theory_agrees_with_simulation),
                                       cmocka_unit_test(theory_can_be_left_until_it_is_needed),
                                       cmocka_unit_test(sinc_keeps_its_precision_over_many_turns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
