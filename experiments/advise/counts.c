// Each function has an equal part of the risk. Its range starts as the tails of independent samples, and is never
// narrower than that on the strength of a simulation. Two things change it:
//
// - Even gaps put t / T samples, give or take one, into a stay of length t. Few long stays thus give a narrow range,
//   which does not depend on how they line up with the samples.
// - It grows to take in the quantiles of the simulated runs.
#include "experiments/advise/counts.h"

#include "experiments/simulate/diagnosis.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

// A real step is this much longer or shorter than it is meant to be.
#define STEP_SLACK 0.01
// A Poisson count is a binomial one with this many times the slots.
#define POISSON_SLOTS 1e4

static double risk_of_each(const Goal *goal, const Result *result, bool total_is_fixed) {
    size_t ways = total_is_fixed ? free_shares(goal->shares, result->function_count) : result->function_count;
    return (1 - goal->confidence) / (double)MAX(ways, 1);
}

static void take_in(CountRange *range, double low, double high) {
    range->low = MIN(range->low, (uint64_t)ceil(fmax(low, 0)));
    range->high = MAX(range->high, (uint64_t)floor(high));
}

static void narrow_to_stays(CountRange *counts, const IndexedTimeline *timeline, const Goal *goal,
                            const Result *result) {
    g_autofree uint64_t *stays = g_new0(uint64_t, result->function_count + 1);
    for (size_t i = 0; i < timeline->times.count; i++) timeline_credit(timeline, timeline->activities[i], 1, stays);
    double cycles = ceil((double)result->setup.duration / (double)guide_length(&timeline->times));
    for (size_t i = 0; i < result->function_count; i++) {
        double mean = goal->shares[i] * result->samples, reach = STEP_SLACK * mean + cycles * (double)stays[i];
        counts[i].low = MAX(counts[i].low, (uint64_t)ceil(fmax(mean - reach, 0)));
        counts[i].high = MIN(counts[i].high, (uint64_t)floor(mean + reach));
    }
}

// Where a tail holds too few runs to find its quantile, a normal's goes beyond the runs that were seen.
void counts_widen(CountRange *counts, const Goal *goal, const Check *check) {
    size_t trials = check->result->trials;
    double tail = risk_of_each(goal, check->result, false) / 2, beyond = tail * (double)trials;
    double z = gsl_cdf_ugaussian_Qinv(tail) * (1 + sqrt(2 / (double)trials));
    size_t rank = (size_t)fmax(beyond - 2 * sqrt(beyond), 0);
    for (size_t i = 0; i < check->result->function_count; i++) {
        double *hits = check->hits + i * trials, mean = gsl_stats_mean(hits, 1, trials);
        double reach =
            beyond < 4 && !check->result->functions[i].two_valued ? z * gsl_stats_sd_m(hits, 1, trials, mean) : 0;
        take_in(&counts[i], fmin(gsl_stats_select(hits, 1, trials, rank), ceil(mean - reach)),
                fmax(gsl_stats_select(hits, 1, trials, trials - 1 - rank), floor(mean + reach)));
    }
}

CountRange *counts_new(const IndexedTimeline *timeline, const Goal *goal, const Check *check) {
    const Result *result = check->result;
    const Setup *setup = &result->setup;
    Cadence cadence = sampler_cadence(&setup->sampler);
    bool is_poisson = cadence.draw == DRAW_EXPONENTIAL, is_plain = setup_is_plain(setup, timeline);
    bool drops = timeline->counted_ticks < timeline->mean_ticks;
    double slots = setup_mean_slots(setup, timeline),
           samples = is_plain ? slots * timeline->counted_ticks / timeline->mean_ticks : result->samples;
    slots = fmax(round(slots * (is_poisson ? POISSON_SLOTS : 1)), ceil(samples - 1e-6));
    double risk = risk_of_each(goal, result, !is_poisson && !drops);
    CountRange *counts = g_new(CountRange, result->function_count);
    for (size_t i = 0; i < result->function_count; i++) {
        double mean = goal->shares[i] * samples;
        counts[i] = binomial_range((uint64_t)slots, mean / slots, risk);
        // Now and then one of several timers locks, and then sees all of a function or none.
        if (cadence.timers && check_is_blind(check, goal) && mean > 0)
            take_in(&counts[i], (double)counts[i].low - mean / cadence.timers,
                    (double)counts[i].high + (samples - mean) / cadence.timers);
    }
    if (is_plain && cadence_is_even(&cadence) && !cadence.irregular && !workload_is_recording(timeline->workload))
        narrow_to_stays(counts, timeline, goal, result);
    bool is_binomial = is_plain && sampler_cannot_lock(&setup->sampler) && !cadence.timers && !drops &&
                       check->truth_error * sqrt(samples) < 0.1 && diagnose(result).finding != FINDING_BIASED;
    if (!is_binomial) counts_widen(counts, goal, check);
    return counts;
}
