// Each run meets the program's loop at a new phase, so runs are replicates even under a lock. With weights w that add
// up to 1, the pooled share p = sum(w p[i]) of k runs has the variance (Cochran, "Sampling Techniques", chapter 9)
//
//     k / (k - 1) sum(w^2 (p[i] - p)^2).
//
// What that holds beyond sampling noise is raised by (t / z)^2. Runs whose sampled points stood still can agree by
// chance, so they keep the part 1 - (risk / 2)^(1 / k) of their doubt: Clopper and Pearson's bound for k of k.
#include "experiments/analyze/estimate.h"

#include "base/arithmetic.h"

#include <gsl/gsl_cdf.h>

// A run weighs its time, or its samples where some run's period is unknown.
static double weight_of(const Estimate *estimate, const Analysis *run) {
    double samples = run->profile->total.samples;
    return estimate->time_s > 0 ? samples * run->timing.period_ns / 1e9 / estimate->time_s
                                : samples / estimate->samples;
}

// What the runs that show a function add up to, beyond its Share.
typedef struct {
    double squares, products; // sum(w^2 p^2) and sum(w^2 p)
    double reciprocal;        // sum(w^2 / n) for its own weighted samples n, less that for the runs' effective samples
} Spread;

typedef struct {
    GHashTable *number_of_name; // a function's place in the shares and the spreads, from 1
    GArray *spreads;
    double squared_weights, reciprocal; // sum(w^2), and sum(w^2 / n) for the runs' effective samples n
    double cut;                         // the share that may belong to a function that no run shows
    double doubt;                       // the widest margin of a run whose sampled points stood still
    bool randomised;
} Pool;

static void add_run(Pool *pool, GArray *shares, const Analysis *run, double weight) {
    double cut = run->cut_share + run->first_share, samples = effective_samples(run->profile->total);
    pool->cut += weight * cut;
    pool->squared_weights += square(weight);
    pool->reciprocal += square(weight) / samples;
    pool->randomised &= timing_is_randomised(&run->timing);
    if (run->dependence.standing)
        pool->doubt = fmax(pool->doubt, fmin(run->dependence.margin + 1 / sqrt(run->dependence.most_samples), 1));
    for (size_t i = 0; i < run->shares->len; i++) {
        const Share *own = &g_array_index(run->shares, Share, i);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(pool->number_of_name, own->name));
        if (number == 0) {
            number = g_array_append_vals(shares, &(Share){.name = own->name}, 1)->len;
            g_array_set_size(pool->spreads, number);
            g_hash_table_insert(pool->number_of_name, (char *)own->name, GSIZE_TO_POINTER(number));
        }
        Share *share = &g_array_index(shares, Share, number - 1);
        share->samples += own->samples;
        share->share = fmin(share->share + weight * own->share, 1);
        share->cut += weight * (own->cut - cut);
        share->first += weight * own->first;
        share->effect += weight * fmax(own->effect - 1, 0);
        Spread *spread = &g_array_index(pool->spreads, Spread, number - 1);
        spread->squares += square(weight * own->share);
        spread->products += square(weight) * own->share;
        spread->reciprocal += square(weight) * (1 / own->weighted_samples - 1 / samples);
    }
}

static Dependence pool_runs(Estimate *estimate, Confidence confidence) {
    g_autoptr(GHashTable) number_of_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) spreads = g_array_new(false, true, sizeof(Spread));
    Pool pool = {number_of_name, spreads, .randomised = true};
    for (size_t i = 0; i < estimate->runs->len; i++)
        add_run(&pool, estimate->shares, run_at(estimate->runs, i), weight_of(estimate, run_at(estimate->runs, i)));
    double k = estimate->runs->len, risk = (1 - confidence.level) / 2, t = gsl_cdf_tdist_Qinv(risk, k - 1);
    for (size_t i = 0; i < estimate->shares->len; i++) {
        Share *share = &g_array_index(estimate->shares, Share, i);
        Spread spread = g_array_index(spreads, Spread, i);
        double p = share->share;
        double variance = k / (k - 1) * (spread.squares - 2 * p * spread.products + p * p * pool.squared_weights);
        share->cut += pool.cut;
        share->weighted_samples = 1 / (pool.reciprocal + spread.reciprocal);
        double excess = variance * share->weighted_samples / (p * (1 - p) + DBL_EPSILON) - 1;
        share->effect = pool.randomised ? 1 + share->effect : 1 + square(t / confidence.z) * fmax(excess, 0);
    }
    shares_sort(estimate->shares);
    estimate->effective_samples = 1 / pool.reciprocal;
    // What a lock does to one share it can do to any, even one that it has hidden in every run.
    const Share *top = shares_nearest_half(estimate->shares);
    return (Dependence){.most_samples = estimate->suspect ? top->weighted_samples / top->effect : INFINITY,
                        .margin = pool.doubt * (1 - pow(risk, 1 / k)),
                        .standing = pool.doubt > 0};
}

