#include "cli/pages/sweep_page.h"

#include <string.h>

enum { MOST_LINES = 8 };

// A logarithmic scale has no room for an error of 0, so it ends this far below the largest. Colours tell less apart.
#define LINE_RANGE 1e4
#define COLOUR_RANGE 300

typedef struct {
    AxisKind kind;
    double unit;
    bool logarithmic;
} Scale;

static const Setup *setup_at(const GPtrArray *results, size_t index) {
    return &((const Result *)results->pdata[index])->setup;
}

static double error_at(const GPtrArray *results, size_t index) {
    return 100 * largest_error(results->pdata[index], &(size_t){0});
}

static Scale set_axis(Plot *plot, char letter, AxisKind kind, const GPtrArray *results) {
    static const char *const NAMES[] = {"sampling period", "jitter", "duration", "skid"};
    double low = INFINITY, high = 0;
    for (size_t i = 0; i < results->len; i++) {
        low = fmin(low, axis_position(setup_at(results, i), kind));
        high = fmax(high, axis_position(setup_at(results, i), kind));
    }
    Scale scale = {kind, pow(1000, floor(CLAMP(log10(high) / 3, 0, 4))), kind == AXIS_PERIOD || kind == AXIS_DURATION};
    ShortText one = time_text((Time)scale.unit);
    const char *unit = strchr(one.text, ' ') + 1;
    if (kind == AXIS_JITTER) scale.unit = 0.01, unit = "%";
    if (kind == AXIS_PERIOD && setup_at(results, 0)->sampler.event) scale.unit = EVENT, unit = "events";
    plot_add(plot, "set %clabel '%s (%s)'; set format %c '%%g'", letter, NAMES[kind], unit, letter);
    // Over less than a factor of ten, a logarithmic axis would have one label at most.
    scale.logarithmic &= high >= 10 * low;
    if (scale.logarithmic) plot_add(plot, "set logscale %c", letter);
    if (high > low) plot_add(plot, "set %crange [%.9g:%.9g]", letter, low / scale.unit, high / scale.unit);
    return scale;
}

static double position_on(Scale scale, const Setup *setup) {
    return axis_position(setup, scale.kind) / scale.unit;
}

// Sets a logarithmic axis for the errors, and returns its floor.
static double set_error_axis(Plot *plot, const char *axis, double range, const GPtrArray *results) {
    double low = INFINITY, high = 1e-6;
    for (size_t i = 0; i < results->len; i++) {
        low = fmin(low, error_at(results, i));
        high = fmax(high, error_at(results, i));
    }
    low = pow(10, floor(log10(CLAMP(low, high / range, high / 2))));
    plot_add(plot, "set logscale %s; set format %s '%%g'; set %srange [%g:%g]; set %slabel '%s'", axis, axis, axis, low,
             pow(10, ceil(log10(high))), axis, plot->in_terminal ? "" : "largest RMSE (% of the profile)");
    return low;
}

