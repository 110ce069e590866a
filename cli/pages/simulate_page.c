#include "cli/pages/simulate_page.h"

#include "cli/output/lazy_rows.h"
#include "cli/pages/result_words.h"

#include <math.h>
#include <string.h>

// More intervals than fit beside the estimates get a table of their own.
enum { ESTIMATE_COLUMNS = 6, MOST_COVERAGE_COLUMNS = 2 };
#define NOTABLE_SHORTFALL 0.005
#define NOTABLY_UNDECIDED 0.05

static void write_heading(const RenderContext *render) {
    const Result *first = render_result(render, 0);
    bool fewer_trials = !render->trials && first->trials < DEFAULT_TRIALS;
    // Each profiler has its own, in its section's title.
    g_autofree char *timing = first->setup.preset ? NULL : timing_words(&first->setup.sampler);
    render_heading(render, "%s run%s of %s%s, sampled%s%s by %s timer.", count_text((double)first->trials).text,
                   first->trials > 1 ? "s" : "", time_text(first->setup.duration).text,
                   fewer_trials ? " (fewer than usual, to stay quick; see --trials)" : "", timing ? " " : "",
                   timing ? timing : "", first->setup.machine ? "the calibrated" : "an ideal");
}

static const char *section_title(Report *report, const Result *result) {
    const Setup *setup = &result->setup;
    g_autoptr(GString) title = g_string_new(setup_text(setup).text);
    g_autofree char *timing = timing_words(&setup->sampler);
    if (setup->preset) g_string_append_printf(title, ", %s", timing);
    g_string_append_printf(title, ": %s sample%s a run",
                           (result->samples < 10 ? factor_text : count_text)(result->samples).text,
                           result->samples == 1 ? "" : "s");
    double shortfall = 1 - result->samples / result->asked_samples;
    if (shortfall > NOTABLE_SHORTFALL && (sampler_waits_for_cost(&setup->sampler) || result->lost > 0))
        g_string_append_printf(title, ", %s%% fewer than asked for", factor_text(100 * shortfall).text);
    if (result->lost > 0) g_string_append_printf(title, ", %s lost", factor_text(result->lost).text);
    if (result->overhead > 0) g_string_append_printf(title, ", %s overhead", percent_text(result->overhead).text);
    if (result->empty_trials > 0)
        g_string_append_printf(title, ", none in %s of runs",
                               percent_text((double)result->empty_trials / (double)result->trials).text);
    return report_keep(report, "%s", title->str);
}

static int by_falling_share(const void *a, const void *b) {
    double first = (*(const FunctionResult *const *)a)->true_share,
           second = (*(const FunctionResult *const *)b)->true_share;
    return (first < second) - (first > second);
}

// All that have a share, in the workload's order; or the largest, and the one that the conclusion names.
static json_object *rows_to_show(const Result *result, json_object *functions, size_t most, size_t *left_out) {
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (const FunctionResult *f = result->functions; f < result->functions + result->function_count; f++)
        if (f->true_share != 0 || f->highest > 0) g_ptr_array_add(shown, (void *)f);
    if (shown->len > most) {
        *left_out = MAX(*left_out, shown->len - most);
        g_ptr_array_sort(shown, by_falling_share);
        g_ptr_array_set_size(shown, (int)most);
        const FunctionResult *named = &result->functions[diagnose(result).function];
        if (most > 1 && !g_ptr_array_find(shown, named, NULL)) shown->pdata[most - 1] = (void *)named;
    }
    json_object *rows = json_object_new_array();
    for (size_t i = 0; i < shown->len; i++)
        json_object_array_add(rows, rows_get(functions, (const FunctionResult *)shown->pdata[i] - result->functions));
    return rows;
}

static Column coverage_column(Report *report, const char *method) {
    const char *dash = strchr(method, '-');
    return (Column){dash ? report_keep(report, "%.*s-\n%s", (int)(dash - method), method, dash + 1)
                         : report_keep(report, "%s\nheld", method),
                    CELL_PERCENT, report_keep(report, "intervals.%s.coverage", method), NULL};
}

