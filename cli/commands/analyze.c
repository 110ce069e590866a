#include "base/arithmetic.h"
#include "cli/options/profile_options.h"
#include "cli/output/lazy_rows.h"
#include "cli/pages/analyze_page.h"
#include "cli/pages/expect_page.h"
#include "cli/pages/flame_page.h"
#include "cli/pages/interval_plot.h"
#include "cli/pages/recording.h"

#include <math.h>

static const OptionGroup OWN_OPTIONS = {
    "Profile", (const Option[]){
                   {"precision", "PERCENT", "say how long to record for intervals of this much each way (1%)", NULL},
                   {0},
               }};

static const OptionGroup EXPECT_OPTIONS = {
    "Against a known truth",
    (const Option[]){
        {"expect", "FILE",
         "true shares, as play prints them in JSON; exit 3 if the profile contradicts them, and 4 if it could miss an "
         "error of --precision (10%)",
         NULL},
        {"tolerance", "PERCENT", "an error that is no fault, beyond sampling noise (0.5%)", NULL},
        {0},
    }};

static bool read_expectation(const Arguments *arguments, Standard *standard, Truth **truth, GError **error) {
    const char *path = argument_text(arguments, "expect");
    *standard = (Standard){EXPECT_FALSE_ALARMS, EXPECT_TOLERANCE, EXPECT_PRECISION};
    if (!path) return !argument_given(arguments, "tolerance") || fail_input(error, "--tolerance needs --expect");
    double confidence;
    if (!argument_fraction(arguments, "tolerance", &standard->tolerance, error) ||
        !argument_fraction(arguments, "precision", &standard->precision, error) ||
        !read_confidence(arguments, &confidence, error))
        return false;
    if (argument_given(arguments, "confidence")) standard->false_alarms = 1 - confidence;
    if (standard->tolerance >= standard->precision)
        return fail_input(error, "--tolerance: no run could pass unless it is under --precision, %s",
                          percent_text(standard->precision).text);
    if (g_str_equal(path, "-") && g_strv_contains(arguments_operands(arguments), "-"))
        return fail_input(error, "standard input can be read only once; give a file to --expect");
    *truth = truth_read(path, argument_given(arguments, "inclusive"), error);
    return *truth || fail_within(error, "--expect: ");
}

// With several runs, the keys of the first are replaced by those of all.
static void put_findings(json_object *document, const Estimate *estimate) {
    const Analysis *first = estimate->runs->pdata[0], *suspect = estimate->widened ? estimate->suspect : NULL;
    g_autofree char *evidence = suspect ? evidence_words(suspect) : NULL;
    put_recording(document, first);
    put_count(document, "samples", (uint64_t)estimate->samples);
    put_number(document, "effective_samples", estimate->effective_samples);
    put_number(document, "duration_s", estimate->duration_s);
    put_number(document, "rate_hz", estimate->samples / estimate->duration_s);
    put_text(document, "lockstep", suspect ? "suspected" : first->has_order ? "none" : "unknown");
    put_number(document, "unseen", estimate->unseen);
    put_number(document, "unlisted_high", estimate->unlisted_high);
    put_text(document, "evidence", evidence);
    put_number(document, "second_rate_hz",
               first->timing.period_ns > 0 ? GOLDEN_FRACTION * 1e9 / first->timing.period_ns : NAN);
    put_number(document, "samples_needed", ceil(estimate->growth * estimate->samples));
    put_number(document, "duration_needed_s", estimate->growth * estimate->duration_s);
    double cpu_time_ns = 0;
    for (size_t i = 0; i < estimate->runs->len; i++) {
        double own = ((const Analysis *)estimate->runs->pdata[i])->profile->cpu_time_ns;
        cpu_time_ns += own > 0 ? own : NAN;
    }
    put_number(document, "cpu_time_s", cpu_time_ns / 1e9);
    json_object *runs = put_array(document, "runs");
    for (size_t i = 0; i < estimate->runs->len; i++) put_recording(append_object(runs), estimate->runs->pdata[i]);
}

// A copy of an estimate's shares, since the document outlives it.
typedef struct {
    double time_s;
    GStringChunk *names;
    Share shares[];
} ShareRows;

static ShareRows *share_rows_new(const Estimate *estimate) {
    ShareRows *rows = g_malloc(sizeof(ShareRows) + estimate->shares->len * sizeof(Share));
    *rows = (ShareRows){estimate->time_s, g_string_chunk_new(1 << 16)};
    for (size_t i = 0; i < estimate->shares->len; i++) {
        rows->shares[i] = g_array_index(estimate->shares, Share, i);
        rows->shares[i].name = g_string_chunk_insert(rows->names, rows->shares[i].name);
    }
    return rows;
}

