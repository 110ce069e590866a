#include "experiments/advise/advise.h"

#include <gsl/gsl_cdf.h>

static const Effort CHECK_EFFORT = {1.5e9, 20, 20000};

// Seeds that no search uses.
#define FRESH_SEEDS 0x8000000000000000U

// Binomial tails, from theory. Where the check found that a count varies more than that, as it does when the total
// varies too, the range grows in step with its spread. Where the share varies more, it also takes in all that was seen.
// `noise` is how far three standard errors could raise a mean square.
static void count_ranges(Advice *advice, const Goal *goal) {
    const Result *result = advice->check.result;
    size_t functions = result->function_count;
    double risk = (1 - goal->confidence) / (double)MAX(free_shares(advice->shares, functions), 1);
    double samples = fmax(round(advice->samples), 1), noise = 1 + 3 * sqrt(2 / (double)result->trials);
    double z = gsl_cdf_ugaussian_Qinv((1 - goal->confidence) / 2 / (double)functions);
    advice->counts = g_renew(CountRange, advice->counts, functions);
    for (size_t i = 0; i < functions; i++) {
        double share = advice->shares[i], variance = share * (1 - share);
        CountRange range = binomial_range((uint64_t)samples, share, risk);
        double low = (double)range.low, high = (double)range.high;
        if (advice->check.count_mse[i] > noise * samples * variance + 1e-6) {
            double reach = z * sqrt(noise * advice->check.count_mse[i]), skew = (z * z - 1) / 6;
            low = fmin(low, share * advice->samples - reach);
            high = fmax(high, share * advice->samples + reach + skew);
        }
        if (advice->check.mse[i] * samples > 2 * noise * variance) {
            low = fmin(low, result->functions[i].lowest * samples);
            high = fmax(high, result->functions[i].highest * samples);
        }
        advice->counts[i] = (CountRange){(uint64_t)floor(fmax(low, 0) + 1e-6), (uint64_t)ceil(high - 1e-6)};
    }
}

bool advice_check(const Study *study, const Goal *goal, Progress progress, Advice *advice, GError **error) {
    Setup fresh = advice->setup;
    fresh.seed ^= FRESH_SEEDS;
    if (!try_candidate(study, &fresh, goal, CHECK_EFFORT, progress, &advice->check, error)) return false;
    advice->samples = advice->check.result->samples;
    count_ranges(advice, goal);
    return true;
}

// Failures are about a Poisson count: this is three standard deviations over, and more where few are expected.
bool advice_falls_short(const Advice *advice, const Goal *goal) {
    double trials = (double)advice->check.result->trials, expected = trials * (1 - goal->confidence);
    return trials * (1 - advice->check.success) > expected + 3 * sqrt(expected) + 1.5;
}

void advice_clear(Advice *advice) {
    candidate_clear(&advice->check);
    g_free(advice->shares);
    g_free(advice->counts);
    workload_free(advice->hardest);
    *advice = (Advice){0};
}
