// --window
#include "cli/views/view.h"
#include "experiments/windows.h"

// A document holds this many shares for each sampler, so the smallest functions may be left out of it.
enum { MOST_CELLS = 30000 };

static bool read_width(const Arguments *arguments, const Model *model, ViewSettings *settings, GError **error) {
    Time duration = model_setup(model, 0)->duration, *width = &settings->window;
    if (!argument_period(arguments, "window", width, error)) return false;
    if (*width <= duration && duration / *width <= MOST_WINDOWS) return true;
    return fail_input(error, "--window: a run of %s takes windows from %s to %s; change this or --duration",
                      time_text(duration).text, time_option_text((duration - 1) / MOST_WINDOWS + 1).text,
                      time_option_text(duration).text);
}

// The one to follow, then the largest.
static GArray *functions_to_follow(const Result *result, size_t followed, size_t most) {
    g_autofree double *shares = g_new(double, result->function_count);
    for (size_t i = 0; i < result->function_count; i++)
        shares[i] = i == followed ? INFINITY : fmax(result->functions[i].true_share, 0);
    g_autofree Shortlist *largest = shortlist(shares, result->function_count, most, LARGEST_FIRST);
    return g_array_append_vals(g_array_new(false, false, sizeof(size_t)), largest->rows, largest->count);
}

static void put_series(json_object *function, const Windows *windows, const TimeSeries *series) {
    put_number(function, "true_lowest", series->true_range.low);
    put_number(function, "true_highest", series->true_range.high);
    put_number(function, "lowest", series->range.low);
    put_number(function, "highest", series->range.high);
    put_number(function, "rmse", series->rmse);
    put_number(function, "rmse_independent", series->rmse_independent);
    json_object *rows = put_array(function, "series");
    for (size_t i = 0; i < windows->count; i++) {
        json_object *window = append_object(rows);
        put_time(window, "start_s", (Time)i * windows->width);
        put_count(window, "samples", windows->samples[i]);
        put_number(window, "true_share", series->true_shares[i]);
        put_number(window, "estimate", series->estimates[i]);
    }
}

static void put_windows(json_object *document, const Result *result, const Windows *windows, Time beat) {
    json_object *object = put_object(document, "windows");
    put_count(object, "count", windows->count);
    put_number(object, "beat_s", beat ? to_seconds(beat) : NAN);
    json_object *functions = put_array(object, "functions");
    for (size_t i = 0; i < windows->function_count; i++) {
        json_object *function = append_object(functions);
        put_text(function, "name", result->functions[windows->functions[i].function].name);
        put_series(function, windows, &windows->functions[i]);
    }
}

static char *verdict(const TimeSeries *series, Time beat) {
    if (beat)
        return g_strdup_printf(", and the error comes round every %s: the waves are a beat, not the load",
                               time_text(beat).text);
    if (!series->swings) return g_strdup(": no more error than so few samples bring");
    if (series->rmse_independent == 0) return g_strdup("");
    return g_strdup_printf(", with %s times the error of independent samples",
                           factor_text(series->rmse / series->rmse_independent).text);
}

static void add_finding(GString *words, const Result *result, const TimeSeries *series, Time beat) {
    g_autofree char *name = name_words(result->functions[series->function].name), *ending = verdict(series, beat);
    if (isnan(series->rmse))
        add_under(words, &result->setup, "no window has a sample");
    else
        add_under(words, &result->setup, "%s reads %s to %s where the truth is %s to %s%s", name,
                  percent_text(series->range.low).text, percent_text(series->range.high).text,
                  percent_text(series->true_range.low).text, percent_text(series->true_range.high).text, ending);
}

