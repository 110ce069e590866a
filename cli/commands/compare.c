#include "cli/options/profile_options.h"
#include "cli/pages/compare_document.h"
#include "cli/pages/compare_page.h"
#include "cli/pages/compare_words.h"
#include "cli/pages/flame_page.h"

static const Choices MEASURE_CHOICES = CHOICES(MEASURE_NAMES);

static const OptionGroup RUN_OPTIONS = {
    "Runs",
    (const Option[]){
        {"before", "FILE...", "runs before the change", NULL},
        {"after", "FILE...", "runs after it", NULL},
        {"by", "MEASURE", "what to compare (time where every file has a period)", &MEASURE_CHOICES},
        {"work", "N,M", "units of work in each run before and after, such as requests; or one for each file", NULL},
        {"threshold", "PERCENT", "the least relative change that counts (0, or 100% with one run a side)", NULL},
        {0},
    }};

static const OptionGroup GATE_OPTIONS = {
    "Gate",
    (const Option[]){
        {"fail-on-change", NULL, "exit with status 3 if anything changed, and 4 if it is too weak to tell", NULL},
        {"fail-on-growth", NULL, "the same, for growth alone", NULL},
        {"function", "NAME", "gate on this function alone; give it again for others", NULL},
        {0},
    }};

// Returns how many there were.
static size_t add_paths(GStrvBuilder *paths, const char *const *values) {
    size_t count = 0;
    for (; *values; values++) {
        g_auto(GStrv) listed = listed_paths(*values);
        g_strv_builder_addv(paths, (const char **)listed);
        count += g_strv_length(listed);
    }
    return count;
}

// Lists the files before, then those after.
static char **read_paths(const Arguments *arguments, size_t *before_count, GError **error) {
    const char *const *operands = arguments_operands(arguments);
    const char *const *before = argument_all(arguments, "before"), *const *after = argument_all(arguments, "after");
    *before_count = 1;
    if (!before && !after && g_strv_length((char **)operands) == 2) return g_strdupv((char **)operands);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    *before_count = before ? add_paths(paths, before) : 0;
    if (*before_count > 0 && after && !*operands && add_paths(paths, after) > 0) return g_strv_builder_end(paths);
    fail_input(error, "give two profiles, BEFORE AFTER, or several a side: --before a1 a2 --after b1 b2");
    return NULL;
}

// `work` gets a number for each file.
static bool read_work(const Arguments *arguments, size_t files, size_t before_count, double *work, GError **error) {
    g_auto(GStrv) texts = g_strsplit(argument_text(arguments, "work"), ",", -1);
    size_t given = g_strv_length(texts);
    if (given != SIDE_COUNT && given != files)
        return fail_input(error, "--work: give the work in a run before and after, as in 1000,1500, or a number for "
                                 "each file");
    for (size_t i = 0; i < files; i++) {
        if (!parse_number(g_strstrip(texts[given == files ? i : i >= before_count]), &work[i], error))
            return fail_within(error, "--work: ");
        if (work[i] < 1e-9 || work[i] > 1e18) return fail_input(error, "--work: give numbers from 1e-9 to 1e18");
    }
    return true;
}

static bool read_measure(const Arguments *arguments, const GPtrArray *analyses, Measure *measure, GError **error) {
    const Profile *untimed = profile_without_period(analyses);
    bool has_work = argument_given(arguments, "work");
    size_t chosen = untimed && !has_work ? MEASURE_SHARE : MEASURE_TIME;
    if (!argument_choice(arguments, "by", &chosen, error)) return false;
    *measure = chosen;
    if (chosen == MEASURE_SHARE)
        return !has_work || fail_input(error, "--work divides times, so it cannot go with --by share");
    return !untimed ||
           fail_input(error, "%s does not say how long a sample is, which %s needs; give --period or --rate",
                      untimed->name, has_work ? "--work" : "--by time");
}

static GateRule read_gate_rule(const Arguments *arguments) {
    return argument_given(arguments, "fail-on-change")   ? GATE_ON_CHANGE
           : argument_given(arguments, "fail-on-growth") ? GATE_ON_GROWTH
                                                         : GATE_OFF;
}

