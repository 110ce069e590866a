#include "cli/pages/simulate_page.h"

#include "cli/pages/lanes_plot.h"
#include "experiments/simulate/simulate.h"

enum { PLOTTED_TRIALS = 60, PLOTTED_FUNCTIONS = 7, MOST_EDGES = 200, MOST_SEGMENTS = 1000000 };
// The signal spans two passes, so that a function shows in it, as far as the samples can still be told apart.
enum { PLOTTED_PASSES = 2, FEWEST_PLOTTED_SAMPLES = 12, MOST_PLOTTED_SAMPLES = 50 };

// What one sampler's panels show. Its data blocks end in its number.
typedef struct {
    Plot *plot;
    const Study *study;
    const Result *result;
    const IndexedTimeline *timeline;
    size_t number, function;
    Time span;                                           // of the signal shown
    bool dense;                                          // the signal switches too often to draw
    size_t shown[PLOTTED_FUNCTIONS], shown_count;        // the largest functions
    double estimates[PLOTTED_FUNCTIONS][PLOTTED_TRIALS]; // of those, in each run
    size_t covered, runs;
    Interval extent;   // of the intervals and the truth
    ThreadLanes lanes; // in place of the signal, where there are threads
} Picture;

static void add_sample(void *context, const SimulatedSample *sample) {
    const Picture *picture = context;
    plot_add(picture->plot, "%g %d", (double)sample->program_time / (double)axis_unit(picture->span),
             label_credits(picture->timeline->labels, sample->label, picture->function));
}

static void add_signal(Picture *picture, const Setup *setup) {
    const IndexedTimeline *timeline = picture->timeline;
    g_autoptr(Cursor) cursor = cursor_new(timeline);
    g_autoptr(GString) points = g_string_new(NULL);
    cursor_start(cursor, setup->seed, 0, setup->phase);
    double unit = (double)axis_unit(picture->span);
    size_t edges = 0, segments = 0;
    for (int last = -1; cursor->segment.begin < picture->span && !picture->dense; cursor_next(cursor)) {
        const Segment *segment = &cursor->segment;
        int on = label_credits(timeline->labels, timeline->true_label[segment->activity], picture->function);
        if (on != last && segment->end > segment->begin) {
            g_string_append_printf(points, "%g %d\n", (double)MAX(segment->begin, 0) / unit, last = on);
            edges++;
        }
        if (segment->end >= picture->span) g_string_append_printf(points, "%g %d\n", (double)picture->span / unit, on);
        picture->dense =
            edges > (picture->plot->in_terminal ? MOST_EDGES / 4 : MOST_EDGES) || ++segments > MOST_SEGMENTS;
    }
    plot_add(picture->plot, "$signal%zu << END\n%sEND", picture->number, picture->dense ? "-1 0\n" : points->str);
}

static void choose_functions(Picture *picture) {
    const Result *result = picture->result;
    g_autofree double *sizes = g_new(double, result->function_count);
    for (size_t i = 0; i < result->function_count; i++) {
        double size = fmax(result->functions[i].true_share, result->functions[i].mean);
        sizes[i] = !(size > 0) ? NAN : i == picture->function ? INFINITY : size;
    }
    g_autofree Shortlist *largest = shortlist(sizes, result->function_count, PLOTTED_FUNCTIONS, IN_ORDER_IF_ALL_FIT);
    for (size_t i = 0; i < largest->count; i++) picture->shown[picture->shown_count++] = largest->rows[i];
}

static void add_trial(void *context, const Setup *setup G_GNUC_UNUSED, const TrialOutcome *outcome) {
    Picture *picture = context;
    if (outcome->tally->samples == 0 || isnan(outcome->true_shares[0])) return;
    for (size_t i = 0; i < picture->shown_count; i++)
        picture->estimates[i][picture->runs] = outcome->estimates[picture->shown[i]];
    Interval interval = outcome->intervals[0][picture->function];
    double truth = outcome->true_shares[picture->function];
    bool covered = interval.low <= truth && truth <= interval.high;
    plot_add(picture->plot, "%zu %g %g %g %g %d", ++picture->runs, 100 * outcome->estimates[picture->function],
             100 * interval.low, 100 * interval.high, 100 * truth, covered);
    picture->covered += covered;
    picture->extent = (Interval){fmin(picture->extent.low, fmin(interval.low, truth)),
                                 fmax(picture->extent.high, fmax(interval.high, truth))};
}

