// Can this profile be trusted?
#pragma once

#include "estimators/robust.h"
#include "estimators/shares.h"
#include "samples/shortfall.h"

// One recording.
typedef struct {
    Profile *profile;
    Timing timing;
    size_t threads;
    double duration_s; // NAN where the file does not tell
    GArray *shares;    // Share, from the largest down, with no intervals
    double effective_samples;
    bool has_order, too_short;
    Dependence dependence; // its sign is that of the thread or CPU that matters most
    bool suspected;        // of lockstep: some interval is at least twice as wide for it
    Source source;         // that thread or CPU; the other, or both where there is only one, is NO_ID
    Shortfall shortfall;
    size_t cut_depth; // at which stacks seem cut, or 0
    double cut_share;
    double first_share; // of the samples that were a staggered timer's first in a new thread
} Analysis;

Analysis *analysis_read(Input *input, const ProfileRequest *request, double confidence, GError **error);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

static inline const Analysis *run_at(const GPtrArray *runs, size_t index) {
    return runs->pdata[index];
}

// The same run under other labels, such as frames. `view` is its profile with the stacks that they are of. The result
// owns only its shares.
Analysis analysis_relabel(const Analysis *run, Profile *view, const Labels *labels, Confidence confidence);

// Sets the shares' effective sample sizes, and returns whether any is under a quarter of its samples.
bool apply_dependence(GArray *shares, const Dependence *dependence, Confidence confidence);
