#include "cli/pages/compare_page.h"

#include "cli/output/text.h"
#include "cli/pages/compare_words.h"
#include "cli/pages/interval_plot.h"

static const char *row_name(const Difference *difference) {
    return difference->function ? difference->function->name : "(total)";
}

static void write_side(Report *report, const char *title, const ComparedRun *runs, size_t count) {
    const Profile *first = runs->analysis->profile;
    if (count == 1) {
        g_autofree char *file = g_path_get_basename(first->name);
        double period = first->period_ns / 1e9;
        report_line(report, "%s: %s, %s%s%s", title, file, counted(first->total.samples, "sample").text,
                    period > 0 ? " of " : "", period > 0 ? seconds_text(period).text : "");
        return;
    }
    double samples = 0;
    for (size_t i = 0; i < count; i++) samples += runs[i].analysis->profile->total.samples;
    report_line(report, "%s: %zu runs, %s samples in all", title, count, count_text(samples).text);
}

// Points go without a percent sign, which would pass for a relative change.
static void add_points(Table *table, const char *heading, double low, double high) {
    double largest = 100 * fmax(fabs(low), fabs(high));
    int decimals = largest >= 0.995 || largest == 0 ? 1 : largest >= 0.0995 ? 2 : 3;
    bool is_range = !isnan(high) && tell_apart(100 * low, 100 * high, 5, &decimals);
    g_autofree char *text = !is_range ? g_strdup_printf("%+.*f", decimals, 100 * low)
                                      : g_strdup_printf("%+.*f to %+.*f", decimals, 100 * low, decimals, 100 * high);
    table_figure(table, heading, text);
}

static void add_ratio(Table *table, const char *heading, double ratio) {
    table_figure(table, heading, ratio > 0 && isfinite(ratio) ? ratio_text(ratio).text : NULL);
}

static void add_row(Table *table, const Comparison *comparison, const Difference *difference) {
    g_autofree char *interval = g_strdup_printf("%s\ninterval", percent_text(comparison->confidence).text);
    table_row(table, "function", row_name(difference));
    if (comparison->measure == MEASURE_TIME) {
        table_seconds(table, "before", difference->times_s[SIDE_BEFORE]);
        table_seconds(table, "after", difference->times_s[SIDE_AFTER]);
        add_ratio(table, "times\nas long", difference->change.ratio);
        table_figure(table, interval, ratios_text(difference->change.interval).text);
    } else {
        table_share(table, "before", difference->shares[SIDE_BEFORE]);
        table_share(table, "after", difference->shares[SIDE_AFTER]);
        add_points(table, "change in\npoints", difference->shares[SIDE_AFTER] - difference->shares[SIDE_BEFORE], NAN);
        add_points(table, interval, difference->share_change.low, difference->share_change.high);
        add_ratio(table, "odds\nratio", difference->change.ratio);
    }
    table_text(table, "change", verdict_text(comparison, difference));
}

static void write_table(Report *report, const Comparison *comparison, size_t shown) {
    g_autoptr(Table) table = table_new();
    if (comparison->measure == MEASURE_TIME) add_row(table, comparison, &comparison->total);
    size_t changed = comparison->changed, left_out = comparison->differences->len - shown;
    for (size_t i = 0; i < shown; i++) {
        add_row(table, comparison, difference_at(comparison, i));
        changed -= difference_at(comparison, i)->change.changed;
    }
    report_table(report, table);
    if (left_out > 0)
        report_line(report, "and %s more, of which %s changed; --top shows them", count_text((double)left_out).text,
                    changed > 0 ? count_text((double)changed).text : "none");
}

static void add_measure(GString *words, const Comparison *comparison) {
    if (comparison->measure == MEASURE_TIME) {
        g_string_append_printf(words, "Times are samples times their period, for one %s.",
                               comparison->per_work ? "unit of work" : "run");
        return;
    }
    g_string_append(words, "These are shares, so a rise in one lowers the others.");
    const Profile *untimed = profile_without_period(comparison->runs->analyses);
    if (!untimed) return;
    g_autofree char *file = g_path_get_basename(untimed->name);
    g_string_append_printf(words, " To compare times, give the --period of %s.", file);
}

static void write_scope(Report *report, const Comparison *comparison) {
    const size_t *counts = comparison->runs->counts;
    size_t fewest = MIN(counts[SIDE_BEFORE], counts[SIDE_AFTER]), most = MAX(counts[SIDE_BEFORE], counts[SIDE_AFTER]);
    const char *scope = most == 1     ? "sampling noise only, not the variation between runs"
                        : fewest == 1 ? "the variation between runs, taking the lone run to vary as the others do"
                        : most == 2   ? "the variation between runs, which two a side barely show"
                                      : "sampling noise and the variation between runs";
    g_autoptr(GString) words = g_string_new(NULL);
    add_measure(words, comparison);
    g_string_append_printf(words, " The intervals hold together, and cover %s.", scope);
    if (comparison->threshold > 0)
        g_string_append_printf(words, " To count as a change, %s must be beyond a factor of %g%s.",
                               most == 1 ? "a function's whole interval" : "the ratio", 1 + comparison->threshold,
                               comparison->measure == MEASURE_SHARE ? " in the odds" : "");
    report_paragraph(report, "%s", words->str);
}

void write_compare_page(Report *report, const Comparison *comparison, const Gate *gate, size_t shown) {
    const ComparedRuns *runs = comparison->runs;
    write_side(report, "Before", runs->runs, runs->counts[SIDE_BEFORE]);
    write_side(report, "After", runs->runs + runs->counts[SIDE_BEFORE], runs->counts[SIDE_AFTER]);
    write_table(report, comparison, shown);
    write_scope(report, comparison);
    g_autofree char *lock = runs->locked ? lock_words(comparison) : NULL;
    if (lock) report_paragraph(report, "%s.", lock);
    g_autofree char *conclusion = comparison_conclusion(comparison, gate);
    report_conclusion(report, conclusion);
}

static IntervalRow plot_row(const Comparison *comparison, const Difference *difference) {
    Change change = difference->change;
    if (comparison->measure == MEASURE_TIME)
        return (IntervalRow){row_name(difference), change.ratio, change.interval, change.changed};
    return (IntervalRow){row_name(difference), difference->shares[SIDE_AFTER] - difference->shares[SIDE_BEFORE],
                         difference->share_change, change.changed};
}

void plot_comparison(Plot *plot, const Comparison *comparison, size_t shown) {
    bool by_time = comparison->measure == MEASURE_TIME;
    g_autofree IntervalRow *rows = g_new(IntervalRow, shown + 1);
    size_t count = 0;
    if (by_time) rows[count++] = plot_row(comparison, &comparison->total);
    for (size_t i = 0; i < shown; i++) rows[count++] = plot_row(comparison, difference_at(comparison, i));
    g_autofree char *title = g_strdup_printf("After %s before, %s intervals", by_time ? "over" : "less",
                                             percent_text(comparison->confidence).text);
    plot_intervals(plot, rows, count,
                   (IntervalPlot){title, by_time ? "times as long" : "change in share (points)", "changed", by_time});
}
