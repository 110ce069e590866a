#include "cli/pages/analyze_page.h"

#include "cli/output/text.h"

#include <math.h>

static const Share *share_at(const Analysis *analysis, size_t index) {
    return &g_array_index(analysis->shares, Share, index);
}

static void write_heading(Report *report, const Analysis *analysis) {
    const Profile *profile = analysis->profile;
    g_autofree char *file = g_path_get_basename(profile->name);
    g_autoptr(GString) words = g_string_new(samples_text(profile->total.samples).text);
    if (profile->event) g_string_append_printf(words, " of %.60s", profile->event);
    if (!isnan(analysis->duration_s)) g_string_append_printf(words, " in %s", seconds_text(analysis->duration_s).text);
    if (analysis->lockstep.threads > 1)
        g_string_append_printf(words, ", from %s threads", count_text((double)analysis->lockstep.threads).text);
    report_line(report, "%s: %s", file, words->str);
    Pace pace = analysis->lockstep.pace;
    ShortText rate = factor_text(profile->total.samples / analysis->duration_s), gap = seconds_text(pace.gap_ns / 1e9);
    if (pace.gap_ns > 0 && analysis->lockstep.threads > 1)
        report_line(report, "Rate achieved: %s Hz in all; a thread's samples are typically %s apart.", rate.text,
                    gap.text);
    else if (pace.gap_ns > 0)
        report_line(report, "Rate achieved: %s Hz; samples are typically %s apart.", rate.text, gap.text);
    if (effective_samples(profile->total) < 0.99 * profile->total.samples)
        report_line(report, "Their periods vary, so they say as much as %s of equal weight.",
                    count_text(effective_samples(profile->total)).text);
}

static void write_table(Report *report, const Analysis *analysis, size_t shown, double confidence) {
    g_autofree char *interval = g_strdup_printf("%s interval", percent_text(confidence).text);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < shown; i++) {
        const Share *share = share_at(analysis, i);
        g_autofree char *rank = share->best_rank == share->worst_rank
                                    ? g_strdup_printf("%zu", share->best_rank)
                                    : g_strdup_printf("%zu-%zu", share->best_rank, share->worst_rank);
        table_row(table, "function", share->name);
        table_count(table, "samples", round(share->samples));
        table_share(table, analysis->profile->inclusive ? "inclusive" : "self", share->share);
        table_shares(table, interval, share->interval.low, share->interval.high);
        table_text(table, "rank", rank);
    }
    report_table(report, table);
    size_t left_out = analysis->shares->len - shown;
    if (left_out > 0)
        report_line(report, "and %s more, of at most %s each; --top shows them", count_text((double)left_out).text,
                    percent_text(share_at(analysis, shown)->share).text);
}

// Names the stretches of the table in which neighbours cannot be told apart.
static void write_ties(Report *report, const Analysis *analysis, size_t shown) {
    if (analysis->shares->len == 1) return;
    g_autoptr(GString) ties = g_string_new(NULL);
    for (size_t first = 0, last; first < shown; first = last + 1) {
        for (last = first; share_at(analysis, last)->worst_rank > last + 1;) last++;
        if (last > first) g_string_append_printf(ties, "%s%zu-%zu", ties->len ? ", " : "", first + 1, last + 1);
    }
    if (ties->len == 0)
        report_paragraph(report, "The order of these functions is beyond sampling noise.");
    else
        report_paragraph(report, "Within ranks %s, a function cannot be told apart from the next.", ties->str);
}

static void append_sign(GString *words, const Analysis *analysis) {
    LockSign sign = analysis->lockstep.sign;
    ShortText support = percent_text(sign.support), changes = count_text((double)sign.changes);
    const char *unit = analysis->profile->inclusive ? "stack" : "function";
    if (sign.kind == SIGN_REPEAT && sign.stride == 1 && sign.changes == 0)
        g_string_append_printf(words, "%s of the samples show one %s, as they would if all met one point of a loop",
                               support.text, unit);
    else if (sign.kind == SIGN_REPEAT && sign.stride == 1)
        g_string_append_printf(words,
                               "%s of the samples lie in %s unbroken runs of one %s, as they would if they "
                               "crept along a loop",
                               support.text, count_text((double)sign.changes + 1).text, unit);
    else if (sign.kind == SIGN_REPEAT)
        g_string_append_printf(words, "%s of the samples follow a pattern that repeats every %zu", support.text,
                               sign.stride);
    else if (sign.kind == SIGN_PATTERN)
        g_string_append_printf(words, "a sample's place in a cycle of %zu explains %s of whether it shows a given %s",
                               sign.stride, support.text, unit);
    else if (sign.kind == SIGN_SLIPS)
        g_string_append_printf(words, "%s of the %s lasting changes of %s came just where the timer was held up",
                               support.text, changes.text, unit);
    else
        g_string_append_printf(words,
                               "the %s changes on a late sample and back on an early one, or the reverse, %s of "
                               "the time",
                               unit, support.text);
}

