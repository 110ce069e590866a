// A permutation test (Fisher 1935; Monte Carlo p-values as in Phipson and Smyth 2010). If the model is right, the n
// measured runs are as likely as any other n of the pooled runs. For each function, with S the sum of squared errors,
//
//     p = 2 F (1 + min(draws with S >= measured S, draws with S <= measured S)) / (1 + draws)
//
// where F, the number of functions, is Bonferroni's correction. It assumes no shape: under lockstep an error is one of
// two values, and nothing like normal.
#include "experiments/validate/verdict.h"

#include "base/arithmetic.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

// The least p that they can give is then a quarter of the false-alarm rate.
enum { DRAWS_PER_FUNCTION = 4000 };

// RMSEs this close, in proportion or as shares, count as equal. A lock has a few exact outcomes in the model, and a
// real run's truth misses them by a hair, which would put it beyond every draw.
#define TIED_RATIO 0.01
#define TIED_SHARE 0.0005

// Close to the prediction in proportion, or within half a point where both are under one.
static bool rmse_is_close(double measured, double predicted) {
    double gap = fabs(measured - predicted);
    return gap <= CLOSE_RMSE * predicted || (gap <= 0.005 && fmax(measured, predicted) < 0.01);
}

static RunErrors sum_squares(const RunErrors *runs, size_t count) {
    RunErrors sum = {0};
    for (size_t run = 0; run < count; run++)
        for (size_t function = 0; function < MOST_JUDGED; function++)
            sum.of[function] += square(runs[run].of[function]);
    return sum;
}

static void shuffle_to_front(RunErrors *pool, size_t size, size_t count, Random *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = i + random_below(random, size - i);
        RunErrors picked = pool[other];
        pool[other] = pool[i];
        pool[i] = picked;
    }
}

static void find_p_values(Runs measured, Runs predicted, size_t functions, Random *random, double *p_values) {
    g_autoptr(GArray) pool = g_array_new(false, false, sizeof(RunErrors));
    g_array_append_vals(g_array_append_vals(pool, measured.runs, measured.count), predicted.runs, predicted.count);
    RunErrors seen = sum_squares(measured.runs, measured.count), *runs = &g_array_index(pool, RunErrors, 0);
    size_t draws = DRAWS_PER_FUNCTION * functions, above[MOST_JUDGED] = {0}, below[MOST_JUDGED] = {0};
    for (size_t draw = 0; draw < draws; draw++) {
        shuffle_to_front(runs, pool->len, measured.count, random);
        RunErrors drawn = sum_squares(runs, measured.count);
        for (size_t function = 0; function < functions; function++) {
            double own = sqrt(seen.of[function] / (double)measured.count), tie = fmax(TIED_RATIO * own, TIED_SHARE);
            double gap = sqrt(drawn.of[function] / (double)measured.count) - own;
            above[function] += gap >= -tie;
            below[function] += gap <= tie;
        }
    }
    for (size_t function = 0; function < functions; function++)
        p_values[function] =
            fmin(1, (double)(2 * functions * (1 + MIN(above[function], below[function]))) / (double)(1 + draws));
}

Discrepancy compare_runs(Runs measured, Runs predicted, size_t functions, Random *random) {
    double p_values[MOST_JUDGED];
    find_p_values(measured, predicted, functions, random, p_values);
    RunErrors seen = sum_squares(measured.runs, measured.count),
              expected = sum_squares(predicted.runs, predicted.count);
    Discrepancy worst = {.p_value = INFINITY};
    for (size_t function = 0; function < functions; function++) {
        Discrepancy here = {function, sqrt(seen.of[function] / (double)measured.count),
                            sqrt(expected.of[function] / (double)predicted.count), p_values[function], false};
        here.differs = here.p_value <= FALSE_ALARM_RATE && !rmse_is_close(here.rmse, here.rmse_predicted);
        if (here.differs != worst.differs ? here.differs : here.p_value < worst.p_value) worst = here;
    }
    return worst;
}

bool accounted_differs(const double *by_run, size_t runs, double predicted) {
    if (runs < 2) return false;
    double gap = fabs(gsl_stats_mean(by_run, 1, runs) - predicted),
           error = gsl_stats_sd(by_run, 1, runs) / sqrt((double)runs);
    return gap > fmax(CLOSE_ACCOUNTED * predicted, 0.01) &&
           gap > error * gsl_cdf_tdist_Qinv(FALSE_ALARM_RATE / 2, (double)runs - 1);
}

// Few runs can refute a model, but cannot bear one out.
Verdict reach_verdict(Conditions conditions, Discrepancy difference) {
    if (conditions.throttles > 0) return VERDICT_THROTTLED;
    if (conditions.lost > 0) return VERDICT_SAMPLES_LOST;
    if (conditions.absent > MOST_ABSENT) return VERDICT_BUSY;
    if (difference.differs) return VERDICT_DISAGREES;
    if (conditions.miscounted) return VERDICT_MISCOUNTED;
    if (conditions.empty_as_told) return conditions.runs >= FEWEST_RUNS ? VERDICT_AGREES : VERDICT_FEW_RUNS;
    if (conditions.runs_with_samples >= FEWEST_RUNS) return VERDICT_AGREES;
    return conditions.runs_with_samples < conditions.runs ? VERDICT_EMPTY_RUNS : VERDICT_FEW_RUNS;
}
