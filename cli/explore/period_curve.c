#include "cli/explore/period_curve.h"

#include "cli/commands/simulate.h"
#include "experiments/period_curve.h"

static void put_point(json_object *object, const CurvePoint *point, bool by_events) {
    put_number(object, "period", (double)point->period / (double)(by_events ? EVENT : SECOND));
    put_number(object, "rmse", point->rmse);
    put_number(object, "independent", point->rmse_independent);
    if (!point->is_resonance) return;
    g_autofree char *events = g_strdup_printf("%" G_GINT64_FORMAT, point->period / EVENT);
    put_text(object, "spike", by_events ? events : time_option_text(point->period).text);
}

json_object *period_curve(const Settings *settings, const char *around, const char *function, double budget,
                          Progress progress, GError **error) {
    g_autoptr(Arguments) arguments =
        arguments_parse(SIMULATE_COMMAND.groups, (const char *const *)settings->words, error);
    g_autoptr(Report) report = report_new("sweep", progress);
    g_autoptr(Model) model = arguments ? model_read(arguments, settings->defaults, report, error) : NULL;
    if (!model) return NULL;
    const Setup *setup = model_setup(model, 0);
    CurveRequest request = {setup->sampler.period, function, budget};
    g_auto(PeriodCurve) curve = {0};
    if ((around && !period_parser(arguments)(around, &request.middle, error)) ||
        !find_period_curve(&model->study, setup, request, progress, &curve, error))
        return NULL;
    json_object *document = json_object_new_object();
    put_count(document, "trials", curve.trials);
    put_flag(document, "rough", curve.rough);
    json_object *points = put_array(document, "points");
    for (size_t i = 0; i < curve.points->len; i++)
        put_point(append_object(points), &g_array_index(curve.points, CurvePoint, i), setup->sampler.event);
    return document;
}
