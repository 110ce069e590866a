#include "experiments/compare/compare.h"

#include "base/arithmetic.h"
#include "base/choice.h"

#include <string.h>

// The total's part of the chance of a false alarm. The functions share the rest.
#define TOTAL_PART 0.25

// A function that was asked for by name is no stray, however small.
static double weighing_share(const Difference *difference) {
    return difference->watched ? fmax(difference->function->share, FULL_WEIGHT_SHARE) : difference->function->share;
}

static Evidence evidence_of(const Comparison *comparison, const Difference *difference, Measure measure,
                            bool independent) {
    const ComparedRuns *runs = comparison->runs;
    g_autofree Reading *readings = g_new(Reading, runs->count);
    if (difference->function) {
        read_function(runs, difference->function, measure, independent, readings);
        return family_evidence(comparison->families[measure], readings, weighing_share(difference));
    }
    // A lock moves samples between functions, but leaves their number alone.
    for (size_t i = 0; i < runs->count; i++)
        readings[i] = run_reading(&runs->runs[i], measure, 1, runs->runs[i].samples);
    return family_evidence_at(comparison->families[measure], readings, comparison->total_rate);
}

static bool watch(Comparison *comparison, const char *name, GError **error) {
    const GArray *functions = comparison->runs->functions;
    for (size_t i = 0; i < functions->len; i++)
        if (strcmp(g_array_index(functions, ComparedFunction, i).name, name) == 0)
            return g_array_index(comparison->differences, Difference, i).watched = true;
    const char *nearest = choice_nearest(&(Choices){functions->data, functions->len, sizeof(ComparedFunction)}, name);
    if (nearest) return fail_input(error, "no profile has a sample in '%s'; did you mean '%s'?", name, nearest);
    return fail_input(error, "no profile has a sample in '%s'; --inclusive also counts what a function calls", name);
}

static void gather_family(Comparison *comparison, Measure measure, double rate) {
    const ComparedRuns *runs = comparison->runs;
    g_autofree Reading *readings = g_new(Reading, runs->count);
    comparison->families[measure] = family_new(measure, runs->counts, rate);
    for (size_t i = 0; i < comparison->differences->len; i++) {
        const Difference *difference = difference_at(comparison, i);
        read_function(runs, difference->function, measure, needs_no_widening(runs), readings);
        family_add(comparison->families[measure], readings, weighing_share(difference));
    }
}

static void judge_time(const Comparison *comparison, Difference *difference) {
    Evidence evidence = evidence_of(comparison, difference, MEASURE_TIME, needs_no_widening(comparison->runs));
    for (Side side = 0; side < SIDE_COUNT; side++) difference->times_s[side] = evidence.sides[side].mean.value;
    difference->change = estimate_change(&evidence, comparison->threshold);
}

static void judge_share(const Comparison *comparison, Difference *difference) {
    Evidence evidence = evidence_of(comparison, difference, MEASURE_SHARE, needs_no_widening(comparison->runs));
    for (Side side = 0; side < SIDE_COUNT; side++) difference->shares[side] = evidence.sides[side].mean.value;
    difference->change = estimate_change(&evidence, comparison->threshold);
    difference->share_change = share_difference_interval(&evidence, difference->change);
    difference->detectable_share = detectable_value(&evidence, comparison->threshold) - difference->shares[SIDE_BEFORE];
}

// Had one function alone moved the total by some ratio, the odds of the others would have moved by that ratio, and had
// all, by none. This is for odds that are nearer to the first.
static bool stands_out(Change odds, Change total) {
    return change_is_clear(odds) && fabs(log(odds.ratio)) > fabs(log(total.ratio)) / 2;
}

static void judge_total(Comparison *comparison) {
    judge_time(comparison, &comparison->total);
    // A timer counts the total far better than its interval allows, and there is only one of it to go astray.
    comparison->total.change.changed = change_exceeds(comparison->total.change, comparison->threshold);
}

