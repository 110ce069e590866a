#include "cli/options/profile_options.h"
#include "cli/pages/analyze_page.h"
#include "cli/pages/interval_plot.h"

#include <math.h>

#define DEFAULT_PRECISION 0.01
#define FINEST_PRECISION 1e-6

static const OptionGroup OWN_OPTIONS = {
    "Profile", (const Option[]){
                   {"precision", "PERCENT", "say how long to record for intervals of this much each way (1%)", NULL},
                   {0},
               }};

static bool read_precision(const Arguments *arguments, double *precision, GError **error) {
    *precision = DEFAULT_PRECISION;
    if (!argument_fraction(arguments, "precision", precision, error)) return false;
    return (*precision >= 0.999 * FINEST_PRECISION && *precision < 0.5) ||
           fail_input(error, "--precision: give from 0.0001%% to under 50%%, such as 1%%");
}

static void put_findings(json_object *document, const Analysis *analysis) {
    const Lockstep *lockstep = &analysis->lockstep;
    g_autofree char *evidence = lockstep->verdict == LOCKSTEP_SUSPECTED ? evidence_words(analysis) : NULL;
    put_recording(document, analysis);
    put_text(document, "evidence", evidence);
    put_number(document, "second_rate_hz",
               lockstep->pace.gap_ns > 0 ? lockstep_second_rate_hz(lockstep->pace.gap_ns) : NAN);
    put_number(document, "samples_needed", ceil(analysis->growth * analysis->profile->total.samples));
    put_number(document, "duration_needed_s", analysis->growth * analysis->duration_s);
}

static void append_share(json_object *rows, const Share *share) {
    json_object *row = append_object(rows);
    put_text(row, "name", share->name);
    put_count(row, "samples", (uint64_t)round(share->samples));
    put_number(row, "share", share->share);
    put_number(row, "low", share->interval.low);
    put_number(row, "high", share->interval.high);
    put_count(row, "best_rank", share->best_rank);
    put_count(row, "worst_rank", share->worst_rank);
}

static void draw(Plot *plot, const Analysis *analysis, size_t shown, double confidence) {
    g_autofree IntervalRow *rows = g_new(IntervalRow, shown);
    for (size_t i = 0; i < shown; i++) {
        const Share *share = &g_array_index(analysis->shares, Share, i);
        rows[i] = (IntervalRow){share->name, share->share, share->interval, false};
    }
    g_autofree char *title = g_strdup_printf(
        "%s samples, %s intervals%s", count_text(analysis->profile->total.samples).text, percent_text(confidence).text,
        analysis->lockstep.verdict == LOCKSTEP_SUSPECTED ? ", widened for lockstep" : "");
    const char *axis = analysis->profile->inclusive ? "inclusive share (%)" : "self share (%)";
    plot_intervals(plot, rows, shown, (IntervalPlot){title, axis, NULL});
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    const char *const *paths = arguments_operands(arguments);
    if (!paths[0]) return fail_input(error, "give a profile, or - for standard input: perf script | simprof analyze -");
    if (paths[1]) return fail_input(error, "analyze takes one profile; simprof compare takes two or more");
    double precision;
    ProfileView view;
    if (!read_precision(arguments, &precision, error)) return false;
    g_autoptr(GPtrArray) analyses = open_profiles(arguments, paths, &view, report, error);
    if (!analyses) return false;
    Analysis *analysis = analyses->pdata[0];
    analysis_estimate(analysis, view.confidence, precision);

    put_number(report->settings, "precision", precision);
    put_findings(report->document, analysis);
    json_object *rows = put_array(report->document, "functions");
    for (size_t i = 0; report->format != FORMAT_TABLE && i < analysis->shares->len; i++)
        append_share(rows, &g_array_index(analysis->shares, Share, i));
    report->csv_rows = "functions";
    size_t shown = MIN(analysis->shares->len, view.top);
    write_analyze_page(report, analysis, shown, view.confidence, precision);
    if (report->format == FORMAT_CSV && analysis->lockstep.verdict == LOCKSTEP_SUSPECTED)
        report_warning(report, "lockstep is suspected, so the intervals are widened; record again %s",
                       second_rate_text(&analysis->lockstep).text);
    if (report->plot) draw(report->plot, analysis, shown, view.confidence);
    return true;
}

const Command ANALYZE_COMMAND = {
    .name = "analyze",
    .summary = "intervals and a lockstep check for a real profile",
    .about = "Gives each function's share of a real profile with a confidence interval, and looks for signs that the "
             "sampler kept step with a loop. FILE is perf script text, folded stacks or a V8 .cpuprofile, plain or "
             "gzipped, or - for standard input.",
    .operands = "FILE",
    .groups = (const OptionGroup *const[]){&PROFILE_OPTIONS, &OWN_OPTIONS, &OUTPUT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"analyze profile.txt", "What perf script > profile.txt wrote."},
            {"analyze app.cpuprofile --inclusive --plot shares.png", "With callers, and as a picture."},
            {"analyze out.folded --samples 4600 --precision 0.5%", "Folded periods, and how long to record."},
            {0},
        },
    .run = run,
};
