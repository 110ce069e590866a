#include "cli/pages/render_context.h"

#include "cli/pages/result_words.h"

enum { SCREEN_ROWS = 12, FEWEST_ROWS = 3, WORKLOAD_NAME_WIDTH = 60 };

json_object *render_document(const RenderContext *render, size_t index) {
    return json_object_array_get_idx(render->documented, index);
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
    return followed_function(result, name ? name : first->functions[diagnose(first).function].name);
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
    g_autofree char *text = FORMATTED(format);
    report_line(render->report, "%s%s%s", name, workload->about ? ": " : "", workload->about ? workload->about : "");
    report_line(render->report, "%s%s", text, render->model->study.inclusive ? " Shares are inclusive." : "");
}

void add_under(GString *words, const Setup *setup, const char *format, ...) {
    g_autofree char *finding = FORMATTED(format);
    g_autofree char *ending = g_strconcat(", ", finding, ".", NULL);
    bool shared = g_str_has_suffix(words->str, ending);
    if (shared) g_string_truncate(words, words->len - strlen(ending));
    g_string_append_printf(words, "%s %s%s",
                           shared       ? " and"
                           : words->len ? " Under"
                                        : "Under",
                           setup_text(setup).text, ending);
}

size_t render_most_rows(const RenderContext *render) {
    // A section's title takes a row too.
    return render->top ? render->top : MAX(SCREEN_ROWS / render->results->len, FEWEST_ROWS + 1) - 1;
}

void render_section(const RenderContext *render, Table *table, size_t index, const char *format, ...) {
    g_autofree char *note = FORMATTED(format), *sampling = sampling_words(&render_result(render, index)->setup);
    table_section(table, "%s%s%s", sampling, *note ? ": " : "", note);
}
