#include "cli/pages/validate_page.h"

#include "cli/output/text.h"

enum { MOST_LISTED_RUNS = 30, MOST_COVERAGES = 2 };

static const Setup *setup_of(const Validation *validation) {
    return &validation->measured->result->setup;
}

static json_object *result_object(const Report *report, size_t index) {
    return json_object_array_get_idx(value_at(report->document, "results"), index);
}

static void write_heading(Report *report, const Model *model, const ValidationRequest *request) {
    static const char *const ASSUMED[] = {[ASSUME_MODEL] = "",
                                          [ASSUME_POISSON] = " The prediction assumes independent samples.",
                                          [ASSUME_IDEAL] = " The prediction assumes an ideal timer."};
    g_autofree char *name = text_fitted(model->workload->name, 40);
    report_line(report, "%s on this CPU: %s run%s of %s for each sampler, through %s.%s%s", name,
                count_text((double)model->study.trials).text, model->study.trials > 1 ? "s" : "",
                time_text(model_setup(model, 0)->duration).text, request->event.type->name,
                model->study.inclusive ? " Shares are inclusive." : "", ASSUMED[request->assumption]);
}

static size_t count_with_share(const Result *result) {
    size_t count = 0;
    for (size_t i = 0; i < result->function_count; i++) count += result->functions[i].true_share > 0;
    return count;
}

static void write_errors(Report *report, const Study *study, const GPtrArray *validations, size_t top) {
    g_autoptr(json_object) shown = json_object_new_array();
    Column columns[5 + 2 * MOST_COVERAGES] = {{"function", CELL_NAME, "name", NULL},
                                              {"true\nshare", CELL_SHARE, "true_share", NULL},
                                              {"RMSE\nhere", CELL_SHARE, "rmse", NULL},
                                              {"in the\nmodel", CELL_SHARE, "rmse_predicted", NULL}};
    for (size_t i = 0; i < MIN(study->method_count, MOST_COVERAGES); i++) {
        const char *method = study->methods[i]->name;
        columns[4 + 2 * i] = (Column){report_keep(report, "%.*s\nheld here", (int)strcspn(method, "-"), method),
                                      CELL_PERCENT, report_keep(report, "intervals.%s.coverage", method), NULL};
        columns[5 + 2 * i] = (Column){"in the\nmodel", CELL_PERCENT,
                                      report_keep(report, "intervals.%s.coverage_predicted", method), NULL};
    }
    g_autofree Section *sections = g_new(Section, validations->len);
    size_t functions = 0;
    for (size_t i = 0; i < validations->len; i++) {
        const Validation *validation = validations->pdata[i];
        const Setup *setup = setup_of(validation);
        functions = MAX(functions, count_with_share(validation->measured->result));
        sections[i] = (Section){report_keep(report, "%s, every %s: %s", setup_text(setup).text,
                                            time_text(setup->sampler.period).text, verdict_name(validation->verdict)),
                                table_top_rows(value_at(result_object(report, i), "functions"), "true_share", top)};
        json_object_array_add(shown, sections[i].rows);
    }
    report_table(report, columns, sections, validations->len);
    if (functions > top)
        report_line(report, "%s more left out; see --top.", count_text((double)(functions - top)).text);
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
    static const Column COLUMNS[] = {{"sampler", CELL_NAME, "name", NULL},
                                     {"period\nachieved", CELL_TIME, "result.achieved_period_s", NULL},
                                     {"lost", CELL_COUNT, "result.lost", NULL},
                                     {"pre-\nempted", CELL_COUNT, "result.preemptions", NULL},
                                     {"CPU\nabsent", CELL_SHARE, "result.absent_share", NULL},
                                     {"log bears\nsample out", CELL_SHARE, "result.attribution_agreement", NULL},
                                     {"skid\nif not", CELL_FACTOR, "skid", NULL},
                                     {"p", CELL_FACTOR, "p", NULL},
                                     {0}};
    g_autoptr(json_object) rows = json_object_new_array();
    for (size_t i = 0; i < validations->len; i++) {
        const Validation *validation = validations->pdata[i];
        double skid = validation->measured->skid, p_value = validation->difference.p_value;
        g_autofree char *p_text = g_strdup_printf(p_value < 0.1 ? "%.1g" : "%.2g", p_value);
        g_autofree char *skid_text =
            isnan(skid)
                ? NULL
                : g_strconcat(skid < 0 ? "-" : "", time_text(llround(fabs(skid) * 1e9) * NANOSECOND).text, NULL);
        json_object *row = append_object(rows);
        json_object_object_add(row, "result", json_object_get(result_object(report, i)));
        put_text(row, "name", setup_text(setup_of(validation)).text);
        put_text(row, "skid", skid_text);
        put_text(row, "p", isnan(p_value) ? NULL : p_text);
    }
    report_table(report, COLUMNS, &(Section){NULL, rows}, 1);
    report_line(report,
                "p is from a permutation test of RMSE. \"Disagrees\" needs p of %g or less, and a gap of over %g%%.",
                FALSE_ALARM_RATE, 100 * CLOSE_RMSE);
}

// Samplers with the same thing to say share a sentence.
static void conclude(Report *report, const GPtrArray *validations) {
    g_autoptr(GString) words = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < validations->len; i++) {
        const Validation *validation = validations->pdata[i];
        bool goes_on = i + 1 < validations->len && validation->verdict != VERDICT_DISAGREES &&
                       validation->verdict == ((const Validation *)validations->pdata[i + 1])->verdict;
        g_string_append_printf(names, "%s%s",
                               !names->len ? ""
                               : goes_on   ? ", "
                                           : " and ",
                               setup_text(setup_of(validation)).text);
        if (goes_on) continue;
        g_autofree char *reason = verdict_reason(validation);
        if (validation->verdict == VERDICT_AGREES)
            g_string_append_printf(words, "This CPU agrees with the prediction for %s sampling. ", names->str);
        else if (validation->verdict == VERDICT_DISAGREES)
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
