#include "experiments/analyze.h"

#include <math.h>

// The last sample stands for one more gap.
static double duration_of(const Profile *profile, Pace pace) {
    return profile_has_times(profile) ? ((double)(profile->latest_ns - profile->earliest_ns) + pace.gap_ns) / 1e9 : NAN;
}

Analysis *analysis_read(Input *input, const ProfileRequest *request, GError **error) {
    g_autoptr(Profile) profile = profile_read(input, request, error);
    if (!profile) return NULL;
    GArray *shares = shares_of(profile, error);
    if (!shares) {
        fail_within(error, "%s: ", profile->name);
        return NULL;
    }
    Lockstep lockstep = lockstep_check(profile);
    Analysis *analysis = g_new(Analysis, 1);
    *analysis = (Analysis){.lockstep = lockstep,
                           .shares = shares,
                           .effective_samples = effective_samples(profile->total),
                           .duration_s = duration_of(profile, lockstep.pace),
                           .growth = NAN};
    // The order has served, and a comparison holds many profiles at once.
    g_free(g_array_steal(profile->order, NULL));
    analysis->profile = g_steal_pointer(&profile);
    return analysis;
}

void analysis_free(Analysis *analysis) {
    if (!analysis) return;
    profile_free(analysis->profile);
    g_array_unref(analysis->shares);
    g_free(analysis);
}

void analysis_limit_samples(Analysis *analysis, double most) {
    analysis->effective_samples = fmin(analysis->effective_samples, most);
    shares_limit_samples(analysis->shares, analysis->effective_samples);
}

void analysis_estimate(Analysis *analysis, double confidence, double precision) {
    bool locked = analysis->lockstep.verdict == LOCKSTEP_SUSPECTED;
    if (locked) analysis_limit_samples(analysis, analysis->lockstep.effective_samples);
    shares_set_intervals(analysis->shares, confidence_of(confidence), locked);
    shares_set_ranks(analysis->shares, confidence_of(confidence));
    if (!locked) analysis->growth = shares_growth_needed(analysis->shares, confidence_of(confidence), precision);
}
