#include "cli/pages/simulate_page.h"

#include "cli/pages/lanes_plot.h"
#include "cli/pages/result_words.h"
#include "experiments/simulate/replays.h"
#include "experiments/simulate/runs.h"

enum {
    PLOTTED_FUNCTIONS = 7,
    BINS = 50,
    TERMINAL_BINS = 60,
    HISTOGRAM_LINES = 8,
    MOST_EDGES = 200,
    MOST_SEGMENTS = 1000000
};
// The signal spans two passes, so that a function shows in it, as far as the samples can still be told apart.
enum { PLOTTED_PASSES = 2, FEWEST_PLOTTED_SAMPLES = 12, MOST_PLOTTED_SAMPLES = 50 };

// What one sampler's panels show. Its data blocks end in its number.
typedef struct {
    Plot *plot;
    const Study *study;
    const Result *result;
    const IndexedTimeline *timeline;
    size_t number, function;
    Time span;  // of the signal shown
    bool dense; // the signal switches too often to draw
    Histogram histogram;
    FirstRuns first;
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
    const Study *study = picture->study;
    size_t bins = picture->plot->in_terminal ? TERMINAL_BINS : BINS;
    return gather_signal(picture, progress, error) &&
           first_runs(study, picture->result, picture->function, &picture->first, progress, error) &&
           histogram_of_runs(study, picture->result, picture->function, &picture->first, bins, &picture->histogram,
                             progress, error);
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
    Plot *plot = panels->plot;
    const Histogram *histogram = &picture->histogram;
    g_autofree char *name = followed_name(panels, picture);
    g_autofree char *title = g_strdup_printf("%s in %s", name, counted(histogram->runs, "run").text);
    double first = 100 * histogram->first, width = 100 * histogram->width,
           span = width * (double)MAX(histogram->count, 10);
    double middle = first + width * (double)(histogram->count - 1) / 2,
           top = 100.0 * histogram->tallest / histogram->runs;
    plot_add(plot, "$bins%zu << END", picture->number);
    for (size_t i = 0; i < histogram->count; i++)
        if (histogram->counts[i] > 0)
            plot_add(plot, "%.9g %g", first + (double)i * width, 100.0 * histogram->counts[i] / histogram->runs);
    double truth = 100 * picture->result->functions[picture->function].true_share;
    plot_add(plot, "END\n$truth%zu << END\n%.9g -1000\n%.9g 1000\nEND", picture->number, truth, truth);
    panel_start(panels, title, "estimated share (%)", "runs (%)", HISTOGRAM_LINES);
    panel_y_range(panels, 0, top);
    if (!plot->in_terminal) plot_add(plot, "set yrange [0:%g]", 1.08 * top);
    plot_add(plot, "set clip two; set xrange [%.9g:%.9g]", middle - 0.54 * span, middle + 0.54 * span);
    if (plot->in_terminal)
        plot_add(plot, "plot $bins%zu with impulses %s title 'runs', \\", picture->number, ink_lines(plot, INK_FIRST));
    else
        plot_add(plot, "plot $bins%zu using 1:2:(%.9g) with boxes fillstyle solid noborder %s title 'runs', \\",
                 picture->number, 0.9 * width, ink_lines(plot, INK_FIRST));
    plot_add(plot, "  $truth%zu with lines %s title 'truth'", picture->number, ink_lines(plot, INK_TRUTH));
}

static void draw_shares(Panels *panels, const Picture *picture) {
    const Result *result = picture->result;
    g_autofree Shortlist *shown = functions_drawn(result, picture->function, PLOTTED_FUNCTIONS);
    Bars bars = {.x_label = "share (%)", .scale = 100, .series = {{"truth", INK_TRUTH}, {"mean", INK_FIRST}}};
    for (size_t i = 0; i < shown->count; i++) {
        const FunctionResult *function = &result->functions[shown->rows[i]];
        bars.groups[bars.count++] = (struct BarGroup){function->name, {&function->true_share, &function->mean}};
    }
    panel_of_bars(panels, "Each function", &bars);
}

static void draw_intervals(Panels *panels, const Picture *picture) {
    Plot *plot = panels->plot;
    const FirstRuns *first = &picture->first;
    plot_add(plot, "$intervals%zu << END\n-1 0 0 0 NaN 0\n-1 0 0 0 NaN 1", picture->number);
    for (const ShownRun *run = first->runs; run < first->runs + first->count; run++)
        plot_add(plot, "%td %g %g %g %g %d", run - first->runs + 1, 100 * run->estimate, 100 * run->interval.low,
                 100 * run->interval.high, 100 * run->truth, run->covered);
    plot_add(plot, "END");
    g_autofree char *name = followed_name(panels, picture);
    g_autofree char *title = g_strdup_printf("%zu of %zu %s intervals cover %s", first->covered, first->count,
                                             picture->study->methods[0]->name, name);
    panel_start(panels, title, "run", "share (%)", 11);
    panel_y_range(panels, 100 * first->extent.low, 100 * first->extent.high);
    plot_add(plot, "set bars 0; set xrange [0:%zu]", first->count + 1);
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
} PANELS[] = {
    {"signal", draw_signal}, {"estimates", draw_estimates}, {"intervals", draw_intervals}, {"shares", draw_shares}};
const Choices PANEL_CHOICES = CHOICES(PANELS);

typedef struct {
    size_t panels[G_N_ELEMENTS(PANELS)], count;
} Selection;

static bool read_panels(const Arguments *arguments, Selection *selection, GError **error) {
    *selection = (Selection){{0, 1, 2, 3}, G_N_ELEMENTS(PANELS)};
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
                                    .function = render_function(render, result)};
        if (!gather(&pictures[count], render->progress, error)) return false;
        if (pictures[count].first.count > 0)
            count++;
        else
            g_string_truncate(plot->script, script_length);
    }
    // With two functions, the histogram of one says it all.
    if (!argument_given(render->arguments, "panels") && render_result(render, 0)->function_count <= 2)
        selection.count--;
    draw(plot, pictures, count, &selection);
    return true;
}
