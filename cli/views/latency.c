// --latency
#include "experiments/latency.h"
#include "cli/pages/result_document.h"
#include "cli/views/view.h"

static bool read_deadline(const Arguments *arguments, const Model *model, ViewSettings *settings, GError **error) {
    Time *deadline = &settings->deadline;
    *deadline = model->workload->period;
    if (workload_is_trace(model->workload) || workload_is_instructions(model->workload))
        return fail_input(error, "--latency times the passes of a workload of steps, and %s has none; try --window",
                          workload_is_trace(model->workload) ? "a trace" : "a loop of instructions");
    return argument_period(arguments, "deadline", deadline, error) &&
           (*deadline || fail_input(error, "--latency: this workload has no period to miss; give --deadline, such as "
                                           "--deadline 10ms, or --loop 60Hz"));
}

static const LateFunction *cause_of(const Latency *latency) {
    bool known = latency->cause < latency->function_count && latency->functions[latency->cause].excess > 0;
    return known ? &latency->functions[latency->cause] : NULL;
}

static void put_latency(json_object *document, const Latency *latency) {
    json_object *object = put_object(document, "latency");
    put_count(object, "trials", latency->trials);
    put_number(object, "passes", latency->passes / (double)latency->trials);
    put_number(object, "late_passes", latency->late_passes / (double)latency->trials);
    put_number(object, "median_s", latency->median / SECOND);
    put_number(object, "p99_s", latency->p99 / SECOND);
    put_number(object, "longest_s", latency->longest / SECOND);
    put_number(object, "late_samples", latency->late_samples / (double)latency->trials);
    put_figure(object, "pass_caught", latency->caught);
    put_text(object, "cause", cause_of(latency) ? cause_of(latency)->name : NULL);
    json_object *functions = put_array(object, "functions");
    for (const LateFunction *f = latency->functions; f < latency->functions + latency->function_count; f++) {
        json_object *function = append_object(functions);
        put_text(function, "name", f->name);
        put_number(function, "share", f->share);
        put_number(function, "late_share", f->late_share);
        put_number(function, "true_late_share", f->true_late_share);
        put_number(function, "excess_s", f->excess / SECOND);
        put_figure(function, "caught", f->caught);
    }
}

static void add_finding(GString *words, const Setup *setup, const Latency *latency) {
    const LateFunction *cause = cause_of(latency);
    if (!cause) {
        add_under(words, setup, "the time that makes them late is spent blocked, where no sample is kept");
    } else if (latency->late_samples == 0) {
        add_under(words, setup, "no late pass got a sample");
    } else {
        g_autofree char *name = name_words(cause->name);
        add_under(words, setup,
                  "the cause, %s, has %s of all samples and %s of those in late passes; a given late pass shows it "
                  "with a chance of %s",
                  name, percent_text(cause->share).text, percent_text(cause->late_share).text,
                  percent_text(cause->caught.value).text);
    }
}

static Shortlist *functions_to_show(const Latency *latency, size_t most) {
    g_autofree double *sizes = g_new(double, latency->function_count);
    for (size_t i = 0; i < latency->function_count; i++) {
        const LateFunction *function = &latency->functions[i];
        sizes[i] = function->true_late_share > 0 || function->share > 0 ? fmax(function->true_late_share, 0) : NAN;
    }
    return shortlist(sizes, latency->function_count, most, IN_ORDER_IF_ALL_FIT);
}

static void write_table(const RenderContext *render, const GPtrArray *all) {
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < all->len; i++) {
        const Latency *latency = all->pdata[i];
        g_autofree Shortlist *shown = functions_to_show(latency, render_most_rows(render));
        table_leaves_out(table, shown->left_out);
        g_autofree char *note =
            g_strconcat(percent_text(latency->caught.value).text, " of late passes get a sample", NULL);
        render_section(render, table, i, "%s", isnan(latency->caught.value) ? "" : note);
        for (size_t row = 0; row < shown->count; row++) {
            const LateFunction *function = &latency->functions[shown->rows[row]];
            table_row(table, "function", function->name);
            table_share(table, "time in\nlate passes", function->true_late_share);
            table_share(table, "samples in\nlate passes", function->late_share);
            table_share(table, "all\nsamples", function->share);
            table_percent(table, "late passes\nthat show it", function->caught.value);
        }
    }
    report_table(render->report, table);
}

