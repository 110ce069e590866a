// Each function's share of a real profile, how many samples stand behind it, and what follows from those.
#pragma once

#include "estimators/interval.h"
#include "samples/profile.h"

typedef struct {
    const char *name; // borrowed from the profile
    double samples, share;
    double effective_samples; // of the whole profile, as far as this share goes
    Interval interval;
    size_t best_rank, worst_rank; // from 1
} Share;

// Kish's count: as many samples of equal weight would say as much.
double effective_samples(Mass total);

// Share, from the largest down, with the first four fields set. Fails past the limit on frames.
GArray *shares_of(const Profile *profile, GError **error);

// Takes the profile to be worth no more than this many samples.
void shares_limit_samples(GArray *shares, double most);

// Wilson's intervals, or with `exact` Clopper and Pearson's, which hold for a handful of samples.
void shares_set_intervals(GArray *shares, Confidence confidence, bool exact);

// A function's best rank is below those that are surely larger, and its worst above those surely smaller.
void shares_set_ranks(GArray *shares, Confidence confidence);

// The factor by which the samples must grow for every interval to reach no further than `precision` each way.
double shares_growth_needed(const GArray *shares, Confidence confidence, double precision);