static bool gather_signal(Picture *picture, Progress progress, GError **error) {
    Setup opening = picture->result->setup;
    double gap = (double)opening.duration / setup_mean_slots(&opening, picture->timeline);
    if (picture->result->has_threads && !opening.sampler.event) gap = sampler_mean_gap(&opening.sampler);
    double span = CLAMP(PLOTTED_PASSES * picture->timeline->workload->mean_pass, FEWEST_PLOTTED_SAMPLES * gap,
                        MOST_PLOTTED_SAMPLES * gap);
    opening.duration = picture->span = (Time)fmax(fmin(span, (double)opening.duration), 1);
    picture->lanes.number = picture->number;
    if (picture->result->has_threads)
        return gather_lanes(picture->plot, picture->study, &opening, picture->function, progress, &picture->lanes,
                            error);
    add_signal(picture, &opening);
    // The point off the axes keeps the block from being empty.
    plot_add(picture->plot, "$samples%zu << END\n-1 0", picture->number);
    if (!replay_trial(picture->study, &opening, 0, add_sample, picture, progress, error)) return false;
    plot_add(picture->plot, "END");
    return true;
}

static bool gather(Picture *picture, Progress progress, GError **error) {
    if (!gather_signal(picture, progress, error)) return false;
    plot_add(picture->plot, "$intervals%zu << END\n-1 0 0 0 NaN 0\n-1 0 0 0 NaN 1", picture->number);
    choose_functions(picture);
    Study few = *picture->study;
    few.trials = MIN(few.trials, PLOTTED_TRIALS);
    few.method_count = 1;
    few.listener = (TrialListener){add_trial, picture, false};
    g_autofree Result *result = simulate(&few, &picture->result->setup, progress, error);
    plot_add(picture->plot, "END");
    return result != NULL;
}

static char *followed_name(const Panels *panels, const Picture *picture) {
    return text_fitted(picture->result->functions[picture->function].name, panel_width(panels) * 2 / 5);
}

static void draw_signal(Panels *panels, const Picture *picture) {
    Plot *plot = panels->plot;
    g_autofree char *name = followed_name(panels, picture);
    if (picture->result->has_threads) {
        draw_lanes(panels, picture->study->workload, &picture->lanes, name);
        return;
    }
    g_autofree char *title = g_strdup_printf(picture->dense ? "%s switches too often to draw" : "Is %s running?", name);
    panel_start_over_time(panels, title, picture->span, "", 4);
    plot_add(plot, "set yrange [%s]; set ytics ('no' 0, 'yes' 1)", plot->in_terminal ? "-0.34:1.01" : "-0.2:1.2");
    plot_add(plot, "plot $signal%zu with steps %s title 'truth', $samples%zu with points %s title 'sample'",
             picture->number, ink_lines(plot, INK_TRUTH), picture->number, ink_points(plot, INK_FIRST));
}

static void draw_estimates(Panels *panels, const Picture *picture) {
    g_autofree char *title = g_strdup_printf("Estimates of %s", counted((double)picture->runs, "run").text);
    Bars bars = {.x_label = "share (%)",
                 .scale = 100,
                 .series = {{"truth", INK_TRUTH, 0}, {"one run", INK_FIRST, picture->runs}}};
    for (size_t i = 0; i < picture->shown_count; i++) {
        const FunctionResult *function = &picture->result->functions[picture->shown[i]];
        bars.groups[bars.count++] = (struct BarGroup){function->name, {&function->true_share, picture->estimates[i]}};
    }
    panel_of_bars(panels, title, &bars);
}

