#include "experiments/compare.h"

#include "base/arithmetic.h"

#include <string.h>

// Gaps are printed in microseconds, so closer rates than this cannot be told apart.
#define SAME_GAP_NS 1500
// Nor can median gaps within these shares of each other, from steady timers and from others.
#define SAME_STEADY_GAP 0.002
#define SAME_UNSTEADY_GAP 0.1

static const Analysis *first_locked(GPtrArray *const sides[SIDE_COUNT]) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side]->len; i++) {
            const Analysis *analysis = sides[side]->pdata[i];
            if (analysis->suspected) return analysis;
        }
    return NULL;
}

static bool rates_differ(const Analysis *before, const Analysis *after) {
    double first = before->timing.period_ns, second = after->timing.period_ns;
    bool steady = before->timing.rule == TIMING_FIXED && after->timing.rule == TIMING_FIXED;
    return first > 0 && second > 0 &&
           fabs(first - second) > fmax(SAME_GAP_NS, (steady ? SAME_STEADY_GAP : SAME_UNSTEADY_GAP) * first);
}

static LockRole role_of_lock(GPtrArray *const sides[SIDE_COUNT]) {
    return rates_differ(sides[SIDE_BEFORE]->pdata[0], sides[SIDE_AFTER]->pdata[0]) ? LOCK_TESTED : LOCK_WIDENS;
}

static Difference *difference_of(GArray *differences, GHashTable *index_of_name, const char *name) {
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(index_of_name, name));
    if (number == 0) {
        number = g_array_append_vals(differences, &(Difference){.name = name}, 1)->len;
        g_hash_table_insert(index_of_name, (char *)name, GSIZE_TO_POINTER(number));
    }
    return &g_array_index(differences, Difference, number - 1);
}

// Leaves plain sums in each function's side: of shares, their squares, and 1 / n beyond that of its whole profile.
static void add_run(GArray *differences, GHashTable *index_of_name, Side side, const Analysis *analysis) {
    for (size_t i = 0; i < analysis->shares->len; i++) {
        const Share *share = &g_array_index(analysis->shares, Share, i);
        RunShares *sums = &difference_of(differences, index_of_name, share->name)->sides[side];
        sums->mean += share->share;
        sums->squares += square(share->share);
        sums->samples += 1 / share->effective_samples - 1 / analysis->effective_samples;
    }
}

// The mean of k shares is worth k^2 / sum(1 / n) samples. A run that lacks a function gives it a share of 0.
static void finish_side(GArray *differences, Side side, const GPtrArray *analyses) {
    double runs = analyses->len, reciprocals = 0;
    for (size_t i = 0; i < analyses->len; i++) reciprocals += 1 / ((Analysis *)analyses->pdata[i])->effective_samples;
    for (size_t i = 0; i < differences->len; i++) {
        RunShares *sums = &g_array_index(differences, Difference, i).sides[side];
        *sums = (RunShares){analyses->len, sums->mean / runs, fmax(sums->squares - square(sums->mean) / runs, 0),
                            square(runs) / (reciprocals + sums->samples)};
    }
}

static int by_importance(const void *a, const void *b) {
    const Difference *first = a, *second = b;
    if (first->changed != second->changed) return second->changed - first->changed;
    double larger = fabs(second->sides[SIDE_AFTER].mean - second->sides[SIDE_BEFORE].mean) -
                    fabs(first->sides[SIDE_AFTER].mean - first->sides[SIDE_BEFORE].mean);
    return larger != 0 ? (larger > 0) - (larger < 0) : strcmp(first->name, second->name);
}

static void estimate_all(Comparison *comparison, double confidence) {
    GArray *differences = comparison->differences;
    g_autoptr(ChangeEstimator) estimator = change_estimator_new(confidence, differences->len);
    for (size_t i = 0; i < differences->len; i++) {
        Difference *difference = &g_array_index(differences, Difference, i);
        difference->change = estimate_change(estimator, difference->sides[SIDE_BEFORE], difference->sides[SIDE_AFTER]);
        difference->changed = difference->change.interval.low > 0 || difference->change.interval.high < 0;
        comparison->changed += difference->changed;
    }
    g_array_sort(differences, by_importance);
    for (size_t i = 0; i < differences->len; i++) {
        const Difference *difference = &g_array_index(differences, Difference, i);
        if (i == 0 || difference->change.detectable > comparison->least_sure->change.detectable)
            comparison->least_sure = difference;
    }
}

Comparison *compare_profiles(GPtrArray *const sides[SIDE_COUNT], double confidence) {
    Comparison *comparison = g_new(Comparison, 1);
    *comparison =
        (Comparison){.differences = g_array_new(false, false, sizeof(Difference)), .locked = first_locked(sides)};
    if (comparison->locked) comparison->lock_role = role_of_lock(sides);
    g_autoptr(GHashTable) index_of_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side]->len; i++) {
            // A lock that shows in one run is as likely in the others at its rate.
            Analysis *run = sides[side]->pdata[i];
            if (comparison->locked) {
                const Dependence *dependence =
                    comparison->lock_role == LOCK_WIDENS ? &comparison->locked->dependence : &INDEPENDENT;
                apply_dependence(run->shares, dependence, confidence_of(confidence));
                run->effective_samples = g_array_index(run->shares, Share, 0).effective_samples;
            }
            add_run(comparison->differences, index_of_name, side, sides[side]->pdata[i]);
        }
    for (Side side = 0; side < SIDE_COUNT; side++) finish_side(comparison->differences, side, sides[side]);
    estimate_all(comparison, confidence);
    return comparison;
}

void comparison_free(Comparison *comparison) {
    if (!comparison) return;
    g_array_unref(comparison->differences);
    g_free(comparison);
}
