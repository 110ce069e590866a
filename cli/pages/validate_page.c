#include "cli/pages/validate_page.h"

#include "cli/output/text.h"
#include "cli/pages/result_words.h"
#include "cli/pages/thread_words.h"

enum { MOST_LISTED_RUNS = 30, MOST_COVERAGES = 2 };

static const Setup *setup_of(const Validation *validation) {
    return &validation->measured->result->setup;
}

static void write_heading(Report *report, const Model *model, const ValidationRequest *request) {
    static const char *const ASSUMED[] = {[ASSUME_MODEL] = "",
                                          [ASSUME_POISSON] = " The prediction assumes independent samples.",
                                          [ASSUME_IDEAL] = " The prediction assumes an ideal timer."};
    g_autofree char *name = text_fitted(model->workload->name, 40);
    g_autofree char *threads = threads_words(model->workload, model_setup(model, 0));
    report_line(report, "%s on this CPU: %s of %s for each sampler, %s %s.%s%s", name,
                counted((double)model->study.trials, "run").text, time_text(model_setup(model, 0)->duration).text,
                threads ? "with" : "through", threads ? threads : request->event.type->name,
                model->study.inclusive ? " Shares are inclusive." : "", ASSUMED[request->assumption]);
}

static void add_errors(Table *table, const Study *study, const FunctionResult *measured,
                       const FunctionResult *predicted) {
    table_row(table, "function", measured->name);
    table_share(table, "true\nshare", measured->true_share);
    table_share(table, "RMSE\nhere", measured->rmse.value);
    table_share(table, "in the\nmodel", predicted->rmse.value);
    for (size_t i = 0; i < MIN(study->method_count, MOST_COVERAGES); i++) {
        const char *method = study->methods[i]->name;
        g_autofree char *heading = g_strdup_printf("%.*s\ncoverage", (int)strcspn(method, "-"), method);
        table_percent(table, heading, measured->intervals[i].coverage.value);
        table_percent(table, "in the\nmodel", predicted->intervals[i].coverage.value);
    }
}

static void write_errors(Report *report, const Study *study, const GPtrArray *validations, size_t top) {
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < validations->len; i++) {
        const Validation *validation = validations->pdata[i];
        const Result *measured = validation->measured->result;
        g_autofree Shortlist *shown = functions_with_shares(measured, top, LARGEST_FIRST);
        table_leaves_out(table, shown->left_out);
        table_section(table, "%s, every %s: %s", setup_text(&measured->setup).text,
                      time_text(measured->setup.sampler.period).text, verdict_name(validation->verdict));
        for (const size_t *row = shown->rows; row < shown->rows + shown->count; row++)
            add_errors(table, study, &measured->functions[*row], &validation->predicted->functions[*row]);
    }
    report_table(report, table);
}

static void write_estimates(Report *report, const Validation *validation, bool is_first) {
    const Result *result = validation->measured->result;
    size_t function = validation->judged[validation->difference.function];
    g_autofree char *name = text_fitted(result->functions[function].name, 30);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t run = 0; run < MIN(result->trials, MOST_LISTED_RUNS); run++) {
        double estimate = 100 * validation->measured->estimates[run * result->function_count + function];
        if (isnan(estimate))
            g_string_append(line, " -");
        else
            g_string_append_printf(line, " %.3g", round(10 * estimate) / 10);
    }
    (is_first ? report_paragraph : report_line)(report, "Each run's %% for %s, %s:%s%s", name,
                                                setup_text(&result->setup).text, line->str,
                                                result->trials > MOST_LISTED_RUNS ? " ..." : "");
}

static void write_conditions(Report *report, const GPtrArray *validations) {
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < validations->len; i++) {
        const Validation *validation = validations->pdata[i];
        const Measurement *measured = validation->measured;
        double skid = measured->skid, p_value = validation->difference.p_value;
        g_autofree char *p_text = g_strdup_printf(p_value < 0.1 ? "%.1g" : "%.2g", p_value);
        g_autofree char *skid_text =
            isnan(skid)
                ? NULL
                : g_strconcat(skid < 0 ? "-" : "", time_text(llround(fabs(skid) * 1e9) * NANOSECOND).text, NULL);
        table_row(table, "sampler", setup_text(setup_of(validation)).text);
        if (measured->result->has_threads) {
            table_share(table, "time\naccounted for", measured->result->accounted);
            table_share(table, "in the\nmodel", validation->predicted->accounted);
            table_count(table, "lost", (double)measured->lost);
            table_share(table, "CPU\nabsent", measured->absent);
        } else {
            table_seconds(table, "period\nachieved", measured->achieved_period);
            table_count(table, "lost", (double)measured->lost);
            table_count(table, "pre-\nempted", (double)measured->preemptions);
            table_share(table, "CPU\nabsent", measured->absent);
            table_share(table, "samples that\nmatch the log", measured->agreement);
            table_figure(table, "skid\nif not", skid_text);
        }
        table_figure(table, "p", isnan(p_value) ? NULL : p_text);
    }
    report_table(report, table);
    report_line(report,
                "p is from a permutation test of RMSE. \"Disagrees\" needs p of %g or less, and a gap of over %g%%.",
                FALSE_ALARM_RATE, 100 * CLOSE_RMSE);
    if (((const Validation *)validations->pdata[0])->measured->result->has_threads)
        report_line(report, "As sure a gap of over %g%% in the time accounted for disagrees too.",
                    100 * CLOSE_ACCOUNTED);
}

// Samplers with the same thing to say share a sentence.
static void conclude(Report *report, const GPtrArray *validations) {
    g_autoptr(GString) words = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < validations->len; i++) {
        const Validation *validation = validations->pdata[i];
        g_autofree char *reason = verdict_reason(validation),
                        *next = i + 1 < validations->len ? verdict_reason(validations->pdata[i + 1]) : NULL;
        bool goes_on = i + 1 < validations->len && g_strcmp0(reason, next) == 0;
        g_string_append_printf(names, "%s%s",
                               !names->len ? ""
                               : goes_on   ? ", "
                                           : " and ",
                               setup_text(setup_of(validation)).text);
        if (goes_on) continue;
        if (validation->verdict == VERDICT_AGREES)
            g_string_append_printf(words, "This CPU agrees with the prediction for %s sampling. ", names->str);
        else if (verdict_disagrees(validation->verdict))
            g_string_append_printf(words, "This CPU disagrees with the prediction for %s sampling: %s. ", names->str,
                                   reason);
        else
            g_string_append_printf(words, "The test of %s sampling is inconclusive: %s. ", names->str, reason);
        g_string_truncate(names, 0);
    }
    report_conclusion(report, g_strchomp(words->str));
}

void write_validate_page(Report *report, const Model *model, const ValidationRequest *request,
                         const GPtrArray *validations, size_t top) {
    write_heading(report, model, request);
    write_errors(report, &model->study, validations, top);
    for (size_t i = 0; i < validations->len; i++) write_estimates(report, validations->pdata[i], i == 0);
    write_conditions(report, validations);
    conclude(report, validations);
}
