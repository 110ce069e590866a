#include "experiments/simulate/cure.h"

#include "experiments/record.h"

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
    if (!follow_up(study, setup, CLAMP(study->trials, FOLLOW_UP_TRIALS, DEFAULT_TRIALS), progress, &cured, error))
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
