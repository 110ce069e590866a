#include "cli/pages/simulate_page.h"

#include "cli/output/lazy_rows.h"
#include "cli/output/text.h"
#include "cli/pages/result_words.h"

#include <math.h>
#include <string.h>

enum { SCREEN_ROWS = 12, FEWEST_ROWS = 3, MOST_COVERAGE_COLUMNS = 2 };

typedef struct {
    Report *report;
    const Model *model;
    const GPtrArray *results;
    GArray *sections;
    GPtrArray *texts; // that the columns and sections point to
    size_t left_out;
} Page;

static const Result *result_at(const Page *page, size_t index) {
    return page->results->pdata[index];
}

G_GNUC_PRINTF(2, 3) static const char *kept(Page *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_ptr_array_add(page->texts, text);
    return text;
}

static const char *kept_timing(Page *page, const Sampler *sampler) {
    g_ptr_array_add(page->texts, timing_words(sampler));
    return page->texts->pdata[page->texts->len - 1];
}

static void write_heading(Page *page, bool fewer_trials) {
    const Workload *workload = page->model->workload;
    const Result *first = result_at(page, 0);
    g_autofree char *name = text_fitted(workload->name, 60);
    report_line(page->report, "%s%s%s", name, workload->about ? ": " : "", workload->about ? workload->about : "");
    report_line(page->report, "%s run%s of %s%s, sampled%s%s by %s timer.%s", count_text((double)first->trials).text,
                first->trials > 1 ? "s" : "", time_text(first->setup.duration).text,
                fewer_trials ? " (fewer than usual, to stay quick; see --trials)" : "", first->setup.preset ? "" : " ",
                first->setup.preset ? "" : kept_timing(page, &first->setup.sampler),
                first->setup.machine ? "the calibrated" : "an ideal",
                page->model->study.inclusive ? " Shares are inclusive." : "");
}

static const char *section_title(Page *page, const Result *result) {
    const Setup *setup = &result->setup;
    g_autoptr(GString) title = g_string_new(setup_text(setup).text);
    if (setup->preset) g_string_append_printf(title, ", %s", kept_timing(page, &setup->sampler));
    g_string_append_printf(title, ": %s sample%s a run",
                           (result->samples < 10 ? factor_text : count_text)(result->samples).text,
                           result->samples == 1 ? "" : "s");
    double shortfall = 1 - result->samples / result->asked_samples;
    if (shortfall > 0.005 && (sampler_waits_for_cost(&setup->sampler) || result->lost > 0))
        g_string_append_printf(title, ", %s%% fewer than asked for", factor_text(100 * shortfall).text);
    if (result->lost > 0) g_string_append_printf(title, ", %s lost", factor_text(result->lost).text);
    if (result->overhead > 0) g_string_append_printf(title, ", %s overhead", percent_text(result->overhead).text);
    if (result->empty_trials > 0)
        g_string_append_printf(title, ", none in %s of runs",
                               percent_text((double)result->empty_trials / (double)result->trials).text);
    return kept(page, "%s", title->str);
}

static int by_falling_share(const void *a, const void *b) {
    double first = (*(const FunctionResult *const *)a)->true_share,
           second = (*(const FunctionResult *const *)b)->true_share;
    return (first < second) - (first > second);
}