static void judge_functions(Comparison *comparison) {
    Change total = comparison->total.change, odds = {0};
    size_t large = 0, following = 0, standing_out = 0;
    for (size_t i = 0; i < comparison->differences->len; i++) {
        Difference *difference = &g_array_index(comparison->differences, Difference, i);
        const ComparedFunction *function = difference->function;
        // Most functions of a big profile have the same few counts, and so stand side by side.
        if (i > 0 && difference->watched == difference[-1].watched &&
            read_alike(comparison->runs, function, difference[-1].function)) {
            *difference = difference[-1];
            difference->function = function;
        } else {
            judge_share(comparison, difference);
            odds = difference->change;
            if (comparison->measure == MEASURE_TIME) judge_time(comparison, difference);
        }
        comparison->changed += difference->change.changed;
        comparison->clear += change_is_clear(difference->change);
        if (function->share < FULL_WEIGHT_SHARE) continue;
        large++;
        following += change_is_clear(difference->change) && (difference->change.ratio > 1) == (total.ratio > 1);
        standing_out += stands_out(odds, total);
    }
    comparison->scaled_together = comparison->measure == MEASURE_TIME && change_is_clear(total) &&
                                  following >= MIN(large, 2) && standing_out == 0;
}

static int rank_of(const Difference *difference) {
    return 4 * difference->watched + 2 * difference->change.changed + change_is_clear(difference->change);
}

// A difference that may be noise is no reason to come before a large function.
static double size_of(const Difference *difference) {
    const double *values = isnan(difference->times_s[SIDE_BEFORE]) ? difference->shares : difference->times_s;
    return change_is_clear(difference->change) ? fabs(values[SIDE_AFTER] - values[SIDE_BEFORE])
                                               : values[SIDE_AFTER] + values[SIDE_BEFORE];
}

static int by_importance(const void *a, const void *b) {
    const Difference *first = a, *second = b;
    if (rank_of(first) != rank_of(second)) return rank_of(second) - rank_of(first);
    double larger = size_of(second) - size_of(first);
    return larger != 0 ? (larger > 0) - (larger < 0) : strcmp(first->function->name, second->function->name);
}

Comparison *compare_profiles(const GPtrArray *analyses, const CompareRequest *request, GError **error) {
    ComparedRuns *runs = compared_runs_new(analyses, request->before_count, request->work);
    double rate = 1 - request->confidence, usual_threshold = is_one_run_a_side(runs) ? LONE_RUN_FACTOR - 1 : 0;
    g_autoptr(Comparison) comparison = g_new(Comparison, 1);
    *comparison = (Comparison){.measure = request->measure,
                               .confidence = request->confidence,
                               .threshold = isnan(request->threshold) ? usual_threshold : request->threshold,
                               .per_work = request->work != NULL,
                               .has_watched = request->watched != NULL,
                               .runs = runs,
                               .differences = g_array_sized_new(false, false, sizeof(Difference), runs->functions->len),
                               .total_rate = error_rate_new(rate * TOTAL_PART)};
    for (size_t i = 0; i < runs->functions->len; i++) {
        Difference difference = {.function = &g_array_index(runs->functions, ComparedFunction, i),
                                 .times_s = {NAN, NAN}};
        g_array_append_val(comparison->differences, difference);
    }
    for (const char *const *name = request->watched; name && *name; name++)
        if (!watch(comparison, *name, error)) return NULL;
    gather_family(comparison, MEASURE_SHARE, rate);
    if (request->measure == MEASURE_TIME) {
        gather_family(comparison, MEASURE_TIME, rate * (1 - TOTAL_PART));
        judge_total(comparison);
    }
    judge_functions(comparison);
    g_array_sort(comparison->differences, by_importance);
    return g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison) {
    if (!comparison) return;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) family_free(comparison->families[measure]);
    error_rate_free(comparison->total_rate);
    g_array_unref(comparison->differences);
    compared_runs_free(comparison->runs);
    g_free(comparison);
}

double comparison_detectable_ratio(const Comparison *comparison, const Difference *difference, double threshold) {
    Evidence evidence = evidence_of(comparison, difference, comparison->measure, needs_no_widening(comparison->runs));
    return detectable_ratio(&evidence, threshold);
}

size_t comparison_runs_needed(const Comparison *comparison, const Difference *difference, double ratio) {
    const size_t *counts = comparison->runs->counts;
    Evidence evidence = evidence_of(comparison, difference, comparison->measure, true);
    if (is_one_run_a_side(comparison->runs))
        evidence.variation =
            (Variation){.excess = square(ASSUMED_VARIATION), .noise = evidence.sides[SIDE_BEFORE].noise};
    size_t fewest = MAX(MIN(counts[SIDE_BEFORE], counts[SIDE_AFTER]) + 1, FEWEST_ADVISED_RUNS);
    return runs_to_detect(&evidence, ratio, fewest, MOST_RUNS_A_SIDE);
}
