#include "cli/pages/render_context.h"

#include "cli/output/text.h"
#include "cli/pages/result_words.h"

#include <string.h>

enum { SCREEN_ROWS = 12, FEWEST_ROWS = 3, MOST_BAR_GROUPS = 8, WORKLOAD_NAME_WIDTH = 60 };

json_object *render_document(const RenderContext *render, size_t index) {
    return json_object_array_get_idx(value_at(render->report->document, "results"), index);
}

Progress render_progress(const RenderContext *render, size_t index) {
    return progress_part(render->progress, (double)index, render->results->len);
}

size_t render_plotted(const RenderContext *render) {
    if (render->results->len > MOST_PLOTTED_SAMPLERS)
        report_warning(render->report, "the plot shows the first %d samplers", MOST_PLOTTED_SAMPLERS);
    return MIN(render->results->len, MOST_PLOTTED_SAMPLERS);
}

size_t render_function(const RenderContext *render, const Result *result) {
    const Result *first = render_result(render, 0);
    for (size_t i = render->results->len; i-- > 0;)
        if (diagnose(render_result(render, i)).finding != FINDING_SOUND) first = render_result(render, i);
    const char *name = argument_text(render->arguments, "function");
    if (!name) name = first->functions[diagnose(first).function].name;
    for (size_t i = 0; i < result->function_count; i++)
        if (strcmp(result->functions[i].name, name) == 0) return i;
    return diagnose(result).function;
}

char *sampling_words(const Setup *setup) {
    g_autofree char *timing = timing_words(&setup->sampler);
    Time skid = llround(distribution_mean(&setup->sampler.skid));
    return g_strconcat(setup_text(setup).text, ", ", timing, skid ? ", with a skid of " : NULL, time_text(skid).text,
                       NULL);
}

void render_heading(const RenderContext *render, const char *format, ...) {
    const Workload *workload = render->model->workload;
    g_autofree char *name = text_fitted(workload->name, WORKLOAD_NAME_WIDTH);
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    report_line(render->report, "%s%s%s", name, workload->about ? ": " : "", workload->about ? workload->about : "");
    report_line(render->report, "%s%s", text, render->model->study.inclusive ? " Shares are inclusive." : "");
}

void add_under(GString *words, const Setup *setup, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *finding = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *ending = g_strconcat(", ", finding, ".", NULL);
    bool shared = g_str_has_suffix(words->str, ending);
    if (shared) g_string_truncate(words, words->len - strlen(ending));
    g_string_append_printf(words, "%s %s%s",
                           shared       ? " and"
                           : words->len ? " Under"
                                        : "Under",
                           setup_text(setup).text, ending);
}

json_object *rows_with_shares(json_object *rows, const Column *columns, size_t most, size_t *left_out) {
    g_autoptr(json_object) shown = json_object_new_array();
    const char *rank = NULL;
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        bool has_share = false;
        for (const Column *column = columns; column->heading && !has_share; column++) {
            const char *path = column->high_path ? column->high_path : column->path;
            if (column->kind == CELL_SHARE && !rank) rank = path;
            has_share = column->kind == CELL_SHARE && number_at(row, path) > 0;
        }
        if (has_share) json_object_array_add(shown, json_object_get(row));
    }
    size_t count = json_object_array_length(shown);
    if (count <= most) return g_steal_pointer(&shown);
    if (left_out) *left_out = MAX(*left_out, count - most);
    return table_top_rows(shown, rank, most);
}

size_t render_most_rows(const RenderContext *render) {
    // A section's title takes a row too.
    return render->top ? render->top : MAX(SCREEN_ROWS / render->results->len, FEWEST_ROWS + 1) - 1;
}

void render_left_out(const RenderContext *render, size_t count) {
    if (count)
        report_line(render->report, "%s smaller function%s left out; see --top.", count_text((double)count).text,
                    count > 1 ? "s are" : " is");
}

void render_table(const RenderContext *render, const Column *columns, const char *path, char *const *notes) {
    size_t count = render->results->len, most = render_most_rows(render), left_out = 0;
    g_autofree Section *sections = g_new(Section, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *sampling = sampling_words(&render_result(render, i)->setup);
        sections[i] = (Section){g_strjoin(": ", sampling, notes[i], NULL),
                                rows_with_shares(value_at(render_document(render, i), path), columns, most, &left_out)};
    }
    report_table(render->report, columns, sections, count);
    render_left_out(render, left_out);
    for (size_t i = 0; i < count; i++) {
        g_free((char *)sections[i].title);
        json_object_put(sections[i].rows);
    }
}

void render_bars(const RenderContext *render, Panels *panels, const Column *columns, const char *path,
                 const char *x_label, const Series *series, double scale) {
    for (size_t i = 0, count = render_plotted(render); i < count; i++) {
        g_autofree char *title = sampling_words(&render_result(render, i)->setup);
        g_autoptr(json_object) rows =
            rows_with_shares(value_at(render_document(render, i), path), columns, MOST_BAR_GROUPS, NULL);
        panel_of_bars(panels, title, x_label, rows, series, scale);
    }
}
