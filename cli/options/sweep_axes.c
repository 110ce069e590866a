#include "cli/options/sweep_axes.h"

#include <string.h>

// Every function of every point is a row of the document.
#define MOST_ROWS 300000.0
enum { MOST_POINTS = 100000, FEWEST_RESONANCES = 24 };
// A default grid is coarsened, though no further than this, until each point can have so many trials.
enum { FEWEST_QUICK_POINTS = 16, FEWEST_TRIALS = 16 };

typedef struct {
    const Arguments *arguments;
    const Model *model;
    const char *options[AXIS_COUNT];
    uint64_t points, resonances; // of each range
    Axes axes;
    SweepGrid *grid;
} Reader;

static bool parse_value(const Reader *reader, AxisKind axis, const char *text, AxisValue *value, GError **error) {
    *value = (AxisValue){0};
    if (axis == AXIS_JITTER) return parse_fraction(text, &value->jitter, error);
    if (axis == AXIS_SKID) return parse_distribution(text, &value->skid, error);
    return (axis == AXIS_PERIOD ? period_parser(reader->arguments) : parse_duration)(text, &value->time, error);
}

static double position_of(AxisKind axis, const AxisValue *value) {
    return axis == AXIS_JITTER ? value->jitter
           : axis == AXIS_SKID ? distribution_mean(&value->skid)
                               : (double)value->time;
}

static AxisValue value_at_position(const Reader *reader, AxisKind axis, double position) {
    if (axis == AXIS_JITTER) return (AxisValue){.jitter = round(position * 1e12) / 1e12};
    if (axis == AXIS_SKID) return (AxisValue){.skid = constant_time(llround(position))};
    Time unit = axis == AXIS_PERIOD && argument_given(reader->arguments, "event") ? EVENT : 1;
    return (AxisValue){.time = llround(position / (double)unit) * unit};
}

static bool add_resonances(Reader *reader, Time shortest, Time longest, GError **error) {
    g_autoptr(GArray) periods = g_array_new(false, false, sizeof(Time));
    for (size_t i = 0; i < reader->model->setups->len; i++) {
        const IndexedTimeline *timeline =
            study_timeline(&reader->model->study, &model_setup(reader->model, i)->sampler, error);
        if (!timeline) return false;
        add_resonant_periods(timeline, shortest, longest, reader->resonances, periods);
    }
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < periods->len; i++) {
        AxisValue value = value_at_position(reader, AXIS_PERIOD, (double)g_array_index(periods, Time, i));
        reader->grid->resonances += g_hash_table_add(distinct, &g_array_index(periods, Time, i));
        g_array_append_val(reader->axes.values[AXIS_PERIOD], value);
    }
    return true;
}

static bool add_range(Reader *reader, AxisKind axis, double low, double high, GError **error) {
    bool logarithmic = axis == AXIS_PERIOD || axis == AXIS_DURATION;
    for (uint64_t i = 0; i < reader->points; i++) {
        double along = (double)i / (double)(reader->points - 1);
        double position = logarithmic ? low * pow(high / low, along) : low + (high - low) * along;
        AxisValue value = value_at_position(reader, axis, along < 1 ? position : high);
        g_array_append_val(reader->axes.values[axis], value);
    }
    reader->grid->is_range[axis] = true;
    return axis != AXIS_PERIOD || add_resonances(reader, (Time)low, (Time)high, error);
}

static bool read_item(Reader *reader, AxisKind axis, const char *item, GError **error) {
    g_auto(GStrv) ends = g_strsplit(item, "..", -1);
    AxisValue from, to;
    if (g_strv_length(ends) < 2) {
        if (!parse_value(reader, axis, item, &from, error)) return false;
        g_array_append_val(reader->axes.values[axis], from);
        return true;
    }
    if (g_strv_length(ends) > 2 || !*ends[0] || !*ends[1] || *ends[1] == '.' || strchr(item, ':'))
        return fail_input(error, "'%s' should be a range of two plain values, written LOW..HIGH", item);
    if (!parse_value(reader, axis, ends[0], &from, error) || !parse_value(reader, axis, ends[1], &to, error))
        return false;
    double first = position_of(axis, &from), second = position_of(axis, &to);
    if (first == second) return fail_input(error, "the range '%s' is empty; give two values that differ", item);
    // Rising rates are falling periods.
    bool are_rates =
        axis == AXIS_PERIOD && !argument_given(reader->arguments, "event") && !parse_time(ends[0], &from.time, NULL);
    if (first > second && !are_rates)
        return fail_input(error, "the range '%s' runs backward; write %s..%s", item, ends[1], ends[0]);
    return add_range(reader, axis, fmin(first, second), fmax(first, second), error);
}

static int by_position(const void *a, const void *b, void *axis) {
    double first = position_of(GPOINTER_TO_INT(axis), a), second = position_of(GPOINTER_TO_INT(axis), b);
    return (first > second) - (first < second);
}

static void sort_and_merge(GArray *values, AxisKind axis) {
    g_array_sort_with_data(values, by_position, GINT_TO_POINTER(axis));
    AxisValue *all = (AxisValue *)(void *)values->data;
    size_t kept = 0;
    for (size_t i = 0; i < values->len; i++) {
        bool repeats = kept > 0 && by_position(&all[i], &all[kept - 1], GINT_TO_POINTER(axis)) == 0 &&
                       (axis != AXIS_SKID || distribution_sd(&all[i].skid) == distribution_sd(&all[kept - 1].skid));
        if (!repeats) all[kept++] = all[i];
    }
    g_array_set_size(values, kept);
}

// The most points that each of `ranges` ranges can have, where each setup has room for `room`. A fifth is for
// resonances.
static uint64_t points_within(double room, int ranges) {
    return (uint64_t)fmin(pow(0.8 * room, 1.0 / MAX(ranges, 1)), MOST_POINTS);
}

