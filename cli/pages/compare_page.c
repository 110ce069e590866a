#include "cli/pages/compare_page.h"

#include "cli/output/text.h"

static void write_side(Report *report, const char *title, const GPtrArray *analyses) {
    const Analysis *first = analyses->pdata[0];
    if (analyses->len == 1) {
        g_autofree char *file = g_path_get_basename(first->profile->name);
        double gap = first->timing.period_ns / 1e9;
        report_line(report, "%s: %s, %s%s%s%s", title, file, counted(first->profile->total.samples, "sample").text,
                    gap > 0 ? ", " : "", gap > 0 ? seconds_text(gap).text : "", gap > 0 ? " apart" : "");
        return;
    }
    double samples = 0;
    for (size_t i = 0; i < analyses->len; i++) samples += ((Analysis *)analyses->pdata[i])->profile->total.samples;
    report_line(report, "%s: %u runs, %s samples in all", title, analyses->len, count_text(samples).text);
}

static void write_table(Report *report, const Comparison *comparison, size_t shown, double confidence) {
    g_autofree char *interval = g_strdup_printf("%s interval", percent_text(confidence).text);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < shown; i++) {
        const Difference *difference = &g_array_index(comparison->differences, Difference, i);
        double before = difference->sides[SIDE_BEFORE].mean, after = difference->sides[SIDE_AFTER].mean;
        table_row(table, "function", difference->name);
        table_share(table, "before", before);
        table_share(table, "after", after);
        table_change(table, "change", after - before);
        table_changes(table, interval, difference->change.interval.low, difference->change.interval.high);
        table_text(table, "changed", difference->changed ? "yes" : "no");
    }
    report_table(report, table);
    size_t left_out = comparison->differences->len - shown;
    if (left_out > 0)
        report_line(report, "and %s more, of which %s changed; --top shows them", count_text((double)left_out).text,
                    comparison->changed > shown ? count_text((double)(comparison->changed - shown)).text : "none");
}

static void write_scope(Report *report, GPtrArray *const sides[SIDE_COUNT], size_t functions) {
    size_t fewest = MIN(sides[SIDE_BEFORE]->len, sides[SIDE_AFTER]->len);
    size_t most = MAX(sides[SIDE_BEFORE]->len, sides[SIDE_AFTER]->len);
    const char *scope =
        most == 1     ? "sampling noise only; several runs a side (--before, --after) would also cover the program's "
                        "own variation"
        : fewest == 1 ? "the spread between runs, and take the lone run to vary as the others do"
        : most == 2   ? "the spread between runs, which two runs barely show; five a side would narrow them a lot"
                      : "the spread between runs: sampling noise and the program's own variation";
    report_paragraph(report, "The intervals are corrected for %s function%s. They cover %s.",
                     count_text((double)functions).text, functions == 1 ? "" : "s", scope);
}

char *lock_words(const Comparison *comparison) {
    g_autofree char *file = g_path_get_basename(comparison->locked->profile->name);
    if (comparison->lock_role == LOCK_WIDENS)
        return g_strdup_printf("Lockstep is suspected in %s, so the intervals are widened and can hide a real change; "
                               "record several runs of each side",
                               file);
    return g_strdup_printf("Lockstep is suspected in %s, and the rates differ: %s", file,
                           comparison->changed ? "if the program is the same, these changes confirm the lock"
                                               : "the two agree, so any lock did no harm that these samples can show");
}

static void conclude(Report *report, const Comparison *comparison) {
    const Difference *top = &g_array_index(comparison->differences, Difference, 0);
    g_autofree char *name = name_words(top->name);
    g_autoptr(GString) words = g_string_new("No change is detectable.");
    if (comparison->changed > 0)
        g_string_printf(
            words, "%s function%s changed%s %s, from %s to %s.", count_text((double)comparison->changed).text,
            comparison->changed == 1 ? "" : "s", comparison->changed == 1 ? ":" : ", most of all", name,
            percent_text(top->sides[SIDE_BEFORE].mean).text, percent_text(top->sides[SIDE_AFTER].mean).text);
    double detectable = comparison->least_sure->change.detectable;
    // Few shares have room to move further.
    if (detectable >= 0.5)
        g_string_append(words, " These profiles could miss a change of almost any size.");
    else
        g_string_append_printf(words, " A change of %s in any function would be seen four times in five.",
                               points_text(detectable).text);
    report_conclusion(report, words->str);
}

void write_compare_page(Report *report, GPtrArray *const sides[SIDE_COUNT], const Comparison *comparison, size_t shown,
                        double confidence) {
    write_side(report, "Before", sides[SIDE_BEFORE]);
    write_side(report, "After", sides[SIDE_AFTER]);
    write_table(report, comparison, shown, confidence);
    write_scope(report, sides, comparison->differences->len);
    g_autofree char *lock = comparison->locked ? lock_words(comparison) : NULL;
    if (lock) report_paragraph(report, "%s.", lock);
    conclude(report, comparison);
}
