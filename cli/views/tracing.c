// --tracing
#include "experiments/tracing.h"
#include "cli/views/view.h"
#include "experiments/advise/error_curve.h"

enum { ALL, OUTER, TRACERS };
static const char *const TRACER_KEYS[] = {"every_call", "outer_calls"};
#define FAINTEST_ERROR 1e-7 // on the plot's logarithmic axis

typedef struct {
    Time cost;
    uint64_t depth;
} Hooks;

// One sampler against the tracers.
typedef struct {
    const Result *result;
    Tracer *tracers[TRACERS];
    ErrorCurve curve;
} Contest;

static void clear_contest(void *contest) {
    for (size_t i = 0; i < TRACERS; i++) g_free(((Contest *)contest)->tracers[i]);
}

static bool read_hooks(const Arguments *arguments, const Model *model, Hooks *hooks, GError **error) {
    *hooks = (Hooks){0, 1};
    if (workload_is_instructions(model->workload))
        return fail_input(error, "--tracing hooks calls, and a loop of instructions makes none; use steps or a trace");
    if (argument_given(arguments, "event"))
        return fail_input(error, "--tracing measures time, so it does not go with --event");
    return argument_time(arguments, "tracing", &hooks->cost, error) &&
           argument_count(arguments, "trace-depth", 1, 100000, &hooks->depth, error);
}

static bool check(const Arguments *arguments, const Model *model, GError **error) {
    Hooks hooks;
    return read_hooks(arguments, model, &hooks, error);
}

static void put_functions(json_object *functions, const Contest *contest) {
    const Result *result = contest->result;
    g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < result->function_count; i++)
        g_hash_table_insert(sampled, (char *)result->functions[i].name, (void *)&result->functions[i]);
    for (size_t i = 0; i < contest->tracers[ALL]->function_count; i++) {
        const TracedFunction *traced = &contest->tracers[ALL]->functions[i];
        const FunctionResult *seen = g_hash_table_lookup(sampled, traced->name);
        json_object *function = append_object(functions);
        put_text(function, "name", traced->name);
        put_number(function, "true_share", traced->true_share);
        put_number(function, "calls", traced->calls);
        put_number(function, "traced_share", traced->share);
        put_number(function, "outer_share", contest->tracers[OUTER]->functions[i].share);
        put_number(function, "sampled_share", seen ? seen->example : NAN);
        put_number(function, "sampled_rmse", seen ? seen->rmse.value : NAN);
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
        json_object *rung = append_object(curve);
        put_number(rung, "duration_s", contest->curve.durations[i] / SECOND);
        put_number(rung, "error", contest->curve.errors[i]);
    }
    put_functions(put_array(object, "functions"), contest);
}

static void add_method(json_object *rows, const char *name, double records, double overhead, double error) {
    json_object *row = append_object(rows);
    put_text(row, "name", name);
    put_number(row, "records", records);
    put_number(row, "overhead", overhead);
    put_number(row, "error", error);
}

