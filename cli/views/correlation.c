// --correlate
#include "cli/views/view.h"

#include <string.h>

// Of Correlation's `resolved`: rates are called resolved above the first, and flat below the second.
#define RESOLVED 0.8
#define FLAT 0.2

static bool find_event(const GPtrArray *names, const char *given, const char **event, GError **error) {
    size_t index;
    if (!choose(&(Choices){names->pdata, names->len, sizeof(char *)}, "event", given, &index, error)) return false;
    *event = names->pdata[index];
    return true;
}

// An event's own name may have a slash in it, as perf's do.
static bool parse_ratio(const GPtrArray *names, const char *text, Ratio *ratio, GError **error) {
    if (names->len == 0)
        return fail_input(error, "no step of this workload has events; add, say, `events: {cache-misses: 100}`");
    if (find_event(names, text, &ratio->event, NULL)) return true;
    for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *first = g_strndup(text, slash - text);
        bool is_last = !strchr(slash + 1, '/');
        if (find_event(names, first, &ratio->event, is_last ? error : NULL))
            return find_event(names, slash + 1, &ratio->per, error);
        if (is_last) return false;
    }
    return find_event(names, text, &ratio->event, error);
}

static bool read_ratio(const Arguments *arguments, const Model *model, ViewSettings *settings, GError **error) {
    return parse_ratio(model->workload->event_names, argument_text(arguments, "correlate"), &settings->ratio, error) ||
           fail_within(error, "--correlate: ");
}

static void put_correlation(json_object *document, const Correlation *correlation) {
    json_object *object = put_object(document, "correlation");
    put_count(object, "trials", correlation->trials);
    put_number(object, "overall_rate", correlation->overall_rate);
    put_number(object, "resolved", correlation->resolved);
    json_object *functions = put_array(object, "functions");
    for (size_t i = 0; i < correlation->function_count; i++) {
        json_object *function = append_object(functions);
        put_text(function, "name", correlation->functions[i].name);
        put_number(function, "true_share", correlation->functions[i].true_share);
        put_number(function, "true_rate", correlation->functions[i].true_rate);
        put_number(function, "rate", correlation->functions[i].rate);
    }
}

static void add_finding(GString *words, const Setup *setup, const Correlation *correlation) {
    double resolved = correlation->resolved;
    if (isnan(resolved))
        add_under(words, setup, "the samples reach no two functions whose rates differ");
    else if (fabs(resolved) < FLAT)
        add_under(words, setup, "the rates come out flat, near the whole program's %s",
                  factor_text(correlation->overall_rate).text);
    else if (resolved < 0)
        add_under(words, setup,
                  "the rates come out the wrong way round: functions are credited with what ran before them");
    else
        add_under(words, setup, "the rates are %s: they show %.0f%% of the true differences",
                  resolved < RESOLVED ? "blurred" : "resolved", 100 * resolved);
}

static Shortlist *functions_to_show(const Correlation *correlation, size_t most) {
    g_autofree double *sizes = g_new(double, correlation->function_count);
    for (size_t i = 0; i < correlation->function_count; i++)
        sizes[i] = correlation->functions[i].true_share > 0 ? correlation->functions[i].true_share : NAN;
    return shortlist(sizes, correlation->function_count, most, IN_ORDER_IF_ALL_FIT);
}

static void write_table(const RenderContext *render, const GPtrArray *all) {
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < all->len; i++) {
        const Correlation *found = all->pdata[i];
        g_autofree Shortlist *shown = functions_to_show(found, render_most_rows(render));
        table_leaves_out(table, shown->left_out);
        render_section(render, table, i, "%s of %s samples", counted((double)found->trials, "run").text,
                       count_text(found->samples).text);
        for (size_t row = 0; row < shown->count; row++) {
            const FunctionRate *function = &found->functions[shown->rows[row]];
            table_row(table, "function", function->name);
            table_share(table, "true\nshare", function->true_share);
            table_factor(table, "true\nrate", function->true_rate);
            table_factor(table, "sampled\nrate", function->rate);
        }
    }
    report_table(render->report, table);
}

static void draw(const RenderContext *render, const GPtrArray *all, const char *rate) {
    Panels panels = {.plot = render->report->plot};
    for (size_t i = 0, count = render_plotted(render); i < count; i++) {
        const Correlation *found = all->pdata[i];
        g_autofree Shortlist *shown = functions_to_show(found, MOST_BAR_GROUPS);
        g_autofree char *title = sampling_words(model_setup(render->model, i));
        Bars bars = {.x_label = rate, .scale = 1, .series = {{"true rate", INK_TRUTH}, {"sampled", INK_FIRST}}};
        for (size_t row = 0; row < shown->count; row++) {
            const FunctionRate *function = &found->functions[shown->rows[row]];
            bars.groups[bars.count++] = (struct BarGroup){function->name, {&function->true_rate, &function->rate}};
        }
        panel_of_bars(&panels, title, &bars);
    }
    panels_finish(&panels);
}

static bool show(const RenderContext *render, ViewSettings settings, GError **error) {
    Report *report = render->report;
    Ratio ratio = settings.ratio;
    put_text(report->settings, "correlate", argument_text(render->arguments, "correlate"));
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) words = g_string_new(NULL);
    bool all_blurred = true;
    for (size_t i = 0; i < render->results->len; i++) {
        const Setup *setup = model_setup(render->model, i);
        Correlation *found =
            correlate(&render->model->study, setup, ratio, render->trials, render_progress(render, i), error);
        if (!found) return fail_within(error, "--correlate: ");
        g_ptr_array_add(all, found);
        put_correlation(render_document(render, i), found);
        add_finding(words, setup, found);
        all_blurred &= found->resolved < RESOLVED;
    }
    if (all_blurred) g_string_append(words, " It takes a --period well under the length of the steps to resolve them.");
    g_autofree char *rate = g_strdup_printf("%s / %s", ratio.event, ratio.per ? ratio.per : "second");
    render_heading(render,
                   "Each sample credits its function with the counters' growth since the last one. Rates are %s, and "
                   "shares are of %s.",
                   rate, ratio.per ? ratio.per : "time");
    write_table(render, all);
    report_conclusion(report, words->str);
    if (report->plot) draw(render, all, rate);
    return true;
}

const View CORRELATION_VIEW = {"correlate", NULL, "results.correlation.functions", read_ratio, show};
