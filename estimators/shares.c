#include "estimators/shares.h"

#include "base/arithmetic.h"

#include <string.h>

#define share_at(shares, index) (&g_array_index(shares, Share, index))

double effective_samples(Mass total) {
    return total.weight / total.squares * total.weight;
}

// A ratio of weights has the variance ((1 - p)^2 sum(w^2 in it) + p^2 sum(w^2 outside it)) / sum(w)^2. That is more
// than Kish's count allows where a function has the heavy samples.
static Share share_of(const char *name, Mass mass, Mass total) {
    double share = fmin(mass.weight / total.weight, 1), samples = effective_samples(total);
    double variance =
        (square(1 - share) * mass.squares + square(share) * (total.squares - mass.squares)) / square(total.weight);
    // The slack keeps rounding from making equal weights look unequal.
    if (share > 0 && share < 1 && variance * samples > 1.000001 * share * (1 - share) + 1e-15)
        samples = fmax(share * (1 - share) / variance, 1);
    return (Share){.name = name, .samples = mass.samples, .share = share, .effective_samples = samples};
}

static int by_falling_share(const void *a, const void *b) {
    const Share *first = a, *second = b;
    return first->share != second->share ? (first->share < second->share ? 1 : -1) : strcmp(first->name, second->name);
}

GArray *shares_of(const Profile *profile, GError **error) {
    const Mass *masses = &g_array_index(profile->masses, Mass, 0);
    g_autofree bool *sampled = g_new(bool, profile->masses->len);
    for (Stack stack = 0; stack < profile->masses->len; stack++) sampled[stack] = masses[stack].samples > 0;
    if (profile->inclusive && !labels_check_frames(profile->stacks, sampled, error)) return NULL;
    g_autoptr(Labels) labels = labels_new(profile->stacks, sampled, profile->inclusive);
    g_autofree Mass *by_function = g_new0(Mass, labels->function_count);
    for (Stack stack = 0; stack < profile->masses->len; stack++) {
        Label label = labels->of_stack[stack];
        if (label == LABEL_NONE) continue;
        for (size_t i = labels->first_credited[label]; i < labels->first_credited[label + 1]; i++)
            mass_add(&by_function[labels->credited[i]], masses[stack]);
    }
    GArray *shares = g_array_new(false, false, sizeof(Share));
    for (size_t function = 0; function < labels->function_count; function++) {
        Share share = share_of(labels->names[function], by_function[function], profile->total);
        g_array_append_val(shares, share);
    }
    g_array_sort(shares, by_falling_share);
    return shares;
}

void shares_limit_samples(GArray *shares, double most) {
    for (size_t i = 0; i < shares->len; i++)
        share_at(shares, i)->effective_samples = fmin(share_at(shares, i)->effective_samples, most);
}

void shares_set_intervals(GArray *shares, Confidence confidence, bool exact) {
    for (size_t i = 0; i < shares->len; i++) {
        Share *share = share_at(shares, i);
        double samples = share->effective_samples;
        // Beta quantiles are slow, and most functions of a big profile have the same few counts.
        if (i > 0 && share->share == share[-1].share && samples == share[-1].effective_samples)
            share->interval = share[-1].interval;
        else
            share->interval = exact ? clopper_pearson_interval(share->share * samples, samples, confidence)
                                    : wilson_interval(share->share, samples, confidence.z);
    }
}

// McNemar's test, corrected for continuity, on the samples that have one function and not the other. For inclusive
// shares that count is not kept, and the most that it can be stands in.
static bool is_surely_larger(const Share *larger, const Share *smaller, Confidence confidence) {
    double samples = fmin(larger->effective_samples, smaller->effective_samples), sum = larger->share + smaller->share;
    return (larger->share - smaller->share) * samples - 1 > confidence.z * sqrt(fmin(sum, 2 - sum) * samples);
}

void shares_set_ranks(GArray *shares, Confidence confidence) {
    for (size_t i = 0, first = 0, last = 0; i < shares->len; i++) {
        Share *share = share_at(shares, i);
        while (is_surely_larger(share_at(shares, first), share, confidence)) first++;
        last = MAX(last, i);
        while (last + 1 < shares->len && !is_surely_larger(share, share_at(shares, last + 1), confidence)) last++;
        share->best_rank = first + 1;
        share->worst_rank = last + 1;
    }
}

// Wilson's half-width is z sqrt(n p (1 - p) + z^2 / 4) / (n + z^2). Setting it to h gives a quadratic in n + z^2.
double shares_growth_needed(const GArray *shares, Confidence confidence, double precision) {
    double growth = 0, z2 = square(confidence.z), h2 = square(precision);
    for (size_t i = 0; i < shares->len; i++) {
        const Share *share = share_at(shares, i);
        double variance = share->share * (1 - share->share);
        double samples = z2 * (variance + sqrt(square(variance) + h2 * (1 - 4 * variance))) / (2 * h2) - z2;
        growth = fmax(growth, samples / share->effective_samples);
    }
    return growth;
}
