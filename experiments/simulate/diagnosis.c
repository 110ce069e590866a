#include "experiments/simulate/diagnosis.h"

#include "base/arithmetic.h"

const char *const FINDING_NAMES[] = {"sound", "noisy", "beating", "locked", "biased", "unclear", "empty"};

#define SOUND_DESIGN_EFFECT 1.5
enum { FEW_BEATS = 3 };

// Independent samples, N on average, leave exp(-N) of runs without any.
static bool is_often_empty(const Result *result) {
    double expected = (double)result->trials * exp(-fmax(result->samples, 0));
    return (double)result->empty_trials > SOUND_DESIGN_EFFECT * expected + 4 * sqrt(expected) + 1;
}

// Nothing moves the samples against the loop but their own beat.
static bool keeps_step(const Result *result) {
    return result->resonance.order && !result->resonance.slips && !result->setup.machine;
}

static bool is_exact_lock(const Result *result) {
    const Resonance *resonance = &result->resonance;
    return keeps_step(result) && isinf(resonance->beat) &&
           (resonance->by_tick || sampler_timing(&result->setup.sampler).rule == TIMING_FIXED);
}

// The squared error beyond a sound sampler's that is too large to be Monte Carlo noise.
static double excess_error(const Result *result, const FunctionResult *function) {
    double samples = fmax(result->samples, 1), trials = (double)(result->trials - result->empty_trials);
    // A lock gets no slack, since it only falls further behind in a longer run.
    double allowed = (is_exact_lock(result) ? 1 + 1e-9 : SOUND_DESIGN_EFFECT) *
                     fmax(function->true_share * (1 - function->true_share), 0) / samples;
    // Theory speaks of all phases, so it says nothing of a function that a few short trials never met.
    if (!isnan(function->rmse_theory) && (allowed > 0 || !result->method))
        return square(function->rmse_theory) - allowed - 1e-15;
    // In so few samples its error may be ordinary, but no run of so many would have left it without a hit.
    double fair_hits = result->samples * function->true_share;
    if (function->highest == 0 && fair_hits > 0.1 && fair_hits * trials > 20) return square(function->true_share);
    // A rare function's few hits weigh heavily, as a Poisson count's do.
    double spread = sqrt((2 + 1 / (samples * function->true_share + 1 / trials)) / trials);
    // The more functions there are, the further the unluckiest strays, if only in a single trial.
    double sigmas = sqrt(9 + 2 * log((double)result->function_count / 2 + 0.5));
    return square(function->rmse.value) - allowed * (1 + sigmas * spread) - square((2 * sigmas - 5) / samples) / trials;
}

static Finding finding_for(const Result *result, const FunctionResult *function) {
    const Resonance *resonance = &result->resonance;
    Figure bias = function->bias;
    double share = function->true_share, trials = (double)(result->trials - result->empty_trials);
    bool one_sided = result->setup.phase == RANDOM_PHASE && square(bias.value) > square(function->rmse.value) / 2;
    // Over random phases a lock is unbiased, and no unbiased estimate varies by more than p (1 - p).
    if (one_sided && square(bias.value) > 16 * share * (1 - share) / trials) return FINDING_BIASED;
    bool wanders = sampler_timing(&result->setup.sampler).wander > 0;
    if (keeps_step(result) && (resonance->by_tick || !wanders) &&
        FEW_BEATS * resonance->beat > (double)result->setup.duration) {
        // Theory covers only setups that have no bias.
        if (one_sided && result->no_theory) return FINDING_UNCLEAR;
        return isinf(resonance->beat) ? FINDING_LOCKED : FINDING_BEATING;
    }
    bool biased = fabs(bias.value) > 4 * bias.error && square(bias.value) > square(function->rmse.value) / 3;
    return biased ? FINDING_BIASED : FINDING_NOISY;
}

Diagnosis diagnose(const Result *result) {
    if (result->method && result->empty_trials == result->trials) return (Diagnosis){FINDING_EMPTY, 0, NAN, NAN, true};
    bool sound = true, often_empty = is_often_empty(result);
    for (size_t i = 0; i < result->function_count; i++) sound &= !(excess_error(result, &result->functions[i]) > 0);
    size_t worst = 0;
    double highest = -INFINITY;
    for (size_t i = 0; i < result->function_count; i++) {
        const FunctionResult *function = &result->functions[i];
        double score = sound ? best_rmse(function) : excess_error(result, function);
        // Two functions share one error, and the smaller one suffers more from it.
        score *= 1 - 1e-3 * function->true_share;
        if (!(score > highest)) continue;
        highest = score;
        worst = i;
    }
    const FunctionResult *function = &result->functions[worst];
    double rmse = best_rmse(function), variance = function->true_share * (1 - function->true_share);
    return (Diagnosis){sound && !often_empty ? FINDING_SOUND : finding_for(result, function), worst, rmse,
                       isnan(function->design_effect) ? NAN : square(rmse) * fmax(result->samples, 1) / variance,
                       often_empty};
}

size_t followed_function(const Result *result, const char *name) {
    for (size_t i = 0; name && i < result->function_count; i++)
        if (g_str_equal(result->functions[i].name, name)) return i;
    return diagnose(result).function;
}