// `listed` is how many combinations the comma lists make.
static void coarsen(Reader *reader, int ranges, double listed) {
    const Model *model = reader->model;
    const Setup *setups = model_setup(model, 0);
    Study study = study_aside(&model->study, 0);
    const IndexedTimeline *timeline = study_timeline(&study, &setups->sampler, NULL);
    if (!timeline) return;
    double budget = sweep_budget(&study, setups, model->setups->len);
    if (ranges <= 1 && budget < DEFAULT_WORK && !model->study.trials && !argument_given(reader->arguments, "exact") &&
        affordable_trials(&study, setups, model->setups->len, UINT32_MAX, budget / listed, NULL)) {
        uint64_t quick = MAX(points_within((double)study.trials / FEWEST_TRIALS, 1), FEWEST_QUICK_POINTS);
        reader->grid->is_coarse = quick < reader->points;
        reader->points = MIN(reader->points, quick);
    }
    double rows = listed * model->setups->len * (double)timeline->labels->function_count;
    reader->points = CLAMP(points_within(MOST_ROWS / rows, ranges), 2, reader->points);
    reader->resonances =
        (uint64_t)fmax(MOST_ROWS / rows / pow((double)reader->points, MAX(ranges - 1, 0)) - (double)reader->points, 0);
}

static bool read_points_option(Reader *reader, bool *is_swept, GError **error) {
    int ranges = 0;
    double listed = 1;
    *is_swept = false;
    for (AxisKind axis = 0; axis < AXIS_COUNT; axis++) {
        const char *text = argument_text(reader->arguments, reader->options[axis]);
        g_auto(GStrv) items = g_strsplit(text ? text : "", ",", -1);
        listed *= MAX(g_strv_length(items), 1);
        ranges += text && strstr(text, "..");
        *is_swept |= text && (strstr(text, "..") || strchr(text, ','));
    }
    *is_swept |= argument_given(reader->arguments, reader->options[AXIS_PERIOD]);
    reader->points = ranges <= 1 ? 200 : ranges == 2 ? 40 : 8;
    reader->resonances = UINT64_MAX;
    if (!argument_count(reader->arguments, "points", 2, MOST_POINTS, &reader->points, error)) return false;
    if (!argument_given(reader->arguments, "points") && (ranges > 0 || !*is_swept)) coarsen(reader, ranges, listed);
    reader->resonances =
        MIN(reader->resonances, MAX(reader->points / 4, FEWEST_RESONANCES / (reader->grid->is_coarse ? 2 : 1)));
    return true;
}

static bool read_axes(Reader *reader, json_object *settings, GError **error) {
    bool is_swept;
    if (!read_points_option(reader, &is_swept, error)) return false;
    put_count(settings, "points", reader->points);
    double period = (double)model_setup(reader->model, 0)->sampler.period;
    if (!is_swept && !add_range(reader, AXIS_PERIOD, period / 2, 2 * period, error)) return false;
    for (AxisKind axis = 0; axis < AXIS_COUNT; axis++) {
        const char *text = argument_text(reader->arguments, reader->options[axis]);
        g_auto(GStrv) items = g_strsplit(!text ? "" : *text ? text : " ", ",", -1);
        for (char **item = items; *item; item++)
            if (!read_item(reader, axis, g_strstrip(*item), error))
                return fail_within(error, "--%s: ", reader->options[axis]);
        if (text) put_text(settings, reader->options[axis], text);
        sort_and_merge(reader->axes.values[axis], axis);
        reader->grid->counts[axis] = MAX(reader->axes.values[axis]->len, 1);
    }
    return true;
}

static bool make_points(Reader *reader, GError **error) {
    const Model *model = reader->model;
    SweepGrid *grid = reader->grid;
    const IndexedTimeline *timeline = study_timeline(&model->study, &model_setup(model, 0)->sampler, error);
    if (!timeline) return false;
    double rows = (double)model->setups->len * (double)timeline->labels->function_count;
    for (AxisKind axis = 0; axis < AXIS_COUNT; axis++) rows *= (double)grid->counts[axis];
    if (rows > MOST_ROWS)
        return fail_input(error,
                          "that makes %s rows, one for each function at each point, and the limit is %s; lower "
                          "--points",
                          count_text(rows).text, count_text(MOST_ROWS).text);
    // Beside the fixed sampler that comes by default, no jitter would be the same thing twice.
    GArray *jitters = reader->axes.values[AXIS_JITTER];
    if (!argument_given(reader->arguments, "sampler") && !argument_given(reader->arguments, "profiler") &&
        jitters->len > 1 && g_array_index(jitters, AxisValue, 0).jitter == 0)
        g_array_remove_index(jitters, 0);
    grid->points = sweep_points(model_setup(model, 0), model->setups->len, &reader->axes);
    for (size_t i = 0; i < grid->points->len; i++)
        if (!check_jitter(&g_array_index(grid->points, Setup, i).sampler, error)) return false;
    return true;
}

bool read_sweep_grid(const Arguments *arguments, const Model *model, Report *report, SweepGrid *grid, GError **error) {
    Reader reader = {arguments, model, {period_option(arguments), "jitter", "duration", "skid"}, .grid = grid};
    for (AxisKind axis = 0; axis < AXIS_COUNT; axis++)
        reader.axes.values[axis] = g_array_new(false, false, sizeof(AxisValue));
    bool read = read_axes(&reader, report->settings, error) && make_points(&reader, error);
    for (AxisKind axis = 0; axis < AXIS_COUNT; axis++) g_array_unref(reader.axes.values[axis]);
    return read;
}