static void put_settings(json_object *settings, const Comparison *comparison, const CompareRequest *request) {
    put_text(settings, "by", MEASURE_NAMES[comparison->measure]);
    put_number(settings, "threshold", comparison->threshold);
    json_object *work = put_array(settings, "work");
    for (size_t i = 0; request->work && i < comparison->runs->count; i++) append_number(work, request->work[i]);
    put_texts(settings, "functions", request->watched);
}

// What the page would say, and a reader of JSON or CSV must not miss.
static void warn_of_doubts(Report *report, const Comparison *comparison, const Gate *gate) {
    const ComparedRuns *runs = comparison->runs;
    g_autofree char *lock = runs->locked && is_one_run_a_side(runs) ? lock_words(comparison) : NULL;
    if (lock) report_warning(report, "%s", lock);
    g_autofree char *weakness = gate->verdict == GATE_TOO_WEAK ? weak_gate_words(comparison, gate) : NULL;
    if (weakness) report_warning(report, "%s", weakness);
}

static void write_report(Report *report, const Comparison *comparison, GateRule rule, size_t top) {
    Gate gate = gate_check(comparison, rule);
    size_t shown = MIN(comparison->differences->len, top);
    put_comparison(report, comparison, &gate);
    write_compare_page(report, comparison, &gate, shown);
    if (report->plot) plot_comparison(report->plot, comparison, shown);
    if (report->format != FORMAT_TABLE) warn_of_doubts(report, comparison, &gate);
    if (comparison->has_watched && rule == GATE_OFF)
        report_warning(report, "--function fails nothing without --fail-on-growth or --fail-on-change");
    report->negative = gate.verdict == GATE_FAILED;
    report->inconclusive = gate.verdict == GATE_TOO_WEAK;
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    CompareRequest request = {.threshold = NAN, .watched = argument_all(arguments, "function")};
    g_auto(GStrv) paths = read_paths(arguments, &request.before_count, error);
    if (!paths || !argument_fraction(arguments, "threshold", &request.threshold, error)) return false;
    size_t files = g_strv_length(paths);
    g_autofree double *work = argument_given(arguments, "work") ? g_new(double, files) : NULL;
    if (work && !read_work(arguments, files, request.before_count, work, error)) return false;
    ProfileView view;
    FILE *flame;
    if (!open_option_file(arguments, "flame", report, &flame, error)) return false;
    g_autoptr(GPtrArray) analyses = open_profiles(arguments, (const char *const *)paths, &view, report, error);
    if (!analyses || !read_measure(arguments, analyses, &request.measure, error)) return false;
    if (!write_folded(arguments, analyses, request.before_count, report, error)) return false;
    request.work = work;
    request.confidence = view.confidence;
    g_autoptr(Comparison) comparison = compare_profiles(analyses, &request, error);
    if (!comparison) return fail_within(error, "--function: ");

    put_settings(report->settings, comparison, &request);
    write_report(report, comparison, read_gate_rule(arguments), view.top);
    if (flame) write_change_flame(flame, analyses, request);
    return true;
}

const Command COMPARE_COMMAND = {
    .name = "compare",
    .summary = "which differences between two profiles are more than noise",
    .about = "Gives the change in the total time and in each function's, as ratios whose intervals hold together. "
             "Profiles without a period are compared by share. One run a side shows only that two runs differ, so "
             "only a factor of 2 counts as a change; three or more a side also measure the program's own variation.",
    .operands = "BEFORE AFTER",
    .groups = (const OptionGroup *const[]){&RUN_OPTIONS, &GATE_OPTIONS, &PROFILE_OPTIONS, &OUTPUT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"compare old.folded new.folded", "One profile a side."},
            {"compare --before old-*.txt --after new-*.txt --fail-on-growth", "Several runs a side, as a gate in CI."},
            {"compare old.txt new.txt --work 12000,15500", "The time for a request, where the runs served so many."},
            {0},
        },
    .run = run,
};
