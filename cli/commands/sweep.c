#include "cli/options/recording_limits.h"
#include "cli/output/lazy_rows.h"
#include "cli/pages/result_document.h"
#include "cli/pages/result_words.h"
#include "cli/pages/sweep_page.h"

static const OptionGroup SWEEP_OPTIONS = {
    "Sweep",
    (const Option[]){
        {"points", "N", "values in each range (200; fewer with several ranges, slow runs or many functions)", NULL},
        {"exact", NULL, "use theory alone, with no trials", NULL},
        {"shard", "K/N", "run part K of N; the parts' rows together equal the whole", NULL},
        {0},
    }};

static bool read_mode(const Arguments *arguments, SweepMode *mode, GError **error) {
    *mode = (SweepMode){argument_given(arguments, "exact"), 0, 1};
    const char *text = argument_text(arguments, "shard");
    if (!text) return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    uint64_t shard;
    if (g_strv_length(parts) != 2 || !parse_count(parts[0], &shard, NULL) ||
        !parse_count(parts[1], &mode->shards, NULL) || shard < 1 || shard > mode->shards || mode->shards > UINT32_MAX)
        return fail_input(error, "--shard: '%s' should be K/N with K from 1 to N, such as 2/8", text);
    mode->shard = shard - 1;
    return true;
}

static bool check_theory(const GPtrArray *results, Report *report, GError **error) {
    const char *reason = NULL;
    size_t lacking = 0;
    for (size_t i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        reason = result->no_theory ? result->no_theory : reason;
        lacking += result->no_theory != NULL;
    }
    if (lacking > 0 && lacking == results->len)
        return fail_input(error, "--exact: %s; leave it out to simulate", reason);
    if (lacking > 0) report_warning(report, "%zu points have no value: %s", lacking, reason);
    return true;
}

static bool run_points(const Arguments *arguments, Model *model, const SweepGrid *grid, Report *report,
                       GError **error) {
    SweepMode mode;
    Study *study = &model->study;
    const Setup *points = &g_array_index(grid->points, Setup, 0);
    // A grid that was coarsened to stay quick keeps to its budget.
    double budget = grid->is_coarse ? sweep_budget(study, points, grid->points->len) : DEFAULT_WORK;
    // Trials are counted for the whole sweep, so that every shard has the same number.
    if (!read_mode(arguments, &mode, error) ||
        (!mode.exact && !affordable_trials(study, points, grid->points->len, DEFAULT_TRIALS, budget, error)))
        return false;
    bool ranks = report->format != FORMAT_CSV; // it has no room for a ranking, which takes further runs
    if (ranks && !mode.exact && !argument_given(arguments, "trials") && !affordable_ranking(study, grid->points, error))
        return false;
    // The table shows no interval, and asks theory only about the worst point.
    if (report->format == FORMAT_TABLE) study->method_count = 0;
    Study swept = *study;
    swept.skips_theory = report->format == FORMAT_TABLE && !mode.exact;
    g_autoptr(GPtrArray) results = sweep(&swept, grid->points, mode, report->progress, error);
    if (!results || (mode.exact && !check_theory(results, report, error))) return false;
    if (!mode.exact) warn_of_fewer_trials(arguments, study, report);

    put_flag(report->settings, "exact", mode.exact);
    put_text(report->settings, "shard", argument_text(arguments, "shard"));
    put_points(report->document, study, results, 1 + mode.shard, mode.shards);
    report->csv_rows = "results.functions";
    if (results->len == 0) {
        report_line(report, "This shard has none of the %u points.", grid->points->len);
        return true;
    }
    if (report->plot) plot_sweep(report, model, grid, results);
    if (!ranks) return true;
    g_auto(Ranking) ranking = {0};
    RankingRequest request = {mode.exact, !grid->is_range[AXIS_JITTER], worst_points_shown(results->len)};
    if (!rank_points(study, results, request, report->progress, &ranking, error)) return false;
    if (swept.skips_theory) add_theory(study, g_array_index(ranking.worst, RankedPoint, 0).result);
    write_sweep_page(report, model, grid, results, &ranking);
    return true;
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    g_autoptr(Model) model = model_read(arguments, (ModelDefaults){.swept = true}, report, error);
    SweepGrid grid = {0};
    bool done = model && read_sweep_grid(arguments, model, report, &grid, error) &&
                check_recording_answers(arguments, model->workload, grid.points, report, error) &&
                run_points(arguments, model, &grid, report, error);
    g_clear_pointer(&grid.points, g_array_unref);
    if (done) document_keep(report->document, g_steal_pointer(&model), (GDestroyNotify)model_free);
    return done;
}

const Command SWEEP_COMMAND = {
    .name = "sweep",
    .summary = "error over a range of periods, jitters, durations or skids",
    .about = "Simulates every combination of settings, and names the worst and the safest. --period, --rate, --jitter, "
             "--duration and --skid each take a comma list of values and LOW..HIGH ranges. Ranges of periods and "
             "durations are logarithmic, and a range of periods also gets the workload's resonances. With nothing to "
             "sweep, it takes periods from half the default to twice it.",
    .groups = (const OptionGroup *const[]){&SWEEP_OPTIONS, &WORKLOAD_OPTIONS, &SAMPLER_OPTIONS, &DELIVERY_OPTIONS,
                                           &RUN_OPTIONS, &OUTPUT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"sweep --period 0.5ms..2ms --jitter 0,5%,50% --exact --plot spikes.png",
             "Error against period, with its resonance spikes."},
            {"sweep --period 0.5ms..2ms --jitter 0..50% --exact --plot map.png", "A heat map over two settings."},
            {"sweep --workload game --rate 49Hz,60Hz,99Hz --sampler fixed", "Three rates on a random workload."},
            {0},
        },
    .run = run,
};
