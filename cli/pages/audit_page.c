#include "cli/pages/audit_page.h"

#include "cli/output/text.h"

static const char *const VERDICTS[] = {[MODEL_AGREES] = "agrees",
                                       [MODEL_DISAGREES] = "disagrees",
                                       [MODEL_FEW_SAMPLES] = "inconclusive",
                                       [MODEL_BUSY] = "inconclusive"};
static const char *const VERDICT_CELLS[] = {
    [MODEL_AGREES] = "agrees", [MODEL_DISAGREES] = "DIFFERS", [MODEL_FEW_SAMPLES] = "unsure", [MODEL_BUSY] = "unsure"};
static const char *const ACCURACY_CELLS[] = {
    [ACCURATE] = "right", [INACCURATE] = "WRONG", [ACCURACY_UNKNOWN] = "unsure"};

// Why the verdict on the model is not that it agrees, or NULL. The caller frees it.
static char *reason_words(const Audit *audit) {
    if (audit->verdict == MODEL_AGREES) return NULL;
    if (audit->verdict == MODEL_BUSY)
        return g_strdup_printf(
            "it differs from the model, but the program lost %s of its CPU time; try a quiet machine",
            percent_text(audit->absent).text);
    if (audit->verdict == MODEL_FEW_SAMPLES)
        return g_strdup_printf("with %s, an error of %s could pass; raise --duration or --runs",
                               counted(audit->samples, "sample").text, points_text(audit->margin).text);
    for (const AuditedFunction *function = audit->functions; function < audit->functions + audit->function_count;
         function++) {
        g_autofree char *name = name_words(function->name);
        if (function->bias.differs)
            return g_strdup_printf("%s has %s on average, where the model gives %s", name,
                                   percent_text(function->mean).text, percent_text(function->mean_predicted).text);
        if (function->rmse.differs)
            return g_strdup_printf("the RMSE of %s is %s, where the model gives %s", name,
                                   percent_text(function->rmse.measured).text,
                                   percent_text(function->rmse.predicted).text);
    }
    return g_strdup_printf("the samples account for %s of the time, where the model gives %s",
                           percent_text(audit->accounted.measured).text, percent_text(audit->accounted.predicted).text);
}

static void put_audit(json_object *result, const Audit *audit) {
    g_autofree char *reason = reason_words(audit);
    put_text(result, "profiler", audit->profiler->name);
    put_text(result, "profiler_version", audit->version);
    put_text(result, "workload", audit->workload->name);
    if (audit->accuracy == ACCURACY_UNKNOWN)
        put_text(result, "accurate", NULL);
    else
        put_flag(result, "accurate", audit->accuracy == ACCURATE);
    put_text(result, "verdict", VERDICTS[audit->verdict]);
    put_text(result, "reason", reason);
    put_time(result, "period_s", audit->setup.sampler.period);
    put_time(result, "duration_s", audit->setup.duration);
    put_distribution(result, "wakeup", &audit->setup.sampler.wakeup);
    put_number(result, "swap", audit->setup.sampler.swaps);
    put_count(result, "runs", audit->runs);
    put_number(result, "samples", audit->samples / (double)audit->runs);
    put_number(result, "samples_predicted",
               audit->samples / (double)audit->runs * audit->accounted.predicted / audit->accounted.measured);
    put_number(result, "samples_elsewhere", audit->samples_elsewhere / (double)audit->runs);
    put_number(result, "accounted", audit->accounted.measured);
    put_number(result, "accounted_predicted", audit->accounted.predicted);
    put_number(result, "absent", audit->absent);
    put_number(result, "margin", audit->margin);
    json_object *rows = put_array(result, "functions");
    for (const AuditedFunction *function = audit->functions; function < audit->functions + audit->function_count;
         function++) {
        json_object *row = append_object(rows);
        put_text(row, "name", function->name);
        put_number(row, "true_share", function->true_share);
        put_number(row, "mean", function->mean);
        put_number(row, "mean_predicted", function->mean_predicted);
        put_number(row, "rmse", function->rmse.measured);
        put_number(row, "rmse_predicted", function->rmse.predicted);
        put_number(row, "worst_error", function->worst_error);
        put_flag(row, "wrong", function->wrong);
    }
}

// The most wrong first. Of two that are off alike, the earlier in the workload.
static Shortlist *worst_functions(const Audit *audit, size_t most) {
    g_autofree double *sizes = g_new(double, audit->function_count);
    for (size_t i = 0; i < audit->function_count; i++)
        sizes[i] = audit->functions[i].wrong + fabs(audit->functions[i].worst_error) - 1e-9 * (double)i;
    return shortlist(sizes, audit->function_count, most, LARGEST_FIRST);
}

