// How often compare cries wolf, and how often it finds the change that it says it could. SIMPROF_RUNS sets the trials.
#include "tests/unit/check.h"

#include "estimators/binomial.h"
#include "estimators/count_ratio.h"
#include "estimators/family.h"

#include <gsl/gsl_randist.h>

enum { MOST = 300, MOST_RUNS = 21 };

static void a_ratio_of_counts_is_never_surer_than_the_exact_one(G_GNUC_UNUSED void **state) {
    static const double COUNTS[] = {0, 1, 2, 5, 30, 200, 5000}, LEVELS[] = {0.95, 0.9999};
    for (size_t i = 1; i < G_N_ELEMENTS(COUNTS); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(COUNTS) * 2; j++) {
            double count = COUNTS[i], other = COUNTS[j / 2];
            Confidence confidence = confidence_of(LEVELS[j % 2]);
            double share = 1 / (1 + exp(-lowest_log_count_ratio(count, other, confidence.z)));
            assert_true(share <= clopper_pearson_from_counts(count, count + other, confidence).low * (1 + 1e-6));
            assert_true(share >= clopper_pearson_from_counts(count - 1, count + other, confidence).low * (1 - 1e-6));
        }
    assert_near(exp(lowest_log_count_ratio(200, 100, 1.96)), 1.5551, 1e-4);
}

typedef struct {
    size_t functions;
    double skew;       // the k-th function has a weight of k^-skew
    double samples[2]; // in a run, on average
    size_t runs[2];
    double variation, common; // standard deviations of logarithms between runs: each function's own, and that of all
} Case;

static const Case CASES[] = {
    {2, 0, {10000, 10000}, {1, 1}, 0, 0},     {10, 1, {32, 320}, {1, 1}, 0, 0},
    {30, 0, {20000, 200000}, {1, 1}, 0, 0},   {300, 2, {100, 100000}, {1, 1}, 0, 0},
    {20, 1, {5000, 5000}, {3, 3}, 0, 0},      {20, 1, {20000, 20000}, {2, 2}, 0.2, 0},
    {20, 1, {20000, 20000}, {5, 5}, 0.2, 0},  {20, 1, {2000, 50000}, {2, 8}, 0.2, 0},
    {20, 1, {20000, 20000}, {6, 1}, 0.2, 0},  {3, 1, {1000, 100000}, {10, 3}, 0.1, 0},
    {20, 1, {50000, 50000}, {1, 20}, 0.2, 0}, {50, 1, {500, 500}, {4, 4}, 0.3, 0},
    {10, 0, {1000, 200000}, {12, 2}, 0.1, 0}, {10, 0, {100000, 2000}, {1, 10}, 0.05, 0},
    {3, 1, {20000, 20000}, {3, 3}, 0, 0.1},   {20, 1, {20000, 20000}, {2, 2}, 0.02, 0.1},
};

// A run of the unchanged program takes 1. The first function's time is multiplied by `growth`.
static void draw_run(gsl_rng *random, const Case *of, Measure measure, size_t run, double growth,
                     Reading readings[][MOST_RUNS], double *shares) {
    double rate = of->samples[run >= of->runs[0]], common = gsl_ran_lognormal(random, 0, of->common);
    double hits[MOST] = {0}, weights = 0, samples = 0;
    for (size_t f = 0; f < of->functions; f++) weights += pow((double)f + 1, -of->skew);
    for (size_t f = 0; f < of->functions; f++) {
        double time = pow((double)f + 1, -of->skew) / weights * common * gsl_ran_lognormal(random, 0, of->variation);
        samples += hits[f] = gsl_ran_poisson(random, rate * time * (f == 0 ? growth : 1));
    }
    double exposure = measure == MEASURE_TIME ? rate : samples;
    for (size_t f = 0; f < of->functions; f++) {
        readings[f][run] = (Reading){hits[f] / exposure, exposure, 0};
        shares[f] += hits[f] / samples / (double)(of->runs[0] + of->runs[1]);
    }
}

typedef struct {
    double any, first; // the shares of trials in which any function changed, and the first did
    double covered;    // in which the first one's interval held the growth
    double detectable; // the geometric mean of the first one's
} Rates;

static Rates measure_rates(const Case *of, Measure measure, double growth, int trials) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    Rates rates = {.detectable = 1};
    for (int trial = 0; trial < trials; trial++) {
        Reading readings[MOST][MOST_RUNS];
        double shares[MOST] = {0};
        for (size_t run = 0; run < of->runs[0] + of->runs[1]; run++)
            draw_run(random, of, measure, run, run < of->runs[0] ? 1 : growth, readings, shares);
        g_autoptr(Family) family = family_new(measure, of->runs, 0.05);
        for (size_t f = 0; f < of->functions; f++) family_add(family, readings[f], shares[f]);
        bool any = false;
        for (size_t f = 0; f < of->functions; f++) {
            Evidence evidence = family_evidence(family, readings[f], shares[f]);
            Change change = estimate_change(&evidence, 0);
            any |= change.changed;
            if (f > 0) continue;
            rates.first += (double)change.changed / trials;
            rates.covered += (double)(change.interval.low <= growth && growth <= change.interval.high) / trials;
            rates.detectable *= pow(fmin(detectable_ratio(&evidence, 0), 1000), 1.0 / trials);
        }
        rates.any += (double)any / trials;
    }
    gsl_rng_free(random);
    return rates;
}

static void false_alarms_are_rare_and_the_stated_change_is_found(G_GNUC_UNUSED void **state) {
    const char *asked = g_getenv("SIMPROF_RUNS");
    int trials = asked ? (int)g_ascii_strtoll(asked, NULL, 10) : 300, failures = 0;
    double slack = 3 * sqrt(0.05 * 0.95 / trials);
    for (const Case *of = CASES; of < CASES + G_N_ELEMENTS(CASES); of++)
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
            Rates same = measure_rates(of, measure, 1, trials);
            Rates grown = measure_rates(of, measure, same.detectable, trials);
            print_message("%s %3zu functions, %2zu x %6g against %2zu x %6g: false %4.1f%%, %.2f found %.0f%%, "
                          "covered %.0f%%\n",
                          measure == MEASURE_TIME ? "time " : "share", of->functions, of->runs[0], of->samples[0],
                          of->runs[1], of->samples[1], 100 * same.any, same.detectable, 100 * grown.first,
                          100 * grown.covered);
            failures += same.any > 0.05 + slack || grown.covered < 0.95 - slack ||
                        grown.first < 0.8 - 3 * sqrt(0.8 * 0.2 / trials);
        }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_ratio_of_counts_is_never_surer_than_the_exact_one),
                                       cmocka_unit_test(false_alarms_are_rare_and_the_stated_change_is_found)};
    return cmocka_run_group_tests_name("change", tests, NULL, NULL);
}