static Interval interval_of(const Share *share, double effect, const Dependence *dependence, double unseen, double z) {
    double least = fmax(share->share - share->first, 0), most = fmin(share->share + share->cut, 1);
    Interval seen = {robust_interval(least, share->weighted_samples, effect, dependence, z).low,
                     robust_interval(most, share->weighted_samples, effect, dependence, z).high};
    return interval_with_unseen(seen, unseen);
}

// Of the samples that were due; 1 where the file cannot tell.
static double share_arrived(const Analysis *run) {
    return fmin(profile_samples_taken(run->profile) / run->shortfall.due, 1);
}

static bool is_needier(const Analysis *run, const Analysis *than) {
    return run->shortfall.unseen != than->shortfall.unseen ? run->shortfall.unseen > than->shortfall.unseen
                                                           : share_arrived(run) < share_arrived(than);
}

// No length of recording shrinks the unseen time or threads' first samples, so sampling noise gets what they leave.
static double growth_needed(const Estimate *estimate, Confidence confidence, double precision) {
    double left = precision - estimate->unseen - estimate->first_share;
    return shares_growth_needed(estimate->shares, confidence, left > 0 ? left : precision);
}

Estimate *estimate_new(const GPtrArray *runs, double level, double precision) {
    Confidence confidence = confidence_of(level);
    const Analysis *first = runs->pdata[0];
    Estimate *estimate = g_new(Estimate, 1);
    *estimate = (Estimate){.runs = runs,
                           .shares = g_array_new(false, false, sizeof(Share)),
                           .neediest = first,
                           .effective_samples = effective_samples(first->profile->total)};
    double due = 0, waits = 0, cut = 0;
    for (size_t i = 0; i < runs->len; i++) {
        const Analysis *run = runs->pdata[i];
        double own = run->profile->total.samples / (1 - run->shortfall.unseen);
        estimate->samples += run->profile->total.samples;
        estimate->duration_s += run->duration_s;
        estimate->time_s += run->timing.period_ns > 0 ? run->profile->total.samples * run->timing.period_ns / 1e9 : NAN;
        due += own;
        waits += run->shortfall.cause == SHORTFALL_GAPS ? own * run->shortfall.unseen : 0;
        cut = fmax(cut, run->cut_share + run->first_share);
        estimate->first_share = fmax(estimate->first_share, run->first_share);
        if (run->suspected && !estimate->suspect) estimate->suspect = run;
        if (is_needier(run, estimate->neediest)) estimate->neediest = run;
    }
    estimate->unseen = 1 - estimate->samples / due;

    if (runs->len == 1) g_array_append_vals(estimate->shares, first->shares->data, first->shares->len);
    Dependence dependence = runs->len == 1 ? first->dependence : pool_runs(estimate, confidence);
    estimate->widened =
        apply_dependence(estimate->shares, &dependence, confidence) && (runs->len > 1 || first->suspected);
    estimate->standing = dependence.standing && dependence.margin > confidence.z / sqrt(estimate->effective_samples);
    for (size_t i = 0; i < estimate->shares->len; i++) {
        Share *share = &g_array_index(estimate->shares, Share, i);
        share->interval = interval_of(share, share->effect, &dependence, estimate->unseen, confidence.z);
        share->narrow = interval_of(share, fmin(share->effect, 1), &INDEPENDENT,
                                    fmax(1 - estimate->samples / (due - waits), 0), confidence.z);
    }
    Share unlisted = {.weighted_samples = estimate->effective_samples, .cut = cut};
    estimate->unlisted_high = interval_of(&unlisted, 1, &dependence, estimate->unseen, confidence.z).high;
    shares_set_ranks(estimate->shares, confidence, estimate->unseen);
    estimate->growth = estimate->widened ? NAN : growth_needed(estimate, confidence, precision);
    if (estimate->widened)
        estimate->effective_samples =
            fmin(estimate->effective_samples, shares_nearest_half(estimate->shares)->effective_samples);
    return estimate;
}

void estimate_free(Estimate *estimate) {
    if (estimate) g_array_unref(estimate->shares);
    g_free(estimate);
}