static void write_methods(const RenderContext *render, const Contest *contests) {
    g_autoptr(json_object) rows = json_object_new_array();
    const Tracer *all = contests->tracers[ALL], *outer = contests->tracers[OUTER];
    add_method(rows, "tracing every call", all->calls, all->overhead, all->error);
    add_method(rows, "tracing outer calls", outer->calls, outer->overhead, outer->error);
    for (const Contest *contest = contests; contest < contests + render->results->len; contest++) {
        g_autofree char *name = sampling_words(&contest->result->setup);
        add_method(rows, name, contest->result->samples, contest->result->overhead,
                   largest_error(contest->result, &(size_t){0}));
    }
    report_table(render->report,
                 (const Column[]){{"method", CELL_NAME, "name", NULL},
                                  {"calls or\nsamples", CELL_COUNT, "records", NULL},
                                  {"overhead", CELL_SHARE, "overhead", NULL},
                                  {"largest\nerror", CELL_SHARE, "error", NULL},
                                  {0}},
                 &(Section){NULL, rows}, 1);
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

static void write_page(const RenderContext *render, const Contest *contests, Hooks hooks) {
    const Tracer *all = contests->tracers[ALL];
    render_heading(render, "Runs of %s, sampled, or traced at %s a call. Outer calls are up to %s deep.",
                   time_text(contests->result->setup.duration).text, time_text(hooks.cost).text,
                   count_text((double)hooks.depth).text);
    g_autofree char **no_notes = g_new0(char *, render->results->len);
    render_table(render,
                 (const Column[]){{"function", CELL_NAME, "name", NULL},
                                  {"true\nshare", CELL_SHARE, "true_share", NULL},
                                  {"calls", CELL_COUNT, "calls", NULL},
                                  {"traced,\nevery call", CELL_SHARE, "traced_share", NULL},
                                  {"traced,\nouter", CELL_SHARE, "outer_share", NULL},
                                  {"sampled,\none run", CELL_SHARE, "sampled_share", NULL},
                                  {"its\nRMSE", CELL_SHARE, "sampled_rmse", NULL},
                                  {0}},
                 "tracing.functions", no_notes);
    write_methods(render, contests);
    g_autoptr(GString) words = g_string_new(NULL);
    g_string_printf(
        words,
        "Tracing every call counts calls exactly, adds %s to the time, and is off by up to %s in a run of any length.",
        percent_text(all->overhead).text, percent_text(all->error).text);
    for (size_t i = 0; i < render->results->len; i++) add_finding(words, &contests[i], hooks.cost);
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
        plot_add(plot, "$ladder%zu << END\n1e-15 1\n", i);
        for (size_t rung = 0; rung < curve->count; rung++) {
            plot_add(plot, "%g %g", curve->durations[rung] / SECOND, 100 * MAX(FAINTEST_ERROR, curve->errors[rung]));
            least = fmin(least, MAX(FAINTEST_ERROR, curve->errors[rung]));
            shortest = fmin(shortest, curve->durations[rung]);
        }
        plot_add(plot, "END");
        g_string_append_printf(
            command, ", $ladder%zu with %s %s title %s", i, plot->in_terminal ? "points" : "linespoints linewidth 2",
            ink_points(plot, INK_FIRST + i), plot_name(plot, setup_text(&contests[i].result->setup).text, 20));
    }
    plot_add(plot, "set logscale xy; set xrange [%g:%g]; set yrange [%g:100]", shortest / SECOND / 1.5,
             1.5 * to_seconds(contests->result->setup.duration), 100 * least / 2);
    plot_add(plot, "%s\nunset logscale", command->str);
    panels_finish(&panels);
}

static bool show(const RenderContext *render, GError **error) {
    const Study *study = &render->model->study;
    Hooks hooks;
    if (!read_hooks(render->arguments, render->model, &hooks, error)) return false;
    put_time(render->report->settings, "tracing_s", hooks.cost);
    put_count(render->report->settings, "trace_depth", hooks.depth);
    g_autoptr(GArray) contests = g_array_new(false, true, sizeof(Contest));
    g_array_set_clear_func(contests, clear_contest);
    g_array_set_size(contests, render->results->len);
    for (size_t i = 0; i < contests->len; i++) {
        Contest *contest = &g_array_index(contests, Contest, i);
        contest->result = render_result(render, i);
        contest->tracers[ALL] = trace_calls(study, contest->result, hooks.cost, EVERY_CALL);
        contest->tracers[OUTER] = trace_calls(study, contest->result, hooks.cost, hooks.depth);
        if (!climb_down(study, contest->result, &contest->curve, render_progress(render, i), error)) return false;
        put_contest(render_document(render, i), contest, hooks.cost);
    }
    write_page(render, &g_array_index(contests, Contest, 0), hooks);
    if (render->report->plot) draw(render, &g_array_index(contests, Contest, 0));
    return true;
}

const View TRACING_VIEW = {"tracing", "trace-depth", "results.tracing.functions", check, show};
