// --tracing
#include "experiments/tracing/tracing.h"
#include "cli/views/view.h"
#include "experiments/tracing/error_curve.h"

enum { ALL, OUTER, TRACERS };
static const char *const TRACER_KEYS[] = {"every_call", "outer_calls"};
#define FAINTEST_ERROR 1e-7 // on the plot's logarithmic axis

// One sampler against the tracers.
typedef struct {
    const Result *result;
    Tracer *tracers[TRACERS];
    ErrorCurve curve;
    GHashTable *sampled; // the result's functions, by name
} Contest;

static void clear_contest(void *contest) {
    for (size_t i = 0; i < TRACERS; i++) g_free(((Contest *)contest)->tracers[i]);
    g_clear_pointer(&((Contest *)contest)->sampled, g_hash_table_unref);
}

static bool read_hooks(const Arguments *arguments, const Model *model, ViewSettings *settings, GError **error) {
    settings->outer_depth = 1;
    if (workload_is_instructions(model->workload))
        return fail_input(error, "--tracing hooks calls, and a loop of instructions makes none; use steps or a trace");
    if (argument_given(arguments, "event"))
        return fail_input(error, "--tracing measures time, so it does not go with --event");
    return argument_time(arguments, "tracing", &settings->hook_cost, error) &&
           argument_count(arguments, "trace-depth", 1, 100000, &settings->outer_depth, error);
}

static const FunctionResult *sampled_function(const Contest *contest, const TracedFunction *traced) {
    static const FunctionResult UNSEEN = {.example = NAN, .rmse = {NAN, NAN}};
    return g_hash_table_lookup(contest->sampled, traced->name) ?: &UNSEEN;
}

static void put_functions(json_object *functions, const Contest *contest) {
    for (size_t i = 0; i < contest->tracers[ALL]->function_count; i++) {
        const TracedFunction *traced = &contest->tracers[ALL]->functions[i];
        json_object *function = append_object(functions);
        put_text(function, "name", traced->name);
        put_number(function, "true_share", traced->true_share);
        put_number(function, "calls", traced->calls);
        put_number(function, "traced_share", traced->share);
        put_number(function, "outer_share", contest->tracers[OUTER]->functions[i].share);
        put_number(function, "sampled_share", sampled_function(contest, traced)->example);
        put_number(function, "sampled_rmse", sampled_function(contest, traced)->rmse.value);
    }
}

static void put_contest(json_object *document, const Contest *contest, Time cost) {
    json_object *object = put_object(document, "tracing");
    put_number(object, "sampling_error", largest_error(contest->result, &(size_t){0}));
    for (size_t i = 0; i < TRACERS; i++) {
        const Tracer *tracer = contest->tracers[i];
        json_object *inner = put_object(object, TRACER_KEYS[i]);
        put_number(inner, "calls", tracer->calls);
        put_count(inner, "functions_seen", tracer->seen);
        put_number(inner, "overhead", tracer->overhead);
        put_number(inner, "error", tracer->error);
        put_number(inner, "error_of_seen", tracer->error_of_seen);
        put_number(inner, "overtaken_after_s", overtaking_duration(&contest->curve, tracer->error) / SECOND);
        put_number(inner, "equal_overhead_cost_s", to_seconds(cost) * contest->result->overhead / tracer->overhead);
    }
    json_object *curve = put_array(object, "ladder");
    for (size_t i = contest->curve.count; i-- > 0;) {
        json_object *point = append_object(curve);
        put_number(point, "duration_s", contest->curve.durations[i] / SECOND);
        put_number(point, "error", contest->curve.errors[i]);
    }
    put_functions(put_array(object, "functions"), contest);
}

