#include "cli/pages/compare_words.h"

#include "cli/output/text.h"

// An end of an interval that lies beyond this factor is as good as none.
#define ENDLESS_RATIO 1000.0

ShortText ratio_text(double ratio) {
    if (ratio >= 100) return count_text(ratio);
    ShortText out;
    int decimals = ratio >= 10 ? 1 : ratio < 0.01 ? 4 : ratio < 0.1 || (ratio != 1 && fabs(ratio - 1) < 0.005) ? 3 : 2;
    g_snprintf(out.text, sizeof out.text, "%.*f", decimals, ratio);
    return out;
}

ShortText ratios_text(Interval interval) {
    ShortText out = {"any"};
    bool has_low = interval.low > 1 / ENDLESS_RATIO, has_high = interval.high < ENDLESS_RATIO;
    int decimals = 2;
    if (has_low && has_high && g_str_equal(ratio_text(interval.low).text, ratio_text(interval.high).text) &&
        tell_apart(interval.low, interval.high, 6, &decimals))
        g_snprintf(out.text, sizeof out.text, "%.*f to %.*f", decimals, interval.low, decimals, interval.high);
    else if (has_low && has_high)
        g_snprintf(out.text, sizeof out.text, "%.16s to %.16s", ratio_text(interval.low).text,
                   ratio_text(interval.high).text);
    else if (has_low)
        g_snprintf(out.text, sizeof out.text, "%.24s or more", ratio_text(interval.low).text);
    else if (has_high)
        g_snprintf(out.text, sizeof out.text, "%.24s or less", ratio_text(fmax(interval.high, 1e-4)).text);
    return out;
}

static bool is_on_both_sides(const Difference *difference) {
    return !difference->function || (difference->shares[SIDE_BEFORE] > 0 && difference->shares[SIDE_AFTER] > 0);
}

const char *verdict_text(const Comparison *comparison, const Difference *difference) {
    Change change = difference->change;
    if (!change_is_clear(change)) return "none";
    if (!change.changed) return is_one_run_a_side(comparison->runs) ? "differs" : "under threshold";
    if (is_on_both_sides(difference)) return change.ratio > 1 ? "grew" : "shrank";
    return change.ratio > 1 ? "appeared" : "disappeared";
}

char *lock_words(const Comparison *comparison) {
    const ComparedRuns *runs = comparison->runs;
    g_autofree char *file = g_path_get_basename(runs->locked->profile->name);
    if (runs->lock_role == LOCK_IN_SPREAD)
        return g_strdup_printf("Lockstep is suspected in %s. A lock's error moves from run to run, so it counts as "
                               "part of their variation",
                               file);
    if (runs->lock_role == LOCK_WIDENS)
        return g_strdup_printf("Lockstep is suspected in %s, so the functions' intervals are widened and can hide a "
                               "real change%s. Several runs a side would settle it",
                               file, comparison->measure == MEASURE_TIME ? "; the total's is not" : "");
    return g_strdup_printf("Lockstep is suspected in %s, and the rates differ: %s", file,
                           comparison->changed ? "if the program is the same, these changes confirm the lock"
                           : comparison->clear ? "the lock could explain these differences"
                                               : "the two agree, so any lock did no harm that these samples can show");
}

static void add_runs_needed(GString *words, const Comparison *comparison, size_t runs) {
    if (runs == 0) {
        g_string_append_printf(words, "longer recordings, as even %d runs a side would not do", MOST_RUNS_A_SIDE);
        return;
    }
    g_string_append_printf(words, "about %zu runs a side", runs);
    if (is_one_run_a_side(comparison->runs))
        g_string_append_printf(words, ", if runs vary by %s", percent_text(ASSUMED_VARIATION).text);
}

char *weak_gate_words(const Comparison *comparison, const Gate *gate) {
    g_autofree char *name = name_words(gate->largest->function->name);
    GString *words = g_string_new("The gate is too weak to tell: ");
    if (comparison->measure == MEASURE_SHARE && gate->largest->shares[SIDE_BEFORE] == 1 && !comparison->runs->locked) {
        g_string_append_printf(words, "%s has every sample, so its share cannot grow. Compare --by time", name);
    } else {
        g_string_append_printf(words, "it could have missed a doubling of %s. It needs ", name);
        add_runs_needed(words, comparison, gate->runs_needed);
    }
    return g_string_free(words, false);
}

static void add_total(GString *words, const Comparison *comparison) {
    Change change = comparison->total.change;
    bool clear = change_is_clear(change), lone = is_one_run_a_side(comparison->runs);
    const char *subject = !clear                    ? "The total shows no change:"
                          : lone && !change.changed ? "In all, the second run took"
                                                    : "In all, the program takes";
    ShortText range = ratios_text(change.interval);
    g_string_append_printf(words, "%s %s times as long%s, %s%s. ", subject, ratio_text(change.ratio).text,
                           comparison->per_work ? " for the same work" : "",
                           g_str_equal(range.text, "any") ? "though any ratio would fit" : range.text,
                           clear && !lone && !change.changed ? ", which is under the threshold" : "");
}