static void add_rows(Table *table, const Audit *audit, size_t top) {
    g_autofree Shortlist *shown = worst_functions(audit, top);
    for (size_t i = 0; i < shown->count; i++) {
        const AuditedFunction *function = &audit->functions[shown->rows[i]];
        g_autofree char *name = text_fitted(function->name, 8);
        double more = audit->accounted.measured / audit->accounted.predicted - 1;
        table_row(table, "profiler", i ? "" : audit->profiler->name);
        table_text(table, "function", name);
        table_share(table, "true\nshare", function->true_share);
        table_share(table, "real\nmean", function->mean);
        table_share(table, "model\nmean", function->mean_predicted);
        table_share(table, "worst\nerror", fabs(function->worst_error));
        g_autofree char *extra = isfinite(more) ? g_strdup_printf("%+.1f%%", 100 * more) : NULL;
        table_figure(table, "extra\nsamples", i ? "" : extra);
        table_text(table, "profile", i ? "" : ACCURACY_CELLS[audit->accuracy]);
        table_text(table, "model", i ? "" : VERDICT_CELLS[audit->verdict]);
    }
    if (top > 1) table_leaves_out(table, shown->left_out);
}

static void write_heading(Report *report, const GPtrArray *audits) {
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Time shortest = NEVER, longest = 0;
    for (size_t i = 0; i < audits->len; i++) {
        const Audit *audit = audits->pdata[i];
        shortest = MIN(shortest, audit->setup.duration);
        longest = MAX(longest, audit->setup.duration);
        if (!g_hash_table_add(named, (void *)audit->profiler)) continue;
        g_string_append_printf(names, "%s%s at %s", names->len ? ", " : "", audit->profiler->name,
                               rate_text(audit->setup.sampler.period).text);
    }
    report_line(report, "%s of %s%s%s each, under %s.", counted((double)((Audit *)audits->pdata[0])->runs, "run").text,
                time_text(shortest).text, longest > shortest ? " to " : "",
                longest > shortest ? time_text(longest).text : "", names->str);
}

// Such as "go on bursts and twins; v8 on timer-loop".
static void append_inaccurate(GString *words, const GPtrArray *audits) {
    size_t named = 0;
    for (const RealProfiler *profiler = REAL_PROFILERS; profiler < REAL_PROFILERS + REAL_PROFILER_CHOICES.count;
         profiler++) {
        size_t cases = 0;
        for (size_t i = 0; i < audits->len; i++) {
            const Audit *audit = audits->pdata[i];
            if (audit->profiler != profiler || audit->accuracy != INACCURATE) continue;
            g_autofree char *name = name_words(audit->workload->name);
            if (cases++ == 0)
                g_string_append_printf(words, "%s%s on ",
                                       named++ ? "; " : "Wrong beyond sampling noise: ", profiler->name);
            g_string_append_printf(words, "%s%s", cases > 1 ? ", " : "", name);
        }
    }
    g_string_append(words, named ? ". " : "No profile was found wrong. ");
}

void report_audits(Report *report, const GPtrArray *audits, size_t top) {
    json_object *results = put_array(report->document, "results");
    report->csv_rows = "results.functions";
    write_heading(report, audits);
    g_autoptr(Table) table = table_new();
    size_t verdicts[G_N_ELEMENTS(VERDICTS)] = {0};
    for (size_t i = 0; i < audits->len; i++) {
        const Audit *audit = audits->pdata[i];
        const Workload *workload = audit->workload;
        if (i == 0 || workload != ((Audit *)audits->pdata[i - 1])->workload)
            table_section(table, "%s%s%s", workload->name, workload->about ? ": " : "",
                          workload->about ? workload->about : "");
        add_rows(table, audit, top);
        put_audit(append_object(results), audit);
        verdicts[audit->verdict]++;
    }
    report_table(report, table);
    report_paragraph(report, "Shares are of the time awake. The worst error is of a single run. Extra samples are "
                             "those beyond the model's count.");
    for (size_t i = 0; i < audits->len; i++) {
        const Audit *audit = audits->pdata[i];
        g_autofree char *reason = reason_words(audit), *name = name_words(audit->workload->name);
        if (reason) report_paragraph(report, "%s on %s: %s.", audit->profiler->name, name, reason);
    }
    g_autoptr(GString) words = g_string_new(NULL);
    append_inaccurate(words, audits);
    size_t unsure = verdicts[MODEL_FEW_SAMPLES] + verdicts[MODEL_BUSY];
    g_string_append_printf(words, "The model agrees in %zu of %s", verdicts[MODEL_AGREES],
                           counted(audits->len, "case").text);
    if (verdicts[MODEL_DISAGREES]) g_string_append_printf(words, ", and disagrees in %zu", verdicts[MODEL_DISAGREES]);
    if (unsure) g_string_append_printf(words, "; %zu could not tell", unsure);
    report_conclusion(report, g_string_append_c(words, '.')->str);
    report->negative = verdicts[MODEL_DISAGREES] > 0;
    report->inconclusive = unsure > 0;
}
