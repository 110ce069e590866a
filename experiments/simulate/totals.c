#include "experiments/simulate/totals.h"

#include "base/arithmetic.h"

#include <string.h>

// Each of these is a row of one sum for each function. A method's rows follow, once for each method.
enum { TRUTH, ESTIMATE, ERROR, ERROR_2, ERROR_4, MISSED, METHOD_ROWS };
enum { COVERED, WIDTH, UNDECIDED, ROWS_PER_METHOD };
enum { EXTREME_ROWS = 4, PER_CACHE_LINE = 8 };

// For each function, the lowest estimate and how many trials gave it. The highest is kept negated.
typedef struct {
    double *values, *counts;
} Extremes;

struct Totals {
    size_t functions, methods, row_length;
    uint64_t trials, with_truth, with_estimate;
    double samples, lost, true_ticks;
    ThreadCounts thread_counts;
    double *sums;
    Extremes lowest, highest;
    double *example;
    Interval *example_intervals;
};

static size_t row_count(const Totals *totals) {
    return METHOD_ROWS + totals->methods * ROWS_PER_METHOD;
}

static double *row(const Totals *totals, size_t index) {
    return totals->sums + index * totals->row_length;
}

static double *method_row(const Totals *totals, size_t method, size_t index) {
    return row(totals, METHOD_ROWS + method * ROWS_PER_METHOD + index);
}

static void clear(Totals *totals) {
    totals->trials = totals->with_truth = totals->with_estimate = 0;
    totals->samples = totals->lost = totals->true_ticks = 0;
    totals->thread_counts = (ThreadCounts){0};
    memset(totals->sums, 0, row_count(totals) * totals->row_length * sizeof(double));
    for (size_t i = 0; i < totals->functions; i++) totals->lowest.values[i] = totals->highest.values[i] = INFINITY;
}

Totals *totals_new(size_t functions, size_t methods) {
    Totals *totals = g_new(Totals, 1);
    // Rows are an odd number of cache lines long. At a power of two, they would all compete for the same few places.
    *totals = (Totals){.functions = functions,
                       .methods = methods,
                       .row_length = ((functions + PER_CACHE_LINE - 1) / PER_CACHE_LINE | 1) * PER_CACHE_LINE,
                       .example = g_new0(double, functions),
                       .example_intervals = g_new0(Interval, functions * methods + 1)};
    size_t sums = row_count(totals);
    totals->sums =
        g_aligned_alloc0((sums + EXTREME_ROWS) * totals->row_length, sizeof(double), PER_CACHE_LINE * sizeof(double));
    totals->lowest = (Extremes){row(totals, sums), row(totals, sums + 1)};
    totals->highest = (Extremes){row(totals, sums + 2), row(totals, sums + 3)};
    clear(totals);
    return totals;
}

void totals_free(Totals *totals) {
    if (!totals) return;
    g_aligned_free(totals->sums);
    g_free(totals->example);
    g_free(totals->example_intervals);
    g_free(totals);
}

static inline void keep_lower(Extremes kept, size_t i, double value, double count) {
    double old = kept.values[i], old_count = kept.counts[i];
    kept.counts[i] = (old <= value ? old_count : 0.0) + (value <= old ? count : 0.0);
    kept.values[i] = value < old ? value : old;
}

WIDE_LOOPS static void add_row(double *sums, const double *values, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) sums[i] += values[i];
}

WIDE_LOOPS static void add_estimates(Totals *totals, const double *truths, const double *estimates) {
    double *sum = row(totals, ESTIMATE), *errors = row(totals, ERROR), *squares = row(totals, ERROR_2),
           *fourths = row(totals, ERROR_4), *missed = row(totals, MISSED);
    size_t functions = totals->functions;
    Extremes lowest = totals->lowest, highest = totals->highest;
#pragma omp simd
    for (size_t i = 0; i < functions; i++) {
        double error = estimates[i] - truths[i];
        sum[i] += estimates[i];
        errors[i] += error;
        squares[i] += square(error);
        fourths[i] += square(square(error));
        missed[i] += estimates[i] == 0 ? 1.0 : 0.0;
        keep_lower(lowest, i, estimates[i], 1);
        keep_lower(highest, i, -estimates[i], 1);
    }
}

WIDE_LOOPS static void add_intervals(Totals *totals, size_t method, const double *truths, const Interval *intervals) {
    double *covered = method_row(totals, method, COVERED), *width = method_row(totals, method, WIDTH),
           *undecided = method_row(totals, method, UNDECIDED);
    size_t functions = totals->functions;
#pragma omp simd
    for (size_t i = 0; i < functions; i++) {
        double low = intervals[i].low, high = intervals[i].high, truth = truths[i];
        covered[i] += low <= truth && truth <= high ? 1.0 : 0.0;
        width[i] += high - low;
        undecided[i] += high - low == 1 ? 1.0 : 0.0;
    }
}