static void draw_intervals(Panels *panels, const Picture *picture) {
    Plot *plot = panels->plot;
    g_autofree char *name = followed_name(panels, picture);
    g_autofree char *title = g_strdup_printf("%zu of %zu %s intervals cover %s", picture->covered, picture->runs,
                                             picture->study->methods[0]->name, name);
    panel_start(panels, title, "run", "share (%)", 11);
    panel_y_range(panels, 100 * picture->extent.low, 100 * picture->extent.high);
    plot_add(plot, "set bars 0; set xrange [0:%zu]", picture->runs + 1);
    plot_add(plot, "plot $intervals%zu using 1:5 with lines %s title 'truth', \\", picture->number,
             ink_lines(plot, INK_TRUTH));
    for (int covered = 1; covered >= 0; covered--)
        plot_add(plot, "  '' using 1:($6 == %d ? $2 : NaN)%s %s title '%s'%s", covered,
                 plot->in_terminal ? " with points" : ":3:4 with yerrorbars",
                 ink_points(plot, covered ? INK_FIRST : INK_SECOND), covered ? "covered" : "missed",
                 covered ? ", \\" : "");
}

static const struct {
    const char *name;
    void (*draw)(Panels *panels, const Picture *picture);
} PANELS[] = {{"signal", draw_signal}, {"estimates", draw_estimates}, {"intervals", draw_intervals}};
const Choices PANEL_CHOICES = CHOICES(PANELS);

typedef struct {
    size_t panels[G_N_ELEMENTS(PANELS)], count;
} Selection;

static bool read_panels(const Arguments *arguments, Selection *selection, GError **error) {
    *selection = (Selection){{0, 1, 2}, G_N_ELEMENTS(PANELS)};
    return argument_choices(arguments, "panels", selection->panels, &selection->count, error);
}

bool check_panels(const Arguments *arguments, const char *view, GError **error) {
    if (!argument_given(arguments, "panels")) return true;
    if (view) return fail_input(error, "--panels does not go with --%s, which has a plot of its own", view);
    Selection selection;
    return read_panels(arguments, &selection, error) &&
           (argument_given(arguments, "plot") || fail_input(error, "--panels needs --plot, such as --plot -"));
}

// Two samplers stand side by side in a picture. More would be too narrow, and so would two in a terminal.
static void draw(Plot *plot, const Picture *pictures, size_t count, const Selection *selection) {
    Panels panels = {.plot = plot, .columns = count > 1 && !plot->in_terminal ? 2 : 1};
    int top = 0, bottom = 0;
    for (size_t i = 0; i < count; i++) {
        panels.column = (int)i % panels.columns;
        if (panels.column == 0) top = bottom;
        panels.line = top;
        g_autofree char *heading = sampling_words(&pictures[i].result->setup);
        panels_heading(&panels, heading);
        for (size_t panel = 0; panel < selection->count; panel++)
            PANELS[selection->panels[panel]].draw(&panels, &pictures[i]);
        bottom = MAX(bottom, panels.line);
    }
    panels.line = bottom;
    panels_finish(&panels);
}

bool plot_simulation(const RenderContext *render, GError **error) {
    Plot *plot = render->report->plot;
    Picture pictures[MOST_PLOTTED_SAMPLERS];
    Selection selection;
    size_t count = 0;
    if (!read_panels(render->arguments, &selection, error)) return false;
    for (size_t i = 0, plotted = render_plotted(render); i < plotted; i++) {
        const Result *result = render_result(render, i);
        size_t script_length = plot->script->len;
        pictures[count] = (Picture){.plot = plot,
                                    .study = &render->model->study,
                                    .result = result,
                                    .timeline = study_timeline(&render->model->study, &result->setup.sampler, NULL),
                                    .number = count,
                                    .function = render_function(render, result),
                                    .extent = {1, 0}};
        if (!gather(&pictures[count], render->progress, error)) return false;
        if (pictures[count].runs > 0)
            count++;
        else
            g_string_truncate(plot->script, script_length);
    }
    draw(plot, pictures, count, &selection);
    return true;
}