// All that have a share, in the workload's order; or the largest, and the one that the conclusion names.
static json_object *rows_to_show(Page *page, const Result *result, json_object *functions, size_t most) {
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (const FunctionResult *f = result->functions; f < result->functions + result->function_count; f++)
        if (f->true_share != 0 || f->highest > 0) g_ptr_array_add(shown, (void *)f);
    if (shown->len > most) {
        page->left_out = MAX(page->left_out, shown->len - most);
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

static void clear_section(void *section) {
    json_object_put(((Section *)section)->rows);
}

static void make_sections(Page *page, size_t top) {
    size_t most = top ? top : MAX(SCREEN_ROWS / page->results->len - 1, FEWEST_ROWS);
    for (size_t i = 0; i < page->results->len; i++) {
        json_object *functions = value_at(page->report->document, kept(page, "results.%zu.functions", i));
        Section section = {section_title(page, result_at(page, i)),
                           rows_to_show(page, result_at(page, i), functions, most)};
        g_array_append_val(page->sections, section);
    }
}

static Column coverage_column(Page *page, const char *method) {
    const char *dash = strchr(method, '-');
    return (Column){dash ? kept(page, "%.*s-\n%s", (int)(dash - method), method, dash + 1)
                         : kept(page, "%s\nheld", method),
                    CELL_PERCENT, kept(page, "intervals.%s.coverage", method), NULL};
}

static void write_tables(Page *page) {
    const Study *study = &page->model->study;
    const char *first = study->methods[0]->name;
    bool biased = false, apart = study->method_count > MOST_COVERAGE_COLUMNS;
    for (size_t i = 0; i < page->results->len; i++) biased |= diagnose(result_at(page, i)).finding == FINDING_BIASED;
    Column columns[8 + MOST_INTERVAL_METHODS] = {
        {"function", CELL_NAME, "name", NULL},
        {"true\nshare", CELL_SHARE, "true_share", NULL},
        {"one\nrun", CELL_SHARE, "example", NULL},
        {kept(page, "its %s\ninterval", percent_text(study->confidence).text), CELL_SHARE,
         kept(page, "intervals.%s.example_low", first), kept(page, "intervals.%s.example_high", first)},
        // Under a bias the runs agree with each other, and their mean says more.
        biased ? (Column){"mean of\nall runs", CELL_SHARE, "mean", NULL}
               : (Column){"range of\nall runs", CELL_SHARE, "lowest", "highest"},
        {"RMSE", CELL_SHARE, "rmse", NULL},
    };
    const Section *sections = &g_array_index(page->sections, Section, 0);
    if (apart) {
        report_table(page->report, columns, sections, page->sections->len);
        memset(columns + 1, 0, sizeof columns - sizeof *columns);
    }
    for (size_t i = 0; i < study->method_count; i++)
        columns[(apart ? 1 : 6) + i] = coverage_column(page, study->methods[i]->name);
    report_table(page->report, columns, sections, page->sections->len);
    if (page->left_out)
        report_line(page->report, "%s smaller function%s left out; see --top.", count_text((double)page->left_out).text,
                    page->left_out > 1 ? "s are" : " is");
}

static void note_undecided(const Page *page, GString *notes) {
    const Study *study = &page->model->study;
    for (size_t i = 0; i < page->results->len; i++) {
        const Result *result = result_at(page, i);
        const FunctionResult *function = &result->functions[diagnose(result).function];
        for (size_t method = 0; method < study->method_count; method++)
            if (function->intervals[method].undecided >= 0.05)
                g_string_append_printf(notes, " Under %s, %s says \"cannot tell\" in %s of runs.",
                                       setup_text(&result->setup).text, study->methods[method]->name,
                                       percent_text(function->intervals[method].undecided).text);
    }
}

static void write_notes(const Page *page) {
    double rmse_error = 0, coverage_error = 0;
    for (size_t i = 0; i < page->results->len; i++) {
        const Result *result = result_at(page, i);
        for (size_t f = 0; f < result->function_count; f++) {
            rmse_error = fmax(rmse_error, result->functions[f].rmse.error);
            for (size_t method = 0; method < page->model->study.method_count; method++)
                coverage_error = fmax(coverage_error, result->functions[f].intervals[method].coverage.error);
        }
    }
    g_autoptr(GString) notes = g_string_new("\"Held\" is how often the interval held the true share.");
    note_undecided(page, notes);
    if (rmse_error + coverage_error > 0)
        g_string_append_printf(notes, " Monte Carlo error is at most %s in RMSE and %s in held.",
                               percent_text(rmse_error).text, percent_text(coverage_error).text);
    report_paragraph(page->report, "%s", notes->str);
}

static bool share_resonance(const Result *a, const Result *b) {
    g_autofree char *first = resonance_words(&a->resonance, &a->setup.sampler),
                    *second = resonance_words(&b->resonance, &b->setup.sampler);
    return a->setup.preset == b->setup.preset && g_str_equal(first, second);
}

// Samplers with the same resonance share a line.
static void write_resonances(const Page *page) {
    bool harmless = true;
    for (size_t i = 0; i < page->results->len; i++) {
        const Result *result = result_at(page, i);
        if (!result->resonance.order) continue;
        harmless &= diagnose(result).finding == FINDING_SOUND;
        if (i + 1 < page->results->len && share_resonance(result, result_at(page, i + 1))) continue;
        g_autofree char *words = resonance_words(&result->resonance, &result->setup.sampler);
        const Preset *preset = result->setup.preset;
        report_line(page->report, "%s%s%s: %s.", harmless ? "Harmless resonance" : "Resonance", preset ? " of " : "",
                    preset ? preset->name : "", words);
        harmless = true;
    }
}

void write_simulate_page(Report *report, const Model *model, const GPtrArray *results, size_t top, bool fewer_trials) {
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(Section));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_array_set_clear_func(sections, clear_section);
    Page page = {report, model, results, sections, texts, 0};
    write_heading(&page, fewer_trials);
    make_sections(&page, top);
    write_tables(&page);
    write_notes(&page);
    write_resonances(&page);
}
