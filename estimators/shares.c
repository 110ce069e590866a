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
    return (Share){.name = name,
                   .samples = mass.samples,
                   .share = share,
                   .weighted_samples = samples,
                   .effect = 1,
                   .effective_samples = samples};
}

static int by_falling_share(const void *a, const void *b) {
    const Share *first = a, *second = b;
    return first->share != second->share ? (first->share < second->share ? 1 : -1) : strcmp(first->name, second->name);
}

GArray *shares_of(const Profile *profile, const Labels *labels, const bool *cut) {
    g_autofree Mass *by_function = g_new0(Mass, labels->function_count);
    g_autofree double *shown_when_cut = g_new0(double, labels->function_count);
    double all_cut = 0;
    for (Stack stack = 0; stack < profile->masses->len; stack++) {
        Label label = labels->of_stack[stack];
        if (label == LABEL_NONE) continue;
        Mass mass = g_array_index(profile->masses, Mass, stack);
        all_cut += cut[stack] * mass.weight;
        for (size_t i = labels->first_credited[label]; i < labels->first_credited[label + 1]; i++) {
            mass_add(&by_function[labels->credited[i]], mass);
            if (cut[stack]) shown_when_cut[labels->credited[i]] += mass.weight;
        }
    }
    GArray *shares = g_array_sized_new(false, false, sizeof(Share), labels->function_count);
    for (size_t function = 0; function < labels->function_count; function++) {
        Share share = share_of(labels->names[function], by_function[function], profile->total);
        share.cut = (all_cut - shown_when_cut[function]) / profile->total.weight;
        g_array_append_val(shares, share);
    }
    return shares;
}

void shares_sort(GArray *shares) {
    g_array_sort(shares, by_falling_share);
}

const Share *shares_nearest_half(const GArray *shares) {
    const Share *share = share_at(shares, 0), *last = share_at(shares, shares->len - 1);
    while (share < last && share[0].share + share[1].share > 1 + FLT_EPSILON) share++;
    return share;
}

// McNemar's test, corrected for continuity, on the samples that have one function and not the other. For inclusive
// shares that count is not kept, and the most that it can be stands in.
static bool is_surely_larger(const Share *larger, const Share *smaller, Confidence confidence, double unseen) {
    double samples = fmin(larger->effective_samples, smaller->effective_samples), sum = larger->share + smaller->share;
    return (larger->share - larger->first - smaller->share - smaller->cut - unseen / (1 - unseen)) * samples - 1 >
           confidence.z * sqrt(fmin(sum, 2 - sum) * samples);
}

void shares_set_ranks(GArray *shares, Confidence confidence, double unseen) {
    for (size_t i = 0, first = 0, last = 0; i < shares->len; i++) {
        Share *share = share_at(shares, i);
        while (is_surely_larger(share_at(shares, first), share, confidence, unseen)) first++;
        last = MAX(last, i);
        while (last + 1 < shares->len && !is_surely_larger(share, share_at(shares, last + 1), confidence, unseen))
            last++;
        share->best_rank = first + 1;
        share->worst_rank = last + 1;
    }
}

// Wilson's half-width is z sqrt(n p (1 - p) + z^2 / 4) / (n + z^2). Setting it to h gives a quadratic in n + z^2.
// The share p is the one in today's interval that would need most.
double shares_growth_needed(const GArray *shares, Confidence confidence, double precision) {
    double growth = 1, z2 = square(confidence.z), h2 = square(precision);
    for (size_t i = 0; i < shares->len; i++) {
        const Share *share = share_at(shares, i);
        double have = share->weighted_samples / share->effect;
        Interval interval = wilson_interval(share->share, have, confidence.z);
        if (interval.high - interval.low <= 2 * precision) continue;
        double worst = CLAMP(0.5, interval.low, interval.high), variance = worst * (1 - worst);
        double samples = z2 * (variance + sqrt(square(variance) + h2 * (1 - 4 * variance))) / (2 * h2) - z2;
        growth = fmax(growth, samples / have);
    }
    return growth;
}
