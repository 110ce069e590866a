#include "experiments/simulate/runs.h"

#define NARROWEST_BIN 1e-6

typedef struct {
    size_t function;
    Histogram *histogram;
    FirstRuns *first;
} Watch;

static bool has_estimate(const TrialOutcome *outcome) {
    return outcome->tally->samples > 0 && !isnan(outcome->true_shares[0]);
}

// An estimate on the edge of two bins always goes to the upper one, however it was rounded.
static double bin_number(double share, double width) {
    return floor(share / width + 0.5 + 1e-9);
}

// 1, 2 or 5 times a power of ten.
static double round_width(double least) {
    double decade = pow(10, floor(log10(least))), ratio = least / decade - 1e-9;
    return decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static void count_estimate(Histogram *histogram, double estimate) {
    double bin = bin_number(estimate - histogram->first, histogram->width);
    g_atomic_int_inc(&histogram->counts[(size_t)CLAMP(bin, 0, (double)histogram->count - 1)]);
}

static void count_run(void *context, const Setup *setup G_GNUC_UNUSED, const TrialOutcome *outcome) {
    const Watch *watch = context;
    if (has_estimate(outcome)) count_estimate(watch->histogram, outcome->estimates[watch->function]);
}

bool histogram_of_runs(const Study *study, const Result *result, size_t function, const FirstRuns *first, size_t bins,
                       Histogram *histogram, Progress progress, GError **error) {
    const FunctionResult *own = &result->functions[function];
    *histogram = (Histogram){0};
    if (isnan(own->lowest)) return true;
    double low = fmin(own->lowest, own->true_share), high = fmax(own->highest, own->true_share);
    // No bin is narrower than one sample's worth, which would leave gaps between the bars.
    double width = round_width(fmax(fmax((high - low) / (double)bins, NARROWEST_BIN), fmin(1 / result->samples, 0.02)));
    histogram->width = width;
    histogram->first = bin_number(low, width) * width;
    histogram->count = (size_t)MIN(bin_number(high - histogram->first, width) + 1, MOST_BINS);
    if (first && result->trials <= MOST_SHOWN_RUNS) {
        for (size_t i = 0; i < first->count; i++) count_estimate(histogram, first->runs[i].estimate);
    } else {
        Study again = study_aside(study, MIN(result->trials, DEFAULT_TRIALS));
        again.skips_theory = true;
        again.listener = (TrialListener){count_run, &(Watch){function, histogram, NULL}, .any_order = true};
        g_autofree Result *same = simulate(&again, &result->setup, progress, error);
        if (!same) return false;
    }
    for (size_t i = 0; i < histogram->count; i++) {
        histogram->runs += histogram->counts[i];
        histogram->tallest = MAX(histogram->tallest, histogram->counts[i]);
    }
    return true;
}

static void keep_run(void *context, const Setup *setup G_GNUC_UNUSED, const TrialOutcome *outcome) {
    const Watch *watch = context;
    FirstRuns *first = watch->first;
    if (!has_estimate(outcome)) return;
    Interval interval = outcome->intervals[0][watch->function];
    double truth = outcome->true_shares[watch->function];
    bool covered = interval.low <= truth && truth <= interval.high;
    first->runs[first->count++] = (ShownRun){outcome->estimates[watch->function], truth, interval, covered};
    first->covered += covered;
    first->extent = (Interval){fmin(first->extent.low, fmin(interval.low, truth)),
                               fmax(first->extent.high, fmax(interval.high, truth))};
}

bool first_runs(const Study *study, const Result *result, size_t function, FirstRuns *runs, Progress progress,
                GError **error) {
    *runs = (FirstRuns){.extent = {1, 0}};
    Study few = study_aside(study, MIN(result->trials, MOST_SHOWN_RUNS));
    few.method_count = 1;
    few.skips_theory = true;
    few.listener = (TrialListener){keep_run, &(Watch){function, NULL, runs}, .any_order = false};
    g_autofree Result *same = simulate(&few, &result->setup, progress, error);
    return same != NULL;
}