char *evidence_words(const Analysis *analysis) {
    const Lockstep *lockstep = &analysis->lockstep;
    bool by_cpu = lockstep->key == SERIES_BY_CPU;
    GString *words = g_string_new(NULL);
    if (lockstep->series > 1)
        g_string_printf(words, "%s %d, ", by_cpu ? "on CPU" : "in thread",
                        by_cpu ? lockstep->source.cpu : lockstep->source.tid);
    append_sign(words, analysis);
    if (lockstep->locked_series > 1)
        g_string_append_printf(words, "; %zu %s show signs", lockstep->locked_series, by_cpu ? "CPUs" : "threads");
    return g_string_free(words, false);
}

static void write_lockstep(Report *report, const Analysis *analysis) {
    const Lockstep *lockstep = &analysis->lockstep;
    ShortText rate = second_rate_text(lockstep);
    if (lockstep->verdict == LOCKSTEP_SUSPECTED) {
        g_autofree char *evidence = evidence_words(analysis);
        ShortText worth = factor_text(round(analysis->effective_samples));
        report_paragraph(report,
                         "Lockstep suspected: %s. The intervals are widened to those of %s independent "
                         "sample%s.%s",
                         evidence, worth.text, g_str_equal(worth.text, "1") ? "" : "s",
                         lockstep->sign.kind == SIGN_REPEAT && lockstep->sign.stride == 1
                             ? " A program that really stays so long in one function looks the same."
                             : "");
        return;
    }
    report_paragraph(report, "%s",
                     lockstep->verdict == LOCKSTEP_UNKNOWN ? "Lockstep unknown: the file has no order."
                     : lockstep->too_short ? "No lockstep seen, but there are too few samples to show it."
                                           : "No lockstep seen.");
    if (lockstep->pace.steady)
        report_line(report,
                    "A fixed rate can lock onto a loop with random work and leave no trace; a second recording "
                    "%s and simprof compare rule that out.",
                    rate.text);
    else if (lockstep->pace.gap_ns == 0)
        report_line(report, "If the rate was fixed, a second recording at another rate and simprof compare rule it "
                            "out.");
}

static void append_length_needed(GString *words, const Analysis *analysis, double precision) {
    double growth = analysis->growth, samples = ceil(growth * analysis->profile->total.samples);
    if (growth <= 1) {
        g_string_append_printf(words, "Every share is known to within %s each way.", points_text(precision).text);
        return;
    }
    g_string_append_printf(words, "To know every share to within %s, record ", points_text(precision).text);
    if (growth < 1.5)
        g_string_append_printf(words, "%.0f%% longer", ceil(100 * (growth - 1)));
    else
        g_string_append_printf(words, "%s times as long", factor_text(growth).text);
    g_string_append_printf(words, ": %s samples", count_text(samples).text);
    if (!isnan(analysis->duration_s))
        g_string_append_printf(words, ", or %s", seconds_text(growth * analysis->duration_s).text);
    g_string_append_c(words, '.');
}

static void conclude(Report *report, const Analysis *analysis, double precision) {
    const Share *top = share_at(analysis, 0);
    g_autofree char *name = name_words(top->name);
    g_autoptr(GString) words = g_string_new(NULL);
    if (analysis->lockstep.verdict == LOCKSTEP_SUSPECTED) {
        g_string_printf(
            words,
            "Do not trust these shares yet, and do not just record for longer. Record again %s "
            "and give both to simprof compare: if they agree the shares are real, and if not, believe the second.",
            second_rate_text(&analysis->lockstep).text);
    } else {
        g_string_printf(words, "%s has %s to %s of this run. ", name, percent_text(top->interval.low).text,
                        percent_text(top->interval.high).text);
        append_length_needed(words, analysis, precision);
    }
    report_conclusion(report, words->str);
}

void write_analyze_page(Report *report, const Analysis *analysis, size_t shown, double confidence, double precision) {
    write_heading(report, analysis);
    write_table(report, analysis, shown, confidence);
    write_ties(report, analysis, shown);
    write_lockstep(report, analysis);
    conclude(report, analysis, precision);
}
