#include "experiments/compare/runs.h"

#include <string.h>

// Gaps are printed in microseconds, so closer rates than this cannot be told apart.
#define SAME_GAP_NS 1500
// Nor can median gaps within these shares of each other, from steady timers and from others.
#define SAME_STEADY_GAP 0.002
#define SAME_UNSTEADY_GAP 0.1

// Most functions are in few of the runs, so each has a list of those. Positions count from 1, and 0 ends a list.
typedef struct {
    const Share *share;
    size_t run, previous;
} Sighting;

static bool rates_differ(const Analysis *before, const Analysis *after) {
    double first = before->timing.period_ns, second = after->timing.period_ns;
    bool steady = before->timing.rule == TIMING_FIXED && after->timing.rule == TIMING_FIXED;
    return first > 0 && second > 0 &&
           fabs(first - second) > fmax(SAME_GAP_NS, (steady ? SAME_STEADY_GAP : SAME_UNSTEADY_GAP) * first);
}

static void find_lock(ComparedRuns *runs) {
    double fewest = INFINITY;
    for (size_t i = 0; i < runs->count; i++) {
        const Analysis *analysis = runs->runs[i].analysis;
        if (!analysis->suspected) continue;
        if (!runs->locked) runs->locked = analysis;
        fewest = fmin(fewest, analysis->effective_samples);
    }
    runs->lock_role = !runs->locked                                                  ? LOCK_ABSENT
                      : !is_one_run_a_side(runs)                                     ? LOCK_IN_SPREAD
                      : rates_differ(runs->runs[0].analysis, runs->runs[1].analysis) ? LOCK_TESTED
                                                                                     : LOCK_WIDENS;
    // A lock that shows in one run is as likely in the other at its rate.
    runs->lock_samples = runs->lock_role == LOCK_WIDENS ? fewest : INFINITY;
}

static void add_sightings(ComparedRuns *runs, GHashTable *number_of_name, size_t run) {
    const GArray *shares = runs->runs[run].analysis->shares;
    for (size_t i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(number_of_name, share->name));
        if (number == 0) {
            number = g_array_append_vals(runs->functions, &(ComparedFunction){.name = share->name}, 1)->len;
            g_hash_table_insert(number_of_name, (char *)share->name, GSIZE_TO_POINTER(number));
        }
        ComparedFunction *function = &g_array_index(runs->functions, ComparedFunction, number - 1);
        Sighting sighting = {share, run, function->last_sighting};
        function->last_sighting = g_array_append_val(runs->sightings, sighting)->len;
        function->share += share->share / (double)runs->count;
    }
}

static int by_falling_share(const void *a, const void *b) {
    const ComparedFunction *first = a, *second = b;
    return (first->share < second->share) - (first->share > second->share);
}

ComparedRuns *compared_runs_new(const GPtrArray *analyses, size_t before_count, const double *work) {
    ComparedRuns *runs = g_new(ComparedRuns, 1);
    *runs = (ComparedRuns){.analyses = analyses,
                           .count = analyses->len,
                           .counts = {before_count, analyses->len - before_count},
                           .runs = g_new(ComparedRun, analyses->len),
                           .functions = g_array_new(false, false, sizeof(ComparedFunction)),
                           .sightings = g_array_new(false, false, sizeof(Sighting))};
    g_autoptr(GHashTable) number_of_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < runs->count; i++) {
        const Analysis *analysis = analyses->pdata[i];
        const Profile *profile = analysis->profile;
        runs->runs[i] =
            (ComparedRun){analysis, profile->total.samples * profile->period_ns / 1e9 / (work ? work[i] : 1),
                          effective_samples(profile->total)};
        add_sightings(runs, number_of_name, i);
    }
    g_array_sort(runs->functions, by_falling_share);
    find_lock(runs);
    return runs;
}

void compared_runs_free(ComparedRuns *runs) {
    g_array_unref(runs->functions);
    g_array_unref(runs->sightings);
    g_free(runs->runs);
    g_free(runs);
}

const Profile *profile_without_period(const GPtrArray *analyses) {
    for (size_t i = 0; i < analyses->len; i++) {
        const Profile *profile = run_at(analyses, i)->profile;
        if (profile->period_ns == 0) return profile;
    }
    return NULL;
}

Reading run_reading(const ComparedRun *run, Measure measure, double share, double samples) {
    double whole = measure == MEASURE_TIME ? run->time_s : 1, unseen = fmin(run->analysis->shortfall.unseen, 1 - 1e-9);
    return (Reading){share * whole, samples / whole, whole * unseen / (1 - unseen)};
}

void read_function(const ComparedRuns *runs, const ComparedFunction *function, Measure measure, bool independent,
                   Reading *readings) {
    double most_samples = independent ? INFINITY : runs->lock_samples;
    for (size_t i = 0; i < runs->count; i++)
        readings[i] = run_reading(&runs->runs[i], measure, 0, fmin(runs->runs[i].samples, most_samples));
    for (size_t position = function->last_sighting; position > 0;) {
        const Sighting *sighting = &g_array_index(runs->sightings, Sighting, position - 1);
        const ComparedRun *run = &runs->runs[sighting->run];
        double samples = independent ? sighting->share->weighted_samples : sighting->share->effective_samples;
        readings[sighting->run] = run_reading(run, measure, sighting->share->share, fmin(samples, most_samples));
        position = sighting->previous;
    }
}

bool read_alike(const ComparedRuns *runs, const ComparedFunction *first, const ComparedFunction *second) {
    size_t here = first->last_sighting, there = second->last_sighting;
    while (here > 0 && there > 0) {
        const Sighting *a = &g_array_index(runs->sightings, Sighting, here - 1);
        const Sighting *b = &g_array_index(runs->sightings, Sighting, there - 1);
        if (a->run != b->run || a->share->share != b->share->share ||
            a->share->weighted_samples != b->share->weighted_samples ||
            a->share->effective_samples != b->share->effective_samples)
            return false;
        here = a->previous;
        there = b->previous;
    }
    return here == there;
}
