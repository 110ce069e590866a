#include "cli/options/profile_options.h"
#include "cli/pages/analyze_document.h"
#include "cli/pages/analyze_page.h"
#include "cli/pages/expect_page.h"
#include "cli/pages/flame_page.h"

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
    put_estimate(report, estimate);
    size_t shown = MIN(estimate->shares->len, view.top);
    if (truth)
        report_expectation(report, analyses, truth, standard, view.top);
    else
        write_analyze_page(report, estimate, shown, view.confidence, precision);
    if (report->format == FORMAT_CSV && estimate->widened)
        report_warning(report, "lockstep is possible, so the intervals are widened; the table says why");
    if (report->plot) plot_estimate(report->plot, estimate, shown, view.confidence);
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