// Such as "3 functions changed, most of all parse, which takes 1.52 times as long, 1.47 to 1.57. "
static void add_functions(GString *words, const Comparison *comparison, size_t count, const char *verb,
                          const Difference *top) {
    g_autofree char *name = name_words(top->function->name);
    g_string_append_printf(words, "%s function%s %s%s %s, ", count_text((double)count).text, count == 1 ? "" : "s",
                           verb,
                           count == 1                ? ":"
                           : comparison->has_watched ? ", among them"
                                                     : ", most of all",
                           name);
    if (!is_on_both_sides(top))
        g_string_append_printf(words, "which %s. ", top->change.ratio > 1 ? "appeared" : "disappeared");
    else if (comparison->measure == MEASURE_TIME)
        g_string_append_printf(words, "at %s times as long, %s. ", ratio_text(top->change.ratio).text,
                               ratios_text(top->change.interval).text);
    else
        g_string_append_printf(words, "from %s to %s. ", percent_text(top->shares[SIDE_BEFORE]).text,
                               percent_text(top->shares[SIDE_AFTER]).text);
}

// The first function that changed, or with `changed` false, that differs clearly without that. NULL if there is none.
static const Difference *first_clear(const Comparison *comparison, bool changed) {
    for (size_t i = 0; i < comparison->differences->len; i++) {
        const Difference *difference = difference_at(comparison, i);
        if (change_is_clear(difference->change) && difference->change.changed == changed) return difference;
    }
    return NULL;
}

static void add_unsettled(GString *words, const Comparison *comparison, const Difference *difference) {
    g_string_append(words, "Two runs of one program can differ so. To settle it takes ");
    double ratio = difference->change.ratio;
    // A function that one run lacks has no ratio to plan for, and no size to plan from.
    add_runs_needed(words, comparison,
                    is_on_both_sides(difference)
                        ? comparison_runs_needed(comparison, difference, fmax(ratio, 1 / ratio))
                        : FEWEST_ADVISED_RUNS);
    g_string_append(words, ". ");
}

static void add_findings(GString *words, const Comparison *comparison) {
    bool by_time = comparison->measure == MEASURE_TIME, lone = is_one_run_a_side(comparison->runs);
    const Difference *unsettled = first_clear(comparison, false);
    if (by_time) add_total(words, comparison);
    if (comparison->changed > 0)
        add_functions(words, comparison, comparison->changed, "changed", first_clear(comparison, true));
    else if (unsettled)
        add_functions(words, comparison, comparison->clear, lone ? "differed" : "moved by less than the threshold",
                      unsettled);
    else
        g_string_append(words, by_time ? "No function shows a change. " : "No change is detectable. ");
    if (by_time && change_is_clear(comparison->total.change) && !unsettled) unsettled = &comparison->total;
    if (lone && unsettled && comparison->changed == 0 && !comparison->total.change.changed)
        add_unsettled(words, comparison, unsettled);
    if (comparison->scaled_together)
        g_string_append(words, "Everything scales together, with much the same shares: if the recordings only differ "
                               "in length, compare them --by share, or give their --work. ");
}

static void add_power(GString *words, const Comparison *comparison, const Gate *gate) {
    g_autofree char *name = name_words(gate->largest->function->name);
    double share = gate->largest->shares[SIDE_BEFORE];
    if (!(gate->detectable_ratio < ENDLESS_RATIO))
        g_string_append_printf(words, "These profiles could miss a change of almost any size in %s. ", name);
    else if (comparison->measure == MEASURE_TIME)
        g_string_append_printf(words, "If %s took %s times as long, that would be found four times in five. ", name,
                               ratio_text(gate->detectable_ratio).text);
    else
        g_string_append_printf(words, "A rise of %s in %s, from %s, would be found four times in five. ",
                               points_text(gate->largest->detectable_share).text, name, percent_text(share).text);
}

char *comparison_conclusion(const Comparison *comparison, const Gate *gate) {
    GString *words = g_string_new(NULL);
    add_findings(words, comparison);
    if (gate->verdict == GATE_TOO_WEAK) {
        g_autofree char *weakness = weak_gate_words(comparison, gate);
        g_string_append_printf(words, "%s.", weakness);
    } else if (gate->verdict == GATE_FAILED) {
        g_autofree char *name = name_words(gate->cause->function ? gate->cause->function->name : "the total");
        g_string_append_printf(words, "The gate fails: %s %s.", name, verdict_text(comparison, gate->cause));
    } else {
        if (comparison->changed == 0 && !comparison->total.change.changed) add_power(words, comparison, gate);
        if (gate->rule != GATE_OFF) g_string_append(words, "The gate passes.");
    }
    return g_strchomp(g_string_free(words, false));
}
