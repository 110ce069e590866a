#include "experiments/simulate/thread_faults.h"

#include "experiments/simulate/diagnosis.h"

const char *const THREAD_FAULT_NAMES[] = {NULL,          "short-lives", "merging", "race",
                                          "round-limit", "stale-list",  "together"};

// A loss of samples is named from this share on, or from a tenth of it where the estimates have suffered.
#define NOTABLE_LOSS 0.02
// A prime rate, for a profiler whose own locks onto the workload.
#define OTHER_PERIOD (SECOND / 997)

static const Effort AVOIDER_EFFORT = {DEFAULT_WORK / 16, 10, 100};

static bool misses_end_of_life(const Sampler *sampler) {
    return sampler->scope == SCOPE_THREAD && (sampler->tick || sampler->inherited || sampler->first == FIRST_PERIOD);
}

ThreadFault thread_fault(const Result *result) {
    const Sampler *sampler = &result->setup.sampler;
    const ThreadCounts *counts = &result->thread_counts;
    if (!result->method || !result->has_threads) return THREAD_FAULT_NONE;
    Finding finding = diagnose(result).finding;
    double trials = (double)result->trials;
    double due = trials * result->asked_samples * (double)sampler->period / sampler_mean_gap(sampler);
    double notable = fmax(due * (finding == FINDING_SOUND ? NOTABLE_LOSS : NOTABLE_LOSS / 10), 3 * sqrt(due));
    if ((double)counts->merged > notable) return THREAD_FAULT_MERGING;
    if ((double)counts->passed_over > notable) return THREAD_FAULT_ROUND_LIMIT;
    bool falls_short = due - trials * (result->samples + result->lost) > notable;
    if (falls_short && counts->gone) return THREAD_FAULT_STALE_LIST;
    if (falls_short && counts->ended && misses_end_of_life(sampler)) return THREAD_FAULT_SHORT_LIVES;
    if (finding == FINDING_BIASED && (double)counts->raced > notable) return THREAD_FAULT_RACE;
    double rounds = (double)result->setup.duration / sampler_mean_gap(sampler);
    if (finding == FINDING_NOISY && sampler_goes_round(sampler) && sampler_cannot_lock(sampler) &&
        result->samples > rounds)
        return THREAD_FAULT_TOGETHER;
    return THREAD_FAULT_NONE;
}

// Leaves `avoider` NULL where the setup will not do, or is too much work to try.
static bool try_avoider(const Study *study, const Setup *setup, Progress progress, Result **avoider, GError **error) {
    g_autofree Result *tried = NULL;
    if (!simulate_aside(study, setup, AVOIDER_EFFORT, progress, &tried, error)) return false;
    if (tried && diagnose(tried).finding == FINDING_SOUND && !thread_fault(tried)) *avoider = g_steal_pointer(&tried);
    return true;
}

// Presets that suit any language come first in their table.
bool find_avoider(const Study *study, const Result *result, Progress progress, Result **avoider, GError **error) {
    const Sampler *own = &result->setup.sampler;
    bool hides_idle = study_timeline(study, own, NULL)->hides_idle;
    *avoider = NULL;
    for (const Preset *preset = PRESETS; preset < PRESETS + PRESET_CHOICES.count && !*avoider && !own->event;
         preset++) {
        const IndexedTimeline *timeline = study_timeline(study, &preset->sampler, NULL);
        bool shares_fault = preset->sampler.scope == own->scope && !sampler_goes_round(own);
        if (preset == result->setup.preset || shares_fault || !timeline || timeline->hides_idle != hides_idle) continue;
        Setup setup = result->setup;
        setup.preset = preset;
        setup.sampler = preset->sampler;
        setup.sampler.skid = own->skid;
        setup.sampler.cost = own->cost;
        if (!try_avoider(study, &setup, progress, avoider, error)) return false;
        setup.sampler.period = preset_nearest_period(preset, OTHER_PERIOD);
        if (!*avoider && setup.sampler.period != preset->sampler.period &&
            !try_avoider(study, &setup, progress, avoider, error))
            return false;
    }
    return true;
}