static void draw_lines(Report *report, const SweepGrid *grid, const GPtrArray *results, Scale x) {
    Plot *plot = report->plot;
    double floor = set_error_axis(plot, "y", LINE_RANGE, results);
    g_autofree bool *drawn = g_new0(bool, results->len);
    g_autoptr(GString) command = g_string_new("plot");
    for (size_t first = 0, line = 1; first < results->len; first++) {
        if (drawn[first]) continue;
        if (line > MOST_LINES) {
            report_warning(report, "the plot shows the first %d lines", MOST_LINES);
            break;
        }
        size_t points = 0;
        plot_add(plot, "$line%zu << END", line);
        for (size_t i = first; i < results->len; i++) {
            if (!on_one_line(setup_at(results, first), setup_at(results, i), x.kind)) continue;
            drawn[i] = ++points;
            if (!isnan(error_at(results, i)))
                plot_add(plot, "%.9g %g", position_on(x, setup_at(results, i)), fmax(error_at(results, i), floor));
        }
        plot_add(plot, "END");
        g_autofree char *words = point_words(setup_at(results, first), grid, x.kind);
        g_string_append_printf(command, " $line%zu with %s linetype %zu linewidth 1.5 title %s,", line,
                               points > 30 ? "lines" : "linespoints", line, plot_quote(plot, "%s", words));
        line++;
    }
    plot_add(plot, "set key below %s", plot->in_terminal ? "samplen 1 width 2" : "height 1");
    plot_add(plot, "%s", g_string_truncate(command, command->len - 1)->str);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A cell reaches halfway to its neighbours.
static void cell_bounds(const GArray *sorted, double position, double *bounds) {
    const double *all = (const double *)(void *)sorted->data, *end = all + sorted->len;
    const double *below = bsearch(&position, all, sorted->len, sizeof *all, by_value), *above = below;
    while (below > all && *below == position) below--;
    while (above + 1 < end && *above == position) above++;
    bounds[0] = (*below + position) / 2;
    bounds[1] = (*above + position) / 2;
}

// Whether a point belongs on the map of `last`: the fixed sampler is its row without jitter.
static bool is_mapped(const Setup *setup, const Setup *last, Scale x, Scale y) {
    Setup moved = *setup;
    bool by_jitter = x.kind == AXIS_JITTER || y.kind == AXIS_JITTER;
    if (by_jitter && moved.sampler.type->timer == TIMER_REPEATS) moved.sampler.type = last->sampler.type;
    for (AxisKind axis = 0; axis < AXIS_COUNT; axis++)
        if (axis != x.kind && axis != y.kind && axis_position(&moved, axis) != axis_position(last, axis)) return false;
    return moved.sampler.type == last->sampler.type && moved.preset == last->preset;
}

static void draw_map(Report *report, const GPtrArray *results, Scale x, Scale y) {
    Plot *plot = report->plot;
    const Setup *last = setup_at(results, results->len - 1);
    double floor = set_error_axis(plot, "cb", COLOUR_RANGE, results);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < results->len; i++) {
        g_array_append_vals(columns, &(double){position_on(x, setup_at(results, i))}, 1);
        g_array_append_vals(rows, &(double){position_on(y, setup_at(results, i))}, 1);
    }
    g_array_sort(columns, by_value);
    g_array_sort(rows, by_value);
    plot_add(plot, "$cells << END");
    for (size_t i = 0; i < results->len; i++) {
        if (!is_mapped(setup_at(results, i), last, x, y) || isnan(error_at(results, i))) continue;
        double across = position_on(x, setup_at(results, i)), up = position_on(y, setup_at(results, i)), box[4];
        cell_bounds(columns, across, box);
        cell_bounds(rows, up, box + 2);
        plot_add(plot, "%.9g %.9g %.9g %.9g %.9g %.9g %g", across, up, box[0], box[1], box[2], box[3],
                 fmax(error_at(results, i), floor));
    }
    plot_add(plot, "END\nunset key; unset grid");
    if (plot->in_terminal) {
        plot_add(plot, "set title 'RMSE:  . under 0.1%%   - under 1%%   + under 10%%   # more'; unset colorbox");
        // Eight marks a cell, from side to side, leave no gaps.
        plot_add(
            plot,
            "unset border; plot for [level=1:4] for [mark=0:7] $cells using ($3 + ($4 - $3) * mark / 8.0):"
            "(level == 1 + ($7 >= 0.1) + ($7 >= 1) + ($7 >= 10) ? $2 : NaN) with points pointtype '.-+#'[level:level]");
        return;
    }
    // Five stops of viridis, whose lightness alone carries the order.
    plot_add(plot, "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')");
    plot_add(plot, "plot $cells using 1:2:3:4:5:6:7 with boxxyerror linecolor palette fillstyle solid noborder");
}

// The one with the most values.
static AxisKind longest_axis(const SweepGrid *grid, AxisKind besides) {
    AxisKind longest = besides == AXIS_PERIOD ? AXIS_JITTER : AXIS_PERIOD;
    for (AxisKind axis = longest; axis < AXIS_COUNT; axis++)
        if (axis != besides && grid->counts[axis] > grid->counts[longest]) longest = axis;
    return longest;
}

void plot_sweep(Report *report, const Model *model, const SweepGrid *grid, const GPtrArray *results) {
    Plot *plot = report->plot;
    AxisKind across = longest_axis(grid, AXIS_COUNT), up = longest_axis(grid, across);
    bool is_map = grid->is_range[up] || grid->counts[up] > MOST_LINES;
    bool by_jitter = across == AXIS_JITTER || up == AXIS_JITTER;
    const Setup *last = setup_at(results, results->len - 1);
    plot_add(plot, "set title %s.%s", plot_name(plot, model->workload->name, 40),
             !is_map ? plot_quote(plot, ": largest RMSE of any function (%%)")
                     : plot_quote(plot, ": error of the %s sampler",
                                  by_jitter ? last->sampler.type->name : setup_text(last).text));
    Scale x = set_axis(plot, 'x', across, results);
    if (is_map)
        draw_map(report, results, x, set_axis(plot, 'y', up, results));
    else
        draw_lines(report, grid, results, x);
}
