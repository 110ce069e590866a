#include "experiments/simulate/follow_up.h"

#include "base/arithmetic.h"
#include "experiments/record.h"

// What each further setup may cost; see sim/work.h.
#define FOLLOW_UP_WORK 2e8
// A longer run helps where its error is under the first share of a short one's, and does not where over the second.
#define HELPFUL 0.5
#define UNHELPFUL 0.9
// How far from independent samples' RMSE still counts as the same, beyond Monte Carlo error.
#define SAME_RMSE 0.15
enum { FEWEST_TRIALS = 24, OUTLOOK_TRIALS = 400, LONGEST_FACTOR = 1000 };

static bool run_aside(const Study *study, const Setup *setup, uint64_t most, Progress progress, Result **result,
                      GError **error) {
    return simulate_aside(study, setup, (Effort){FOLLOW_UP_WORK, FEWEST_TRIALS, most},
                          (Progress){progress.report, progress.to, progress.to}, result, error);
}

// Theory answers at any length, where there is one.
static bool run_longer(const Study *study, const Result *result, double factor, Progress progress, Result **longer,
                       GError **error) {
    Setup setup = result->setup;
    *longer = NULL;
    if ((double)setup.duration * factor > (double)LONGEST_TIME) return true;
    setup.duration = llround((double)setup.duration * factor);
    if (!result->no_theory && (*longer = predict(study, &setup, NULL)) && !(*longer)->no_theory) return true;
    g_free(*longer);
    return run_aside(study, &setup, OUTLOOK_TRIALS, progress, longer, error);
}

static double largest_rmse(const Result *result) {
    double largest = 0;
    for (size_t i = 0; i < result->function_count; i++) largest = fmax(largest, best_rmse(&result->functions[i]));
    return largest;
}

// A run without a sample is as wrong as a run can be.
static double harm_of(const Result *result, double rmse) {
    return sqrt((1 - empty_share(result)) * square(rmse) + empty_share(result));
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
        if (longer->no_theory && !run_aside(study, &result->setup, longer->trials, progress, &paired, error))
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
    if (!run_aside(study, &setup, OUTLOOK_TRIALS, progress, &tickless, error)) return false;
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

// What every cure has in common: no tick to wait for, a random start, and the plainest of timers.
static Setup with_sampler(Setup setup, const SamplerType *type) {
    Sampler *sampler = &setup.sampler;
    setup.preset = NULL;
    sampler->type = type;
    sampler->first = FIRST_RANDOM;
    sampler->jitter = 0;
    sampler->tick = sampler->timers = 0;
    sampler->pauses = sampler->inherited = false;
    sampler->accounting = ACCOUNTING_EXACT;
    sampler->scope = SCOPE_THREAD;
    sampler->round_limit = sampler->round_batch = 0;
    sampler->wakeup = constant_time(0);
    return setup;
}

static bool counts_waiting(const IndexedTimeline *timeline) {
    const Workload *workload = timeline->workload;
    for (uint32_t i = 0; i < workload->activities->len; i++)
        if (workload_activity(workload, i)->blocked && timeline->true_label[i] != LABEL_NONE) return true;
    return false;
}

// What simprof record does, if that measures the same shares. Threads need all of perf's model.
static bool setup_as_recorded(const IndexedTimeline *timeline, Setup *setup) {
    if (setup->sampler.event || setup->sampler.period < SHORTEST_TIMER ||
        setup->sampler.period > LONGEST_RECORD_PERIOD || counts_waiting(timeline))
        return false;
    *setup = with_sampler(*setup, &STAGGERED_SAMPLER);
    setup->sampler.inherited = workload_has_threads(timeline->workload);
    size_t perf;
    if (setup->sampler.inherited && choose(&PRESET_CHOICES, "profiler", "perf", &perf, NULL))
        setup->preset = &PRESETS[perf];
    if (setup->sampler.drop_idle || setup->sampler.inherited) setup->sampler.clock = CLOCK_CPU;
    setup->sampler.drop_idle = false;
    return true;
}

// What py-spy does, which goes round the threads by the wall clock.
static Setup independent_setup(const Workload *workload, Setup setup) {
    setup = with_sampler(setup, &POISSON_SAMPLER);
    if (!workload_has_threads(workload) || setup.sampler.event) return setup;
    setup.sampler.drop_idle |= setup.sampler.clock == CLOCK_CPU;
    setup.sampler.clock = CLOCK_WALL;
    setup.sampler.scope = SCOPE_PROCESS;
    return setup;
}

// The same trials as the result's, where they are affordable, so that running the cure gives the same figure.
static bool try_cure(const Study *study, const Setup *setup, double to_beat, Progress progress, Cure *cure,
                     GError **error) {
    g_autofree Result *cured = NULL;
    if (!run_aside(study, setup, CLAMP(study->trials, OUTLOOK_TRIALS, DEFAULT_TRIALS), progress, &cured, error))
        return false;
    *cure = (Cure){CURE_UNKNOWN, *setup, NAN, false};
    if (!cured) return true;
    size_t worst;
    cure->rmse = largest_error(cured, &worst);
    double at_most =
        cured->no_theory ? cure->rmse + 3 * cured->functions[worst].rmse.error : fmax(cure->rmse, largest_rmse(cured));
    if (diagnose(cured).finding != FINDING_SOUND)
        cure->kind = CURE_FAILS;
    else if (harm_of(cured, at_most) < to_beat && harm_of(cured, cure->rmse) < UNHELPFUL * to_beat)
        cure->kind = CURE_FOUND;
    return true;
}

bool find_cure(const Study *study, const GPtrArray *results, Progress progress, Cure *cure, GError **error) {
    double to_beat = INFINITY;
    for (size_t i = 0; i < results->len; i++)
        to_beat = fmin(to_beat, harm_of(results->pdata[i], fmax(largest_error(results->pdata[i], &(size_t){0}), 0)));
    const Setup *last = &((const Result *)results->pdata[results->len - 1])->setup;
    Setup recorded = *last, independent = independent_setup(study->workload, *last);
    recorded.sampler.wakes = independent.sampler.wakes = 0;
    *cure = (Cure){0};
    if (setup_as_recorded(study_timeline(study, &last->sampler, NULL), &recorded) &&
        !try_cure(study, &recorded, to_beat, progress, cure, error))
        return false;
    if (cure->kind != CURE_FOUND && !try_cure(study, &independent, to_beat, progress, cure, error)) return false;
    if (cure->kind == CURE_FOUND || last->sampler.first == FIRST_RANDOM || results->len > 1) return true;
    // Even samples that only miss the start can have less error than any random ones.
    Setup started = *last;
    started.sampler.first = FIRST_RANDOM;
    Cure third;
    if (!try_cure(study, &started, to_beat, progress, &third, error)) return false;
    third.only_starts_at_random = true;
    if (third.kind == CURE_FOUND) *cure = third;
    return true;
}