static void add_functions(Table *table, const Contest *contest, size_t most) {
    const Tracer *all = contest->tracers[ALL];
    g_autofree double *sizes = g_new(double, all->function_count);
    for (size_t i = 0; i < all->function_count; i++) {
        const TracedFunction *traced = &all->functions[i];
        bool shows = traced->true_share > 0 || traced->share > 0 || contest->tracers[OUTER]->functions[i].share > 0 ||
                     sampled_function(contest, traced)->rmse.value > 0;
        sizes[i] = shows ? fmax(traced->true_share, 0) : NAN;
    }
    g_autofree Shortlist *shown = shortlist(sizes, all->function_count, most, IN_ORDER_IF_ALL_FIT);
    for (size_t i = 0; i < shown->count; i++) {
        const TracedFunction *traced = &all->functions[shown->rows[i]];
        table_row(table, "function", traced->name);
        table_share(table, "true\nshare", traced->true_share);
        table_count(table, "calls", traced->calls);
        table_share(table, "traced,\nevery call", traced->share);
        table_share(table, "traced,\nouter", contest->tracers[OUTER]->functions[shown->rows[i]].share);
        table_share(table, "sampled,\none run", sampled_function(contest, traced)->example);
        table_share(table, "its\nRMSE", sampled_function(contest, traced)->rmse.value);
    }
    table_leaves_out(table, shown->left_out);
}

static void add_method(Table *table, const char *name, double records, double overhead, double error) {
    table_row(table, "method", name);
    table_count(table, "calls or\nsamples", records);
    table_share(table, "overhead", overhead);
    table_share(table, "largest\nerror", error);
}

static void write_methods(const RenderContext *render, const Contest *contests) {
    g_autoptr(Table) table = table_new();
    const Tracer *all = contests->tracers[ALL], *outer = contests->tracers[OUTER];
    add_method(table, "tracing every call", all->calls, all->overhead, all->error);
    add_method(table, "tracing outer calls", outer->calls, outer->overhead, outer->error);
    for (const Contest *contest = contests; contest < contests + render->results->len; contest++) {
        g_autofree char *name = sampling_words(&contest->result->setup);
        add_method(table, name, contest->result->samples, contest->result->overhead,
                   largest_error(contest->result, &(size_t){0}));
    }
    report_table(render->report, table);
    if (outer->seen < outer->called)
        report_line(render->report, "Outer calls show %zu of %zu functions, each with its callees to within %s.",
                    outer->seen, outer->called, percent_text(outer->error_of_seen).text);
    if (contests->result->overhead == 0)
        report_line(render->report, "Samples are free here; --cost gives them a price.");
}

// To two digits.
static ShortText rough_time(double time) {
    double unit = time >= 2.0 * HOUR ? HOUR : time >= 120.0 * SECOND ? 60 * SECOND : 1;
    double step = unit * pow(10, floor(log10(fmax(time, 10) / unit)) - 1);
    return time_text(llround(fmin(round(time / step) * step, (double)LONGEST_TIME)));
}

static void add_finding(GString *words, const Contest *contest, Time cost) {
    const Tracer *all = contest->tracers[ALL];
    const Result *result = contest->result;
    double duration = overtaking_duration(&contest->curve, all->error);
    g_autoptr(GString) finding = g_string_new("never becomes more accurate");
    if (duration <= (double)LONGEST_TIME)
        g_string_printf(finding, "%s more accurate from runs of about %s",
                        duration > (double)result->setup.duration ? "would be" : "is", rough_time(duration).text);
    if (result->overhead > 0 && all->overhead > 0)
        g_string_append_printf(finding, ", and is cheaper where a call's hooks cost over %s",
                               rough_time((double)cost * result->overhead / all->overhead).text);
    add_under(words, &result->setup, "sampling %s", finding->str);
}

