// What one or several recordings of a program say of its shares.
#pragma once

#include "experiments/analyze/analyze.h"

typedef struct {
    const GPtrArray *runs; // Analysis
    GArray *shares;        // Share, from the largest down
    double samples, effective_samples, duration_s;
    double time_s;            // that the samples stand for; NAN where some run's period is unknown
    const Analysis *suspect;  // the first run that is suspected of lockstep, or NULL
    bool widened;             // some interval is at least twice as wide for a lock, or for the runs' differences
    bool standing;            // the runs may agree by chance
    const Analysis *neediest; // the run with the most unseen time, or else the fewest of its samples due
    double unseen;
    double first_share;   // the largest of the runs'
    double unlisted_high; // the largest share that a function with no sample could have
    double growth;        // by which the samples must grow to reach the precision; NAN where `widened`
} Estimate;

// The runs must outlast it.
Estimate *estimate_new(const GPtrArray *runs, double level, double precision);
void estimate_free(Estimate *estimate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimate, estimate_free)

// A lone run that fits two stories: long phases, or a lock.
static inline bool may_be_phases(const Estimate *estimate) {
    return estimate->runs->len == 1 && estimate->widened && estimate->suspect->dependence.sign == SIGN_STAYS;
}

// Long gaps fit two as well: waits, or a recording that was switched off.
static inline bool may_be_waits(const Estimate *estimate) {
    return estimate->neediest->shortfall.cause == SHORTFALL_GAPS;
}