static void share_rows_free(void *rows) {
    g_string_chunk_free(((ShareRows *)rows)->names);
    g_free(rows);
}

static void describe_share(json_object *row, const void *source, size_t index) {
    const ShareRows *rows = source;
    const Share *share = &rows->shares[index];
    put_text(row, "name", share->name);
    put_count(row, "samples", (uint64_t)round(share->samples));
    put_number(row, "share", share->share);
    put_number(row, "low", share->interval.low);
    put_number(row, "high", share->interval.high);
    put_count(row, "best_rank", share->best_rank);
    put_count(row, "worst_rank", share->worst_rank);
    put_number(row, "narrow_low", share->narrow.low);
    put_number(row, "narrow_high", share->narrow.high);
    put_number(row, "time_s", rows->time_s > 0 ? share->share * rows->time_s : NAN);
}

static void draw(Plot *plot, const Estimate *estimate, size_t shown, double confidence) {
    g_autofree IntervalRow *rows = g_new(IntervalRow, shown);
    for (size_t i = 0; i < shown; i++) {
        const Share *share = &g_array_index(estimate->shares, Share, i);
        rows[i] = (IntervalRow){share->name, share->share, share->interval, false};
    }
    g_autofree char *title =
        g_strdup_printf("%s samples, %s intervals%s", count_text(estimate->samples).text, percent_text(confidence).text,
                        estimate->widened ? ", widened for a possible lock" : "");
    const char *axis = estimate->neediest->profile->inclusive ? "inclusive share (%)" : "self share (%)";
    plot_intervals(plot, rows, shown, (IntervalPlot){.title = title, .axis = axis});
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    const char *const *paths = arguments_operands(arguments);
    if (!paths[0]) return fail_input(error, "give a profile, or - for standard input: perf script | simprof analyze -");
    double precision;
    ProfileView view;
    FILE *flame;
    Standard standard;
    g_autoptr(Truth) truth = NULL;
    if (!read_precision(arguments, &precision, error) || !read_expectation(arguments, &standard, &truth, error) ||
        !open_option_file(arguments, "flame", report, &flame, error))
        return false;
    g_autoptr(GPtrArray) analyses = open_profiles(arguments, paths, &view, report, error);
    if (!analyses || !write_folded(arguments, analyses, analyses->len, report, error)) return false;
    g_autoptr(Estimate) estimate = estimate_new(analyses, view.confidence, precision);

    put_number(report->settings, "precision", precision);
    put_findings(report->document, estimate);
    if (report->format != FORMAT_TABLE)
        put_lazy_rows(report->document, "functions",
                      (LazyRows){estimate->shares->len, describe_share, share_rows_new(estimate), share_rows_free});
    report->csv_rows = "functions";
    size_t shown = MIN(estimate->shares->len, view.top);
    if (truth)
        report_expectation(report, analyses, truth, standard, view.top);
    else
        write_analyze_page(report, estimate, shown, view.confidence, precision);
    if (report->format == FORMAT_CSV && estimate->widened)
        report_warning(report, "lockstep is possible, so the intervals are widened; the table says why");
    if (report->plot) draw(report->plot, estimate, shown, view.confidence);
    if (flame) write_share_flame(flame, analyses, view.confidence);
    return true;
}

const Command ANALYZE_COMMAND = {
    .name = "analyze",
    .summary = "intervals and a lockstep check for a real profile",
    .about = "Gives each function's share of a real profile with a confidence interval, and looks for signs that the "
             "sampler kept step with a loop. FILE is perf.data or perf script text; pprof; Java Flight Recorder; "
             "gperftools; a V8 .cpuprofile or a DevTools recording; the JSON of speedscope, the Firefox profiler or "
             "stackprof; the output of Austin, bpftrace, bcc or DTrace; or folded stacks. It may be gzipped, or - for "
             "standard input. Several files are runs of one program, and are pooled.",
    .operands = "FILE...",
    .groups = (const OptionGroup *const[]){&PROFILE_OPTIONS, &OWN_OPTIONS, &EXPECT_OPTIONS, &OUTPUT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"analyze perf.data", "What perf record wrote."},
            {"analyze cpu.pprof --focus main.parse --lines", "The lines within one function."},
            {"analyze app.cpuprofile --inclusive --plot shares.png", "With callers, and as a picture."},
            {"analyze out.folded --samples 4600 --precision 0.5%", "Folded periods, and how long to record."},
            {0},
        },
    .run = run,
};
