#include "cli/pages/expect_page.h"

#include "cli/output/text.h"
#include "experiments/analyze/analyze.h"

static const char *const VERDICTS[] = {[EXPECT_CONSISTENT] = "consistent",
                                       [EXPECT_CONTRADICTED] = "contradicted",
                                       [EXPECT_ELSEWHERE] = "contradicted",
                                       [EXPECT_TOO_SHORT] = "inconclusive"};

static void put_check(json_object *document, const Truth *truth, const Matches *matches, const Check *check,
                      Standard standard) {
    json_object *expect = put_object(document, "expect");
    put_number(expect, "false_alarm_rate", standard.false_alarms);
    put_number(expect, "tolerance", standard.tolerance);
    put_number(expect, "precision", standard.precision);
    put_text(expect, "verdict", VERDICTS[check->outcome]);
    put_count(expect, "samples", (uint64_t)round(matches->counted.samples));
    put_count(expect, "samples_elsewhere", (uint64_t)round(matches->elsewhere.samples));
    put_number(expect, "margin", check->margin);
    json_object *rows = put_array(expect, "functions");
    for (size_t i = 0; i < matches->count; i++) {
        json_object *row = append_object(rows);
        put_text(row, "name", truth_function(truth, i)->name);
        put_number(row, "true_share", truth_function(truth, i)->share);
        put_number(row, "share", check->functions[i].share);
        put_number(row, "allowed_low", check->functions[i].allowed.low);
        put_number(row, "allowed_high", check->functions[i].allowed.high);
        put_flag(row, "contradicts", check->functions[i].contradicts);
    }
}

static void write_table(Report *report, const Truth *truth, const Check *check, size_t top) {
    size_t count = truth->functions->len;
    g_autofree double *sizes = g_new(double, count);
    for (size_t i = 0; i < count; i++) sizes[i] = truth_function(truth, i)->share + check->functions[i].contradicts;
    g_autofree Shortlist *shown = shortlist(sizes, count, top, IN_ORDER_IF_ALL_FIT);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < shown->count; i++) {
        const TrueShare *function = truth_function(truth, shown->rows[i]);
        const ShareCheck *own = &check->functions[shown->rows[i]];
        table_row(table, "function", function->name);
        table_share(table, "true share", function->share);
        table_share(table, "profile", own->share);
        table_shares(table, "allowed", own->allowed.low, own->allowed.high);
        table_text(table, "", !own->contradicts ? "" : own->share < function->share ? "too low" : "too high");
    }
    table_leaves_out(table, shown->left_out);
    report_table(report, table);
}

static char *verdict_words(const Truth *truth, const Matches *matches, const Check *check, Standard standard) {
    g_autofree char *name = name_words(truth_function(truth, check->worst)->name);
    double samples = matches->counted.samples;
    if (check->outcome == EXPECT_ELSEWHERE)
        return g_strdup_printf("The profile contradicts the truth: %s of its samples are in none of these functions. "
                               "Check that both files are of one run, and that the profile has names.",
                               percent_text(matches->elsewhere.samples / (samples + matches->elsewhere.samples)).text);
    if (check->outcome == EXPECT_CONTRADICTED)
        return g_strdup_printf(
            "The profile contradicts the truth: it gives %s %s, for a true %s. Sampling noise raises "
            "such an alarm in at most 1 run in %s.",
            name, percent_text(check->functions[check->worst].share).text,
            percent_text(truth_function(truth, check->worst)->share).text,
            count_text(round(1 / standard.false_alarms)).text);
    if (check->outcome == EXPECT_CONSISTENT)
        return g_strdup_printf("The profile is consistent with the truth. A share that was off by over %s would have "
                               "failed.",
                               points_text(check->margin).text);
    return g_strdup_printf("The run is too short to tell: with %s, a share could be off by %s and pass. Record for "
                           "longer, until that is under %s.",
                           counted(samples, "sample").text, points_text(check->margin).text,
                           points_text(standard.precision).text);
}

void report_expectation(Report *report, const GPtrArray *analyses, const Truth *truth, Standard standard, size_t top) {
    g_autofree Matches *matches = matches_new(truth);
    for (size_t i = 0; i < analyses->len; i++) matches_add(matches, truth, ((Analysis *)analyses->pdata[i])->profile);
    g_autofree Check *check = check_matches(matches, truth, standard);
    put_check(report->document, truth, matches, check, standard);
    report->csv_rows = "expect.functions";
    report_line(report, "%s, against true %s shares.", counted(matches->counted.samples, "sample").text,
                truth->inclusive ? "inclusive" : "self");
    write_table(report, truth, check, top);
    if (matches->elsewhere.samples > 0) {
        g_autofree char *name = name_words(matches->chief_elsewhere);
        report_paragraph(report, "That leaves out %s in none of these functions, such as in %s.",
                         counted(matches->elsewhere.samples, "sample").text, name);
    }
    g_autofree char *words = verdict_words(truth, matches, check, standard);
    report_conclusion(report, words);
    report->negative = check->outcome == EXPECT_CONTRADICTED || check->outcome == EXPECT_ELSEWHERE;
    report->inconclusive = check->outcome == EXPECT_TOO_SHORT;
}
