#include "experiments/simulate/outlook.h"

// A longer run helps where it leaves under this share of the error.
#define HELPFUL 0.5
// How far from independent samples' RMSE still counts as the same, beyond Monte Carlo error.
#define SAME_RMSE 0.15
enum { LONGEST_FACTOR = 1000 };

// Theory answers at any length, where there is one.
static bool run_longer(const Study *study, const Result *result, double factor, Progress progress, Result **longer,
                       GError **error) {
    Setup setup = result->setup;
    *longer = NULL;
    if ((double)setup.duration * factor > (double)LONGEST_TIME) return true;
    setup.duration = llround((double)setup.duration * factor);
    if (!result->no_theory && (*longer = predict(study, &setup, NULL)) && !(*longer)->no_theory) return true;
    g_free(*longer);
    return follow_up(study, &setup, FOLLOW_UP_TRIALS, progress, longer, error);
}

static bool check_scaling(const Study *study, const Result *result, Diagnosis diagnosis, Progress progress,
                          Outlook *outlook, GError **error) {
    g_autofree Result *longer = NULL;
    if (!(diagnosis.design_effect > 1)) return true;
    if (!run_longer(study, result, diagnosis.design_effect, progress, &longer, error)) return false;
    if (!longer) return true;
    const FunctionResult *function = &longer->functions[diagnosis.function];
    double independent = diagnosis.rmse / sqrt(diagnosis.design_effect);
    double noise = longer->no_theory ? 2 * function->rmse.error : 0;
    if (fabs(best_rmse(function) - independent) <= SAME_RMSE * independent + fmin(noise, SAME_RMSE * independent))
        outlook->kind = OUTLOOK_SCALES;
    return true;
}

// A start, a beat or the cost of sampling can each wear off more slowly than any run that was tried would show.
static bool cannot_wear_off(const Result *result, Finding finding) {
    if (finding == FINDING_LOCKED) return !setup_disturbs(&result->setup) || !result->resonance.slips;
    return finding == FINDING_BIASED && result->setup.phase == RANDOM_PHASE;
}

// Runs 10, 100 and 1,000 times as long, until one helps. A few trials of a lock say little, so each is set beside the
// same trials at the first length.
static bool try_longer_runs(const Study *study, const Result *result, Finding finding, Progress progress,
                            Outlook *outlook, GError **error) {
    for (int factor = 10; factor <= LONGEST_FACTOR && !outlook->helps; factor *= 10) {
        g_autofree Result *longer = NULL, *paired = NULL;
        if (!run_longer(study, result, factor, progress, &longer, error)) return false;
        if (!longer || empty_share(longer) == 1) break;
        if (longer->no_theory && !follow_up(study, &result->setup, longer->trials, progress, &paired, error))
            return false;
        const Result *shorter = paired ? paired : result;
        double left = harm_of(longer, largest_rmse(longer)) / harm_of(shorter, largest_rmse(shorter));
        *outlook = (Outlook){left > UNHELPFUL && cannot_wear_off(result, finding) ? OUTLOOK_HOPELESS : OUTLOOK_MEASURED,
                             longer->setup.duration,
                             largest_rmse(longer),
                             empty_share(longer),
                             left < HELPFUL,
                             false};
    }
    return true;
}

static bool check_starving(const Study *study, const Result *result, Progress progress, bool *starved, GError **error) {
    Setup setup = result->setup;
    if (!setup.sampler.tick || setup.sampler.clock != CLOCK_CPU || setup.phase != RANDOM_PHASE ||
        !study_timeline(study, &setup.sampler, NULL)->hides_idle)
        return true;
    setup.sampler.tick = 0;
    g_autofree Result *tickless = NULL;
    if (!follow_up(study, &setup, FOLLOW_UP_TRIALS, progress, &tickless, error)) return false;
    *starved = tickless && diagnose(tickless).finding != FINDING_BIASED;
    return true;
}

bool find_outlook(const Study *study, const Result *result, Progress progress, Outlook *outlook, GError **error) {
    Diagnosis diagnosis = diagnose(result);
    *outlook = (Outlook){0};
    if (diagnosis.finding == FINDING_SOUND || diagnosis.finding == FINDING_UNCLEAR ||
        diagnosis.finding == FINDING_EMPTY)
        return true;
    if (diagnosis.finding == FINDING_NOISY && !diagnosis.often_empty &&
        !check_scaling(study, result, diagnosis, progress, outlook, error))
        return false;
    if (!outlook->kind && !try_longer_runs(study, result, diagnosis.finding, progress, outlook, error)) return false;
    return diagnosis.finding != FINDING_BIASED || check_starving(study, result, progress, &outlook->starved, error);
}
