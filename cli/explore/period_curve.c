#include "cli/explore/period_curve.h"

#include "cli/commands/simulate.h"
#include "cli/options/recording_limits.h"
#include "cli/web/frame.h"

#define REACH 3.0
enum {
    THEORY_POINTS = 200,
    THEORY_SPIKES = 44,
    TRIED_POINTS = 40,
    TRIED_SPIKES = 16,
    MOST_TRIALS = 200,
    FEWEST_TRIALS = 3
};

typedef struct {
    const Study *study;
    Setup setup;
    Time shortest, longest;
    GArray *spikes; // Time
    GArray *points; // Setup
} PeriodCurve;

static void curve_clear(PeriodCurve *curve) {
    g_array_unref(curve->spikes);
    g_array_unref(curve->points);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PeriodCurve, curve_clear)

static int by_period(const void *a, const void *b) {
    Time first = ((const Setup *)a)->sampler.period, second = ((const Setup *)b)->sampler.period;
    return (first > second) - (first < second);
}

static void add_point(PeriodCurve *curve, double period) {
    Setup point = curve->setup;
    Time unit = point.sampler.event ? EVENT : 1;
    point.sampler.period = MAX(llround(period / (double)unit), 1) * unit;
    g_array_append_val(curve->points, point);
}

// Where theory makes points cheap, each spike has one close on either side, so that it is drawn as narrow as it is.
static void place_points(PeriodCurve *curve, bool exact) {
    const IndexedTimeline *timeline = study_timeline(curve->study, &curve->setup.sampler, NULL);
    size_t count = exact ? THEORY_POINTS : TRIED_POINTS;
    double low = (double)curve->shortest, ratio = (double)curve->longest / low;
    for (size_t i = 0; i < count; i++) add_point(curve, low * pow(ratio, (double)i / (double)(count - 1)));
    add_resonant_periods(timeline, curve->shortest, curve->longest, exact ? THEORY_SPIKES : TRIED_SPIKES,
                         curve->spikes);
    for (size_t i = 0; i < curve->spikes->len; i++)
        for (int side = -1; side <= 1; side++)
            add_point(curve, (double)g_array_index(curve->spikes, Time, i) * (1 + side * 0.001 * G_SQRT2));
    g_array_sort(curve->points, by_period);
}

static bool is_spike(const PeriodCurve *curve, Time period) {
    for (size_t i = 0; i < curve->spikes->len; i++)
        if (g_array_index(curve->spikes, Time, i) == period) return true;
    return false;
}

static void put_point(json_object *point, const PeriodCurve *curve, const Result *result, const char *name) {
    const Sampler *sampler = &result->setup.sampler;
    const FunctionResult *function = &result->functions[followed_function(result, name)];
    put_number(point, "period", (double)sampler->period / (double)(sampler->event ? EVENT : SECOND));
    put_number(point, "rmse", result->method ? function->rmse.value : function->rmse_theory);
    put_number(point, "independent", sqrt(function->true_share * (1 - function->true_share) / result->samples));
    if (!is_spike(curve, sampler->period)) return;
    g_autofree char *events = g_strdup_printf("%" G_GINT64_FORMAT, sampler->period / EVENT);
    put_text(point, "spike", sampler->event ? events : time_option_text(sampler->period).text);
}

static bool put_points(json_object *points, const PeriodCurve *curve, bool exact, const char *name, Progress progress,
                       GError **error) {
    for (size_t i = 0; i < curve->points->len; i++) {
        const Setup *setup = &g_array_index(curve->points, Setup, i);
        g_autofree Result *result =
            exact ? predict(curve->study, setup, NULL) : simulate(curve->study, setup, progress, NULL);
        if (!progress_report(progress, 0)) return fail_cancelled(error);
        if (result) put_point(append_object(points), curve, result, name);
    }
    return true;
}

// Such as a period under a sample's cost, or under that of a recording.
static void drop_impossible(PeriodCurve *curve, const Arguments *arguments, Report *report) {
    g_autoptr(GArray) alone = g_array_new(false, false, sizeof(Setup));
    for (size_t i = curve->points->len; i-- > 0;) {
        const Setup *point = &g_array_index(curve->points, Setup, i);
        Study one = study_aside(curve->study, 1);
        g_array_append_vals(g_array_set_size(alone, 0), point, 1);
        if (!affordable_trials(&one, point, 1, 1, 0, NULL) ||
            !check_recording_answers(arguments, one.workload, alone, report, NULL))
            g_array_remove_index(curve->points, i);
    }
}

json_object *period_curve(const Settings *settings, const char *around, const char *function, double budget,
                          Progress progress, GError **error) {
    g_autoptr(Arguments) arguments =
        arguments_parse(SIMULATE_COMMAND.groups, (const char *const *)settings->words, error);
    g_autoptr(Report) report = report_new("sweep", progress);
    g_autoptr(Model) model = arguments ? model_read(arguments, settings->defaults, report, error) : NULL;
    if (!model) return NULL;
    const Setup *setup = model_setup(model, 0);
    Time middle = setup->sampler.period;
    g_autofree Result *own = predict(&model->study, setup, error);
    if (!own || (around && !period_parser(arguments)(around, &middle, error))) return NULL;
    Study study = study_aside(&model->study, 0);
    g_auto(PeriodCurve) curve = {&study,
                                 *setup,
                                 MAX((Time)((double)middle / REACH), 1),
                                 (Time)fmin((double)middle * REACH, (double)LONGEST_TIME),
                                 g_array_new(false, false, sizeof(Time)),
                                 g_array_new(false, false, sizeof(Setup))};
    uint64_t most = model->study.trials ? CLAMP(model->study.trials, FEWEST_TRIALS, MOST_TRIALS) : MOST_TRIALS;
    bool exact = !own->no_theory;
    place_points(&curve, exact);
    drop_impossible(&curve, arguments, report);
    bool affordable = exact || (affordable_trials(&study, (const Setup *)(void *)curve.points->data, curve.points->len,
                                                  most, budget, NULL) &&
                                study.trials >= FEWEST_TRIALS);
    g_autoptr(json_object) document = json_object_new_object();
    put_count(document, "trials", study.trials);
    put_flag(document, "rough", !exact && study.trials < most);
    json_object *points = put_array(document, "points");
    const char *name = own->functions[followed_function(own, function)].name;
    return !affordable || put_points(points, &curve, exact, name, progress, error) ? g_steal_pointer(&document) : NULL;
}