static void write_page(const RenderContext *render, const Contest *contests, ViewSettings settings) {
    const Tracer *all = contests->tracers[ALL];
    render_heading(render, "Runs of %s, sampled, or traced at %s a call. Outer calls are up to %s deep.",
                   time_text(contests->result->setup.duration).text, time_text(settings.hook_cost).text,
                   count_text((double)settings.outer_depth).text);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < render->results->len; i++) {
        render_section(render, table, i, "%s", "");
        add_functions(table, &contests[i], render_most_rows(render));
    }
    report_table(render->report, table);
    write_methods(render, contests);
    g_autoptr(GString) words = g_string_new(NULL);
    g_string_printf(
        words,
        "Tracing every call counts calls exactly, adds %s to the time, and is off by up to %s in a run of any length.",
        percent_text(all->overhead).text, percent_text(all->error).text);
    for (size_t i = 0; i < render->results->len; i++) add_finding(words, &contests[i], settings.hook_cost);
    report_conclusion(render->report, words->str);
}

static void draw(const RenderContext *render, const Contest *contests) {
    Plot *plot = render->report->plot;
    Panels panels = {.plot = plot};
    size_t count = render_plotted(render);
    panel_start(&panels, "The largest error, by the length of the run", "duration (s)", "error (%)", 12);
    g_autoptr(GString) command = g_string_new(NULL);
    double traced = fmax(contests->tracers[ALL]->error, FAINTEST_ERROR), least = traced, shortest = INFINITY;
    g_string_printf(command, "plot %g with lines %s title 'tracing'", 100 * traced, ink_lines(plot, INK_FOURTH));
    for (size_t i = 0; i < count; i++) {
        const ErrorCurve *curve = &contests[i].curve;
        plot_add(plot, "$curve%zu << END\n1e-15 1\n", i);
        for (size_t point = 0; point < curve->count; point++) {
            plot_add(plot, "%g %g", curve->durations[point] / SECOND, 100 * MAX(FAINTEST_ERROR, curve->errors[point]));
            least = fmin(least, MAX(FAINTEST_ERROR, curve->errors[point]));
            shortest = fmin(shortest, curve->durations[point]);
        }
        plot_add(plot, "END");
        g_string_append_printf(
            command, ", $curve%zu with %s %s title %s", i, plot->in_terminal ? "points" : "linespoints linewidth 2",
            ink_points(plot, INK_FIRST + i), plot_name(plot, setup_text(&contests[i].result->setup).text, 20));
    }
    plot_add(plot, "set logscale xy; set xrange [%g:%g]; set yrange [%g:100]", shortest / SECOND / 1.5,
             1.5 * to_seconds(contests->result->setup.duration), 100 * least / 2);
    plot_add(plot, "%s\nunset logscale", command->str);
    panels_finish(&panels);
}

static bool show(const RenderContext *render, ViewSettings settings, GError **error) {
    const Study *study = &render->model->study;
    put_time(render->report->settings, "tracing_s", settings.hook_cost);
    put_count(render->report->settings, "trace_depth", settings.outer_depth);
    g_autoptr(GArray) contests = g_array_new(false, true, sizeof(Contest));
    g_array_set_clear_func(contests, clear_contest);
    g_array_set_size(contests, render->results->len);
    for (size_t i = 0; i < contests->len; i++) {
        Contest *contest = &g_array_index(contests, Contest, i);
        contest->result = render_result(render, i);
        contest->sampled = g_hash_table_new(NULL, NULL);
        for (size_t f = 0; f < contest->result->function_count; f++)
            g_hash_table_insert(contest->sampled, (char *)contest->result->functions[f].name,
                                (void *)&contest->result->functions[f]);
        contest->tracers[ALL] = trace_calls(study, contest->result, settings.hook_cost, EVERY_CALL);
        contest->tracers[OUTER] = trace_calls(study, contest->result, settings.hook_cost, settings.outer_depth);
        if (!measure_error_curve(study, contest->result, &contest->curve, render_progress(render, i), error))
            return false;
        put_contest(render_document(render, i), contest, settings.hook_cost);
    }
    write_page(render, &g_array_index(contests, Contest, 0), settings);
    if (render->report->plot) draw(render, &g_array_index(contests, Contest, 0));
    return true;
}

const View TRACING_VIEW = {"tracing", "trace-depth", "results.tracing.functions", read_hooks, show};