static void write_tables(const RenderContext *render, const Section *sections) {
    Report *report = render->report;
    const Study *study = &render->model->study;
    const char *first = study->methods[0]->name;
    bool biased = false, apart = study->method_count > MOST_COVERAGE_COLUMNS;
    for (size_t i = 0; i < render->results->len; i++)
        biased |= diagnose(render_result(render, i)).finding == FINDING_BIASED;
    Column columns[ESTIMATE_COLUMNS + MOST_INTERVAL_METHODS + 1] = {
        {"function", CELL_NAME, "name", NULL},
        {"true\nshare", CELL_SHARE, "true_share", NULL},
        {"one\nrun", CELL_SHARE, "example", NULL},
        {report_keep(report, "its %s\ninterval", percent_text(study->confidence).text), CELL_SHARE,
         report_keep(report, "intervals.%s.example_low", first),
         report_keep(report, "intervals.%s.example_high", first)},
        // Under a bias the runs agree with each other, and their mean says more.
        biased ? (Column){"mean of\nall runs", CELL_SHARE, "mean", NULL}
               : (Column){"range of\nall runs", CELL_SHARE, "lowest", "highest"},
        {"RMSE", CELL_SHARE, "rmse", NULL},
    };
    if (apart) {
        report_table(report, columns, sections, render->results->len);
        memset(columns + 1, 0, sizeof columns - sizeof *columns);
    }
    for (size_t i = 0; i < study->method_count; i++)
        columns[(apart ? 1 : ESTIMATE_COLUMNS) + i] = coverage_column(report, study->methods[i]->name);
    report_table(report, columns, sections, render->results->len);
}

static void note_undecided(const RenderContext *render, GString *notes) {
    const Study *study = &render->model->study;
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        const FunctionResult *function = &result->functions[diagnose(result).function];
        for (size_t method = 0; method < study->method_count; method++)
            if (function->intervals[method].undecided >= NOTABLY_UNDECIDED)
                g_string_append_printf(notes, " Under %s, %s says \"cannot tell\" in %s of runs.",
                                       setup_text(&result->setup).text, study->methods[method]->name,
                                       percent_text(function->intervals[method].undecided).text);
    }
}

static void write_notes(const RenderContext *render) {
    double rmse_error = 0, coverage_error = 0;
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        for (size_t f = 0; f < result->function_count; f++) {
            rmse_error = fmax(rmse_error, result->functions[f].rmse.error);
            for (size_t method = 0; method < render->model->study.method_count; method++)
                coverage_error = fmax(coverage_error, result->functions[f].intervals[method].coverage.error);
        }
    }
    g_autoptr(GString) notes = g_string_new("\"Held\" is how often the interval held the true share.");
    note_undecided(render, notes);
    if (rmse_error + coverage_error > 0)
        g_string_append_printf(notes, " Monte Carlo error is at most %s in RMSE and %s in held.",
                               percent_text(rmse_error).text, percent_text(coverage_error).text);
    report_paragraph(render->report, "%s", notes->str);
}

static bool share_resonance(const Result *a, const Result *b) {
    g_autofree char *first = resonance_words(&a->resonance, &a->setup.sampler),
                    *second = resonance_words(&b->resonance, &b->setup.sampler);
    return a->setup.preset == b->setup.preset && g_str_equal(first, second);
}

// Of the samplers from `first` up to `end`, which share it.
static void write_resonance(const RenderContext *render, size_t first, size_t end) {
    const Result *result = render_result(render, first);
    bool harmless = true, is_one_of_several = end - first == 1 && render->results->len > 1;
    for (size_t i = first; i < end; i++) harmless &= diagnose(render_result(render, i)).finding == FINDING_SOUND;
    ShortText own = setup_text(&result->setup);
    const char *whose = is_one_of_several ? own.text : result->setup.preset ? result->setup.preset->name : NULL;
    g_autofree char *words = resonance_words(&result->resonance, &result->setup.sampler);
    report_line(render->report, "%s%s%s: %s.", harmless ? "Harmless resonance" : "Resonance", whose ? " of " : "",
                whose ? whose : "", words);
}

static void write_resonances(const RenderContext *render) {
    for (size_t first = 0, end = 0; first < render->results->len; first = end) {
        const Result *result = render_result(render, first);
        while (end < render->results->len && share_resonance(result, render_result(render, end))) end++;
        if (result->resonance.order) write_resonance(render, first, end);
    }
}

void write_simulate_page(const RenderContext *render) {
    size_t count = render->results->len, left_out = 0;
    g_autofree Section *sections = g_new(Section, count);
    g_autoptr(json_object) shown = json_object_new_array(); // owns each section's rows
    for (size_t i = 0; i < count; i++) {
        const Result *result = render_result(render, i);
        json_object *functions = value_at(render_document(render, i), "functions");
        sections[i] = (Section){section_title(render->report, result),
                                rows_to_show(result, functions, render_most_rows(render), &left_out)};
        json_object_array_add(shown, sections[i].rows);
    }
    write_heading(render);
    write_tables(render, sections);
    render_left_out(render, left_out);
    write_notes(render);
    write_resonances(render);
    if (workload_is_instructions(render->model->workload) && !argument_given(render->arguments, "precise"))
        report_line(render->report, "An interrupt blames the instruction after the slow one; --precise does not.");
}
