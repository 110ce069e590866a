#include "cli/pages/scene.h"

#include "cli/output/text.h"
#include "cli/pages/result_words.h"

#include <string.h>

enum { SCREEN_ROWS = 12, FEWEST_ROWS = 3, MOST_BAR_GROUPS = 8, WORKLOAD_NAME_WIDTH = 60 };

json_object *scene_document(const Scene *scene, size_t index) {
    return json_object_array_get_idx(value_at(scene->report->document, "results"), index);
}

Progress scene_progress(const Scene *scene, size_t index) {
    return progress_part(scene->progress, (double)index, scene->results->len);
}

size_t scene_plotted(const Scene *scene) {
    if (scene->results->len > MOST_PLOTTED_SAMPLERS)
        report_warning(scene->report, "the plot shows the first %d samplers", MOST_PLOTTED_SAMPLERS);
    return MIN(scene->results->len, MOST_PLOTTED_SAMPLERS);
}

size_t scene_function(const Scene *scene, const Result *result) {
    const Result *first = scene_result(scene, 0);
    for (size_t i = scene->results->len; i-- > 0;)
        if (diagnose(scene_result(scene, i)).finding != FINDING_SOUND) first = scene_result(scene, i);
    const char *name = argument_text(scene->arguments, "function");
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

void scene_heading(const Scene *scene, const char *format, ...) {
    const Workload *workload = scene->model->workload;
    g_autofree char *name = text_fitted(workload->name, WORKLOAD_NAME_WIDTH);
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    report_line(scene->report, "%s%s%s", name, workload->about ? ": " : "", workload->about ? workload->about : "");
    report_line(scene->report, "%s%s", text, scene->model->study.inclusive ? " Shares are inclusive." : "");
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

size_t scene_most_rows(const Scene *scene) {
    // A section's title takes a row too.
    return scene->top ? scene->top : MAX(SCREEN_ROWS / scene->results->len, FEWEST_ROWS + 1) - 1;
}

void scene_left_out(const Scene *scene, size_t count) {
    if (count)
        report_line(scene->report, "%s smaller function%s left out; see --top.", count_text((double)count).text,
                    count > 1 ? "s are" : " is");
}

void scene_table(const Scene *scene, const Column *columns, const char *path, char *const *notes) {
    size_t count = scene->results->len, most = scene_most_rows(scene), left_out = 0;
    g_autofree Section *sections = g_new(Section, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *sampling = sampling_words(&scene_result(scene, i)->setup);
        sections[i] = (Section){g_strjoin(": ", sampling, notes[i], NULL),
                                rows_with_shares(value_at(scene_document(scene, i), path), columns, most, &left_out)};
    }
    report_table(scene->report, columns, sections, count);
    scene_left_out(scene, left_out);
    for (size_t i = 0; i < count; i++) {
        g_free((char *)sections[i].title);
        json_object_put(sections[i].rows);
    }
}

void scene_bars(const Scene *scene, Panels *panels, const Column *columns, const char *path, const char *x_label,
                const Series *series, double scale) {
    for (size_t i = 0, count = scene_plotted(scene); i < count; i++) {
        g_autofree char *title = sampling_words(&scene_result(scene, i)->setup);
        g_autoptr(json_object) rows =
            rows_with_shares(value_at(scene_document(scene, i), path), columns, MOST_BAR_GROUPS, NULL);
        panel_of_bars(panels, title, x_label, rows, series, scale);
    }
}
