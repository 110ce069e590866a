// What every sampler's record says of it, against the samples that it takes. test_kernels.c and test_theory.c also
// loop over the table.
#include "base/arithmetic.h"
#include "cli/options/sampler_options.h"
#include "experiments/simulate/simulate.h"
#include "sim/samplers/staggered.h"
#include "sim/schedule.h"
#include "tests/unit/check.h"
#include "workloads/load.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum { SPANS = 20000 };

static Sampler at_most_jitter(const SamplerType *type) {
    Sampler sampler = {type, MILLISECOND, .jitter = type->most_jitter};
    if (type->timer == TIMER_SLEEPS) sampler.wakeup = distribution_of(DISTRIBUTION_UNIFORM, 0, 10 * MICROSECOND);
    return sampler;
}

// A span of n gaps has a mean of n periods, and a variance of n wander^2 + 2 scatter^2.
static void assert_spans(const Sampler *sampler, int gaps) {
    Timing timing = sampler_timing(sampler);
    Schedule schedule;
    schedule_start(&schedule, sampler, lanes_chosen(), 1, 0);
    g_autofree double *spans = g_new(double, SPANS);
    for (size_t i = 0; i < SPANS; i++) {
        Time from = schedule.due;
        for (int gap = 0; gap < gaps; gap++) schedule_next(&schedule);
        spans[i] = (double)(schedule.due - from) / NANOSECOND / timing.period_ns;
    }
    double variance = gaps * square(timing.wander) + 2 * square(timing.scatter);
    assert_near(gsl_stats_mean(spans, 1, SPANS), gaps, 4 * sqrt(variance / SPANS));
    // Exponential gaps have the least steady variance: its relative standard error is sqrt(8 / SPANS).
    assert_near(gsl_stats_variance(spans, 1, SPANS), variance, 4 * variance * sqrt(8.0 / SPANS));
    assert_int_equal(timing.rule == TIMING_FIXED, variance == 0);
}

static void due_times_have_the_stated_timing(void **state G_GNUC_UNUSED) {
    for (size_t i = 0; i < SAMPLER_CHOICES.count; i++) {
        Sampler most = at_most_jitter(SAMPLER_TYPES[i]), steady = {most.type, MILLISECOND, .jitter = 0}, costly = most;
        if (sampler_cadence(&most).timers) continue; // the next test has those
        costly.pauses = true;
        costly.cost = distribution_of(DISTRIBUTION_EXPONENTIAL, 100 * MICROSECOND, 0);
        for (int gaps = 1; gaps <= 16; gaps *= 16) {
            assert_spans(&most, gaps);
            assert_spans(&steady, gaps);
            assert_spans(&costly, gaps);
        }
    }
}

static void staggered_rates_add_up_and_are_even_within_their_strata(void **state G_GNUC_UNUSED) {
    enum { QUARTERS = 4 };
    Random random = {1};
    for (size_t timers = 2; timers <= MOST_STAGGERED_TIMERS; timers++) {
        double seen[MOST_STAGGERED_TIMERS][QUARTERS] = {{0}};
        for (size_t draw = 0; draw < SPANS; draw++) {
            Time periods[MOST_STAGGERED_TIMERS];
            staggered_periods(SECOND, timers, &random, periods);
            double total = 0, k = (double)timers;
            for (size_t i = 0; i < timers; i++) {
                double rate = (double)SECOND / (double)periods[i], u = k * (2 * k * rate - 1.5) - (double)i;
                require(u >= 0 && u < 1);
                seen[i][(size_t)(QUARTERS * u)] += 1.0 / SPANS;
                total += rate;
            }
            assert_near(total, 1, 1e-12);
        }
        for (size_t i = 0; i < timers * QUARTERS; i++)
            assert_near(seen[i / QUARTERS][i % QUARTERS], 0.25, 4.5 * sqrt(0.25 * 0.75 / SPANS));
    }
}

static void one_that_cannot_lock_is_no_worse_than_independent_samples(void **state G_GNUC_UNUSED) {
    g_autoptr(Workload) workload = workload_load(&(WorkloadRequest){.source = "hot=200us,rest=800us"}, NULL);
    require(workload);
    g_auto(Study) study = study_new(workload, false);
    study.trials = 2000;
    for (size_t i = 0; i < SAMPLER_CHOICES.count; i++) {
        Setup setup = {at_most_jitter(SAMPLER_TYPES[i]), SECOND, .phase = RANDOM_PHASE, .seed = 1};
        if (!sampler_cannot_lock(&setup.sampler)) continue;
        g_autofree Result *result = simulate(&study, &setup, (Progress){0}, NULL);
        require(result);
        Figure rmse = result->functions[0].rmse;
        assert_true(rmse.value <= sqrt(0.2 * 0.8 / result->samples) + 4 * rmse.error);
    }
}

static void each_can_be_chosen_and_is_in_the_help(void **state G_GNUC_UNUSED) {
    const Option *option = SAMPLER_OPTIONS.options;
    while (option->choices != &SAMPLER_CHOICES) option++;
    for (size_t i = 0, chosen; i < SAMPLER_CHOICES.count; i++) {
        require(choose(&SAMPLER_CHOICES, "sampler", SAMPLER_TYPES[i]->name, &chosen, NULL));
        assert_int_equal(chosen, i);
        assert_non_null(strstr(option->help, SAMPLER_TYPES[i]->name));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(due_times_have_the_stated_timing),
        cmocka_unit_test(staggered_rates_add_up_and_are_even_within_their_strata),
        cmocka_unit_test(one_that_cannot_lock_is_no_worse_than_independent_samples),
        cmocka_unit_test(each_can_be_chosen_and_is_in_the_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