static void add_thread_counts(ThreadCounts *sum, const ThreadCounts *more) {
    *sum = (ThreadCounts){sum->ended + more->ended, sum->merged + more->merged, sum->raced + more->raced,
                          sum->passed_over + more->passed_over, sum->gone + more->gone};
}

void totals_add(Totals *totals, const TrialOutcome *outcome) {
    size_t functions = totals->functions;
    totals->trials++;
    totals->samples += (double)outcome->tally->samples;
    totals->lost += (double)outcome->lost;
    totals->true_ticks += outcome->true_ticks;
    add_thread_counts(&totals->thread_counts, &outcome->thread_counts);
    if (isnan(outcome->true_shares[0])) return;
    totals->with_truth++;
    add_row(row(totals, TRUTH), outcome->true_shares, functions);
    if (outcome->tally->samples == 0) return;

    bool is_example = totals->with_estimate++ == 0;
    if (is_example) memcpy(totals->example, outcome->estimates, functions * sizeof(double));
    add_estimates(totals, outcome->true_shares, outcome->estimates);
    for (size_t method = 0; method < totals->methods; method++) {
        const Interval *intervals = outcome->intervals[method];
        if (is_example) memcpy(totals->example_intervals + method * functions, intervals, functions * sizeof(Interval));
        add_intervals(totals, method, outcome->true_shares, intervals);
    }
}

void totals_merge(Totals *totals, Totals *later) {
    size_t functions = totals->functions;
    if (totals->with_estimate == 0) {
        memcpy(totals->example, later->example, functions * sizeof(double));
        memcpy(totals->example_intervals, later->example_intervals, totals->methods * functions * sizeof(Interval));
    }
    totals->trials += later->trials;
    totals->with_truth += later->with_truth;
    totals->with_estimate += later->with_estimate;
    totals->samples += later->samples;
    totals->lost += later->lost;
    totals->true_ticks += later->true_ticks;
    add_thread_counts(&totals->thread_counts, &later->thread_counts);
    add_row(totals->sums, later->sums, row_count(totals) * totals->row_length);
    for (size_t i = 0; i < functions; i++) {
        keep_lower(totals->lowest, i, later->lowest.values[i], later->lowest.counts[i]);
        keep_lower(totals->highest, i, later->highest.values[i], later->highest.counts[i]);
    }
    clear(later);
}

static Figure mean_of(double sum, double sum_of_squares, double count) {
    double mean = sum / count;
    return (Figure){mean, count > 1 ? sqrt(fmax(sum_of_squares / count - square(mean), 0) / (count - 1)) : NAN};
}

static void conclude_function(const Totals *totals, size_t i, FunctionResult *function) {
    double count = (double)totals->with_estimate, unless_none = count > 0 ? 1 : NAN;
    Figure mse = mean_of(row(totals, ERROR_2)[i], row(totals, ERROR_4)[i], count);
    function->true_share = row(totals, TRUTH)[i] / (double)totals->with_truth;
    function->mean = row(totals, ESTIMATE)[i] / count;
    function->bias = mean_of(row(totals, ERROR)[i], row(totals, ERROR_2)[i], count);
    function->rmse = (Figure){sqrt(mse.value), mse.value > 0 ? mse.error / (2 * sqrt(mse.value)) : mse.error};
    // A trial without any sample has missed every function.
    function->missed = figure_of_share(row(totals, MISSED)[i] + (double)totals->trials - count, (double)totals->trials);
    function->lowest = totals->lowest.values[i] * unless_none;
    function->highest = -totals->highest.values[i] * unless_none;
    function->two_valued = count >= 10 && function->lowest < function->highest &&
                           totals->lowest.counts[i] + totals->highest.counts[i] >= 0.99 * count;
    function->example = totals->example[i] * unless_none;
    for (size_t method = 0; method < totals->methods; method++) {
        Interval example = totals->example_intervals[method * totals->functions + i];
        function->intervals[method] = (IntervalResult){figure_of_share(method_row(totals, method, COVERED)[i], count),
                                                       method_row(totals, method, WIDTH)[i] / count,
                                                       method_row(totals, method, UNDECIDED)[i] / count,
                                                       {example.low * unless_none, example.high * unless_none}};
    }
}

void totals_conclude(const Totals *totals, Result *result) {
    result->trials = totals->trials;
    result->empty_trials = totals->trials - totals->with_estimate;
    result->samples = totals->samples / (double)totals->trials;
    result->true_ticks = totals->true_ticks / (double)totals->trials;
    result->accounted = totals->samples * (double)result->setup.sampler.period / totals->true_ticks;
    result->thread_counts = totals->thread_counts;
    result->lost = totals->lost / (double)totals->trials;
    for (size_t i = 0; i < totals->functions; i++) conclude_function(totals, i, &result->functions[i]);
}