static void write_table(const RenderContext *render, const GPtrArray *all) {
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < all->len; i++) {
        const Result *result = render_result(render, i);
        const Windows *windows = all->pdata[i];
        g_autofree double *sizes = g_new(double, windows->function_count);
        for (size_t t = 0; t < windows->function_count; t++) {
            const TimeSeries *series = &windows->functions[t];
            sizes[t] = series->true_range.high > 0 || series->range.high > 0 ? fmax(series->true_range.high, 0) : NAN;
        }
        g_autofree Shortlist *shown =
            shortlist(sizes, windows->function_count, render_most_rows(render), IN_ORDER_IF_ALL_FIT);
        table_leaves_out(table, shown->left_out);
        double in_run = (double)result->setup.duration / (double)windows->width;
        render_section(render, table, i, "%s samples a window", factor_text(result->samples / in_run).text);
        for (size_t row = 0; row < shown->count; row++) {
            const TimeSeries *series = &windows->functions[shown->rows[row]];
            table_row(table, "function", result->functions[series->function].name);
            table_shares(table, "true share,\nall windows", series->true_range.low, series->true_range.high);
            table_shares(table, "estimate,\nall windows", series->range.low, series->range.high);
            table_share(table, "RMSE", series->rmse);
            table_share(table, "RMSE if\nindependent", series->rmse_independent);
        }
    }
    report_table(render->report, table);
    report_line(render->report, "--format csv lists every window, and --plot draws them.");
}

static void draw(const RenderContext *render, const GPtrArray *all) {
    Plot *plot = render->report->plot;
    Panels panels = {.plot = plot};
    size_t count = render_plotted(render);
    double top = 0.01;
    for (size_t i = 0; i < count; i++) {
        const TimeSeries *series = ((const Windows *)all->pdata[i])->functions;
        top = fmax(top, fmax(series->range.high, series->true_range.high));
    }
    for (size_t i = 0; i < count; i++) {
        const Windows *windows = all->pdata[i];
        const Result *result = render_result(render, i);
        g_autofree char *title =
            g_strdup_printf("%s: %s, in windows of %s", setup_text(&result->setup).text,
                            result->functions[windows->functions->function].name, time_text(windows->width).text);
        double unit = panel_start_over_time(&panels, title, (Time)windows->count * windows->width, "share (%)", 11);
        plot_add(plot, "$windows%zu << END\n-1 0 0", i);
        for (size_t w = 0; w < windows->count; w++)
            plot_add(plot, "%g %g %g", ((double)w + 0.5) * (double)windows->width / unit,
                     100 * windows->functions->true_shares[w], 100 * windows->functions->estimates[w]);
        plot_add(plot, "END");
        panel_y_range(&panels, 0, 100 * top);
        plot_add(plot,
                 "plot $windows%zu using 1:2 every ::1 with lines %s title 'truth', '' using 1:3 with points %s title "
                 "'samples'",
                 i, ink_lines(plot, INK_TRUTH), ink_points(plot, INK_FIRST));
    }
    panels_finish(&panels);
}

static bool show(const RenderContext *render, ViewSettings settings, GError **error) {
    Time width = settings.window;
    size_t count = model_setup(render->model, 0)->duration / width, most = MOST_CELLS / count;
    put_time(render->report->settings, "window_s", width);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)windows_free);
    g_autoptr(GString) words = g_string_new(NULL);
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        g_autoptr(GArray) functions = functions_to_follow(result, render_function(render, result), most);
        Windows *windows = sample_in_windows(&render->model->study, &result->setup, width, functions, render->trials,
                                             render_progress(render, i), error);
        if (!windows) return false;
        g_ptr_array_add(all, windows);
        Time beat = (Time)windows_in_beat(windows, windows->functions) * width;
        put_windows(render_document(render, i), result, windows, beat);
        add_finding(words, result, windows->functions, beat);
    }
    if (render_result(render, 0)->function_count > most)
        report_warning(render->report, "so many windows leave room for %zu functions; a longer --window keeps more",
                       most);
    render_heading(render, "One run of %s, in %s of %s.", time_text(model_setup(render->model, 0)->duration).text,
                   counted((double)count, "window").text, time_text(width).text);
    write_table(render, all);
    report_conclusion(render->report, words->str);
    if (render->report->plot) draw(render, all);
    return true;
}

const View WINDOW_VIEW = {"window", NULL, "results.windows.functions.series", read_width, show};
