// Weighted Bonferroni (Genovese, Roeder and Wasserman 2006): function i gets the error rate
//
//     rate w_i / sum(w),   w_i = min(1, share_i / 1%), to the nearest power of 2
//
// so a hundred strays with a sample each cost less than one function that matters. The share is that of both sides
// together, which in an unchanged program says nothing of their difference (Bourgon, Gentleman and Huber 2010).
//
// The typical variation, which moderates each function's own, is the median among the large functions.
#include "estimators/family.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_HALVINGS = 24 };

struct Family {
    Measure measure;
    size_t runs[SIDE_COUNT];
    double rate, weights;
    double largest_share;
    GArray *excesses; // double: the large functions' own variation
    double typical;   // NAN until the first evidence is asked for
    ErrorRate *rates[MOST_HALVINGS + 1];
};

Family *family_new(Measure measure, const size_t runs[SIDE_COUNT], double rate) {
    Family *family = g_new(Family, 1);
    *family = (Family){.measure = measure,
                       .runs = {runs[SIDE_BEFORE], runs[SIDE_AFTER]},
                       .rate = rate,
                       .excesses = g_array_new(false, false, sizeof(double)),
                       .typical = NAN};
    return family;
}

void family_free(Family *family) {
    if (!family) return;
    for (size_t i = 0; i <= MOST_HALVINGS; i++) error_rate_free(family->rates[i]);
    g_array_unref(family->excesses);
    g_free(family);
}

static int halvings_of(double share) {
    return (int)fmin(fmax(round(log2(FULL_WEIGHT_SHARE / share)), 0), MOST_HALVINGS);
}

static bool has_several_runs(const Family *family) {
    return family->runs[SIDE_BEFORE] + family->runs[SIDE_AFTER] > 2;
}

static Evidence summarize(const Family *family, const Reading *readings) {
    size_t before = family->runs[SIDE_BEFORE];
    return (Evidence){.measure = family->measure,
                      .sides = {summarize_runs(family->measure, readings, before),
                                summarize_runs(family->measure, readings + before, family->runs[SIDE_AFTER])}};
}

void family_add(Family *family, const Reading *readings, double share) {
    family->weights += ldexp(1, -halvings_of(share));
    family->largest_share = fmax(family->largest_share, share);
    // A flat profile may have no function of full weight.
    if (!has_several_runs(family) || share < fmin(FULL_WEIGHT_SHARE, family->largest_share / 2)) return;
    double excess = own_variation(summarize(family, readings).sides, 0).excess;
    g_array_append_val(family->excesses, excess);
}

Evidence family_evidence_at(Family *family, const Reading *readings, ErrorRate *rate) {
    Evidence evidence = summarize(family, readings);
    evidence.rate = rate;
    if (!has_several_runs(family)) return evidence;
    if (isnan(family->typical))
        family->typical =
            fmax(gsl_stats_median(&g_array_index(family->excesses, double, 0), 1, family->excesses->len), 0);
    evidence.variation = moderated_variation(evidence.sides, family->typical);
    return evidence;
}

Evidence family_evidence(Family *family, const Reading *readings, double share) {
    int halvings = halvings_of(share);
    if (!family->rates[halvings])
        family->rates[halvings] = error_rate_new(family->rate * fmin(ldexp(1, -halvings) / family->weights, 1));
    return family_evidence_at(family, readings, family->rates[halvings]);
}
