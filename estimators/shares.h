// Each function's share of a real profile, how many samples stand behind it, and what follows from those.
#pragma once

#include "estimators/interval.h"
#include "samples/profile.h"

typedef struct {
    const char *name; // borrowed from the profile
    double samples, share;
    double weighted_samples;  // as many samples of equal weight would say as much of this share
    double effect;            // its own design effect, from their order
    double effective_samples; // as many independent ones would, all things considered
    double cut;               // the share that may be its own too: cut stacks that do not show it, and others' `first`
    double first;             // the part of its share that is in new threads' first samples, and may be another's
    Interval interval;
    Interval narrow;              // if long stays are the program's phases, and long gaps its waits
    size_t best_rank, worst_rank; // from 1
} Share;

// Kish's count: as many samples of equal weight would say as much.
double effective_samples(Mass total);

// Share, by function, with an effect of 1 and no interval. `cut` is by stack.
GArray *shares_of(const Profile *profile, const Labels *labels, const bool *cut);

// From the largest down.
void shares_sort(GArray *shares);

// Of sorted shares, the one that shows best what a lock does. The largest may be a caller that has every sample.
const Share *shares_nearest_half(const GArray *shares);

// A function's best rank is below those that are surely larger, and its worst above those surely smaller. `unseen` is
// the share of the time that could belong to any.
void shares_set_ranks(GArray *shares, Confidence confidence, double unseen);

// The factor by which the samples must grow for every interval to reach no further than `precision` each way.
double shares_growth_needed(const GArray *shares, Confidence confidence, double precision);