static void write_page(const RenderContext *render, const GPtrArray *all, Time deadline) {
    const Latency *first = all->pdata[0];
    render_heading(render, "%s of %s, with a deadline of %s for each pass.", counted((double)first->trials, "run").text,
                   time_text(model_setup(render->model, 0)->duration).text, time_text(deadline).text);
    if (first->passes == 0) {
        report_conclusion(render->report, "No pass began within a run; lengthen --duration.");
        return;
    }
    report_line(render->report, "A pass takes %s at the median, %s at p99 and %s at the most.",
                time_text(llround(first->median)).text, time_text(llround(first->p99)).text,
                time_text(llround(first->longest)).text);
    g_autoptr(GString) words = g_string_new(NULL);
    double most_error = 0;
    g_string_printf(words, "%s of the %s passes in a run miss%s the deadline (%s).",
                    first->late_passes ? factor_text(first->late_passes / (double)first->trials).text : "None",
                    factor_text(first->passes / (double)first->trials).text, first->late_passes ? "" : "es",
                    percent_text(first->late_passes / first->passes).text);
    for (size_t i = 0; i < all->len; i++) {
        const Latency *latency = all->pdata[i];
        for (size_t f = 0; f < latency->function_count; f++)
            most_error = fmax(most_error, latency->functions[f].caught.error);
        if (!isnan(latency->caught.value)) add_finding(words, model_setup(render->model, i), latency);
    }
    if (first->late_passes) write_table(render, all);
    if (most_error > 0)
        report_line(render->report, "Monte Carlo error is up to %s points in the last column.",
                    factor_text(100 * most_error).text);
    report_conclusion(render->report, words->str);
}

static void draw_shares(Panels *panels, const Setup *setup, const Latency *latency) {
    g_autofree Shortlist *shown = functions_to_show(latency, MOST_BAR_GROUPS);
    g_autofree char *title = sampling_words(setup);
    Bars bars = {.x_label = "share of samples (%)",
                 .scale = 100,
                 .series = {{"all samples", INK_FIRST}, {"in late passes", INK_SECOND}}};
    for (size_t row = 0; row < shown->count; row++) {
        const LateFunction *function = &latency->functions[shown->rows[row]];
        bars.groups[bars.count++] = (struct BarGroup){function->name, {&function->share, &function->late_share}};
    }
    panel_of_bars(panels, title, &bars);
}

static void draw(const RenderContext *render, const GPtrArray *all, Time deadline) {
    const Latency *latency = all->pdata[0];
    Plot *plot = render->report->plot;
    Panels panels = {.plot = plot};
    Time duration = model_setup(render->model, 0)->duration;
    double top = fmax(latency->longest, (double)deadline);
    Time pass_unit = axis_unit((Time)top);
    g_autofree char *y_label = axis_label("pass", pass_unit);
    double unit = panel_start_over_time(&panels, "The slowest passes of one run", duration, y_label, 9);
    plot_add(plot, "$passes << END\n-1 0\n-1 1e30");
    for (size_t i = 0; i < LATENCY_STRETCHES; i++)
        plot_add(plot, "%g %g", ((double)i + 0.5) / LATENCY_STRETCHES * (double)duration / unit,
                 latency->slowest[i] / (double)pass_unit);
    plot_add(plot, "END\ndeadline = %.6g", (double)deadline / (double)pass_unit);
    panel_y_range(&panels, 0, top / (double)pass_unit);
    plot_add(plot, "plot deadline with lines %s title 'deadline', \\", ink_lines(plot, INK_TRUTH));
    plot_add(plot, "  $passes using 1:($2 <= deadline ? $2 : NaN) with points %s title 'on time', \\",
             ink_points(plot, INK_FIRST));
    plot_add(plot, "  '' using 1:($2 > deadline ? $2 : NaN) with points %s title 'late'", ink_points(plot, INK_SECOND));
    for (size_t i = 0, count = latency->late_passes ? render_plotted(render) : 0; i < count; i++)
        draw_shares(&panels, model_setup(render->model, i), all->pdata[i]);
    panels_finish(&panels);
}

static bool show(const RenderContext *render, ViewSettings settings, GError **error) {
    Time deadline = settings.deadline;
    put_time(render->report->settings, "deadline_s", deadline);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < render->results->len; i++) {
        Latency *latency = study_latency(&render->model->study, model_setup(render->model, i), deadline, render->trials,
                                         render_progress(render, i), error);
        if (!latency) return fail_within(error, "--latency: ");
        g_ptr_array_add(all, latency);
        put_latency(render_document(render, i), latency);
    }
    write_page(render, all, deadline);
    if (render->report->plot) draw(render, all, deadline);
    return true;
}

const View LATENCY_VIEW = {"latency", "deadline", "results.latency.functions", read_deadline, show};
