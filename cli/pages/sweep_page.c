#include "cli/pages/sweep_page.h"

#include "cli/options/recording_limits.h"
#include "cli/output/text.h"
#include "cli/pages/result_document.h"
#include "cli/pages/result_words.h"

enum { MOST_SHOWN_WHOLE = 16, WORST_SHOWN = 5, MOST_SAFEST_SHOWN = 6 };

char *point_words(const Setup *setup, const SweepGrid *grid, AxisKind left_out) {
    const Sampler *sampler = &setup->sampler;
    GString *words = g_string_new(setup_text(setup).text);
    if (left_out == AXIS_JITTER) g_string_assign(words, setup->preset ? setup->preset->name : sampler->type->name);
    if (left_out != AXIS_PERIOD && (grid->counts[AXIS_PERIOD] > 1 || left_out == AXIS_COUNT))
        g_string_append_printf(words, " every %s", sampler_period_text(sampler).text);
    if (left_out != AXIS_DURATION && grid->counts[AXIS_DURATION] > 1)
        g_string_append_printf(words, " for %s", time_text(setup->duration).text);
    g_autofree char *skid = distribution_text(&sampler->skid);
    if (left_out != AXIS_SKID && grid->counts[AXIS_SKID] > 1)
        g_string_append_printf(words, " with skid %s",
                               distribution_is_random(&sampler->skid) ? skid : time_text(sampler->skid.first).text);
    return g_string_free(words, false);
}

size_t worst_points_shown(size_t points) {
    return points <= MOST_SHOWN_WHOLE ? points : WORST_SHOWN;
}

static void add_row(Table *table, const SweepGrid *grid, const RankedPoint *point) {
    const Result *result = point->result;
    const Resonance *resonance = &result->resonance;
    g_autofree char *words = point_words(&result->setup, grid, AXIS_COUNT);
    g_autofree char *nearby = g_strdup_printf("worst within\n%s drift", percent_text(NEARBY).text);
    g_autofree char *ratio =
        g_strdup_printf("%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT, resonance->loops, resonance->order);
    size_t function;
    table_row(table, "settings", words);
    table_share(table, "largest\nRMSE", largest_error(result, &function));
    table_share(table, nearby, point->nearby);
    table_factor(table, "design\neffect", result->functions[function].design_effect);
    table_figure(table, "loops\na sample", resonance->order && isinf(resonance->beat) ? ratio : NULL);
}

static void add_section(Table *table, const char *title, const SweepGrid *grid, const GArray *points, size_t most) {
    table_section(table, "%s", title);
    for (size_t i = 0; i < MIN(points->len, most); i++) add_row(table, grid, &g_array_index(points, RankedPoint, i));
}

static void write_table(Report *report, const SweepGrid *grid, const GPtrArray *results, const Ranking *ranking) {
    g_autoptr(Table) table = table_new();
    bool whole = ranking->worst->len == results->len;
    if (whole) {
        const RankedPoint *points = &g_array_index(ranking->worst, RankedPoint, 0);
        for (size_t i = 0; i < results->len; i++)
            for (size_t j = 0; j < results->len; j++)
                if (points[j].result == results->pdata[i]) add_row(table, grid, &points[j]);
    } else {
        add_section(table, "worst", grid, ranking->worst, WORST_SHOWN);
        add_section(table, "safest, for each sampler", grid, ranking->safest, MOST_SAFEST_SHOWN);
    }
    report_table(report, table);
    if (!whole && !report->plot) report_line(report, "--format csv has every point, and --plot draws them.");
}

static void put_extreme(Report *report, const char *key, const RankedPoint *point) {
    json_object *object = put_object(report->document, key);
    size_t function;
    put_setup(object, &point->result->setup);
    put_number(object, "rmse", largest_error(point->result, &function));
    put_number(object, "nearby_rmse", point->nearby);
    put_text(object, "name", point->result->functions[function].name);
}

static void add_worst(GString *words, const SweepGrid *grid, const Result *worst) {
    size_t function;
    ShortText error = percent_text(largest_error(worst, &function));
    g_autofree char *setting = point_words(&worst->setup, grid, AXIS_COUNT);
    g_autofree char *name = name_words(worst->functions[function].name);
    g_string_append_printf(words, "The worst setting is %s, with an RMSE of %s for %s", setting, error.text, name);
    if (worst->resonance.order && diagnose(worst).finding != FINDING_SOUND) {
        g_autofree char *resonance = resonance_words(&worst->resonance, &worst->setup.sampler);
        g_string_append_printf(words, ": a resonance of %s", resonance);
    }
}

static void add_safest(GString *words, const SweepGrid *grid, const RankedPoint *safest) {
    g_autofree char *setting = point_words(&safest->result->setup, grid, AXIS_COUNT);
    ShortText own = percent_text(safest->error), nearby = percent_text(safest->nearby);
    g_string_append_printf(words, "The safest is %s, with %s", setting, own.text);
    if (!g_str_equal(own.text, nearby.text))
        g_string_append_printf(words, ", or up to %s if the program drifts within %s", nearby.text,
                               percent_text(NEARBY).text);
}

static void conclude(Report *report, const SweepGrid *grid, const Ranking *ranking) {
    if (ranking->safest->len == 0) {
        report_conclusion(report, "No run of any point took a sample.");
        return;
    }
    const RankedPoint *worst = &g_array_index(ranking->worst, RankedPoint, 0),
                      *safest = &g_array_index(ranking->safest, RankedPoint, 0);
    put_extreme(report, "worst", worst);
    put_extreme(report, "safest", safest);
    g_autoptr(GString) words = g_string_new(NULL);
    add_worst(words, grid, worst->result);
    if (safest->result != worst->result)
        add_safest(g_string_append(words, ". "), grid, safest);
    else if (ranking->worst->len > 1)
        g_string_append_printf(words, ". No other is safer, if the program drifts within %s",
                               percent_text(NEARBY).text);
    report_conclusion(report, g_string_append_c(words, '.')->str);
}

static void write_heading(Report *report, const Model *model, const SweepGrid *grid, const GPtrArray *results) {
    const Result *first = results->pdata[0];
    g_autofree char *name = text_fitted(model->workload->name, 60);
    g_autoptr(GString) words = g_string_new(NULL);
    if (results->len < grid->points->len) g_string_printf(words, "%s of ", count_text(results->len).text);
    g_string_append_printf(words, "%s, ", counted(grid->points->len, "point").text);
    if (first->method)
        g_string_append_printf(words, "%s each", counted((double)first->trials, "run").text);
    else
        g_string_append(words, "from theory");
    if (grid->counts[AXIS_DURATION] == 1)
        g_string_append_printf(words, "; a run is %s", time_text(first->setup.duration).text);
    if (grid->resonances) g_string_append_printf(words, ". %zu of the periods are resonances", grid->resonances);
    if (grid->is_coarse) g_string_append(words, ". There are few points, to stay quick; --points sets more");
    report_line(report, "%s: %s.", name, words->str);
    if (!workload_is_recording(model->workload)) return;
    bool flatters = false;
    for (size_t i = 0; i < results->len; i++)
        flatters |= recording_flatters(model->workload, &((const Result *)results->pdata[i])->setup.sampler);
    report_line(report, "It is %s.%s", model->workload->about, flatters ? " " FLATTERY_WORDS : "");
}

void write_sweep_page(Report *report, const Model *model, const SweepGrid *grid, const GPtrArray *results,
                      const Ranking *ranking) {
    write_heading(report, model, grid, results);
    write_table(report, grid, results, ranking);
    conclude(report, grid, ranking);
}
