#include "cli/options/profile_options.h"
#include "cli/pages/compare_page.h"
#include "cli/pages/interval_plot.h"

static const char *const SIDE_NAMES[] = {[SIDE_BEFORE] = "before", [SIDE_AFTER] = "after"};

static const OptionGroup OWN_OPTIONS = {
    "Runs", (const Option[]){
                {"before", "FILE...", "runs before the change", NULL},
                {"after", "FILE...", "runs after it", NULL},
                {"fail-on-change", NULL, "exit with status 3 if any function changed", NULL},
                {0},
            }};

// Each value is a file, or a comma list of them. Returns how many there were.
static size_t add_paths(GStrvBuilder *paths, const char *const *values) {
    size_t count = 0;
    for (; *values; values++) {
        g_auto(GStrv) listed = g_strsplit(*values, ",", g_file_test(*values, G_FILE_TEST_EXISTS) ? 1 : -1);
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

static void warn_of_mismatch(Report *report, const GPtrArray *analyses, const Comparison *comparison) {
    const Profile *first = ((Analysis *)analyses->pdata[0])->profile;
    for (size_t i = 1; i < analyses->len; i++) {
        const Profile *other = ((Analysis *)analyses->pdata[i])->profile;
        if (!first->event || !other->event || g_str_has_prefix(first->event, other->event) ||
            g_str_has_prefix(other->event, first->event))
            continue;
        report_warning(report, "%s samples %s but %s samples %s; --event picks one", first->name, first->event,
                       other->name, other->event);
        break;
    }
    g_autofree char *lock = comparison->locked && report->format != FORMAT_TABLE ? lock_words(comparison) : NULL;
    if (lock) report_warning(report, "%s", lock);
}

static void append_difference(json_object *rows, const Difference *difference) {
    json_object *row = append_object(rows);
    put_text(row, "name", difference->name);
    for (Side side = 0; side < SIDE_COUNT; side++) put_number(row, SIDE_NAMES[side], difference->sides[side].mean);
    put_number(row, "change", difference->sides[SIDE_AFTER].mean - difference->sides[SIDE_BEFORE].mean);
    put_number(row, "low", difference->change.interval.low);
    put_number(row, "high", difference->change.interval.high);
    put_flag(row, "changed", difference->changed);
    put_number(row, "detectable", difference->change.detectable);
}

static void draw(Plot *plot, const Comparison *comparison, size_t shown, double confidence) {
    g_autofree IntervalRow *rows = g_new(IntervalRow, shown);
    for (size_t i = 0; i < shown; i++) {
        const Difference *difference = &g_array_index(comparison->differences, Difference, i);
        double change = difference->sides[SIDE_AFTER].mean - difference->sides[SIDE_BEFORE].mean;
        rows[i] = (IntervalRow){difference->name, change, difference->change.interval, difference->changed};
    }
    g_autofree char *title = g_strdup_printf("After less before, %s intervals", percent_text(confidence).text);
    plot_intervals(plot, rows, shown, (IntervalPlot){title, "change in share (points)", "changed"});
}

static void put_comparison(Report *report, GPtrArray *const sides[SIDE_COUNT], const Comparison *comparison) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        json_object *runs = put_array(report->document, SIDE_NAMES[side]);
        for (size_t i = 0; i < sides[side]->len; i++) put_recording(append_object(runs), sides[side]->pdata[i]);
    }
    put_text(report->document, "covers", sides[SIDE_BEFORE]->len + sides[SIDE_AFTER]->len > 2 ? "runs" : "sampling");
    put_flag(report->document, "changed", comparison->changed > 0);
    put_number(report->document, "detectable", comparison->least_sure->change.detectable);
    json_object *rows = put_array(report->document, "functions");
    for (size_t i = 0; report->format != FORMAT_TABLE && i < comparison->differences->len; i++)
        append_difference(rows, &g_array_index(comparison->differences, Difference, i));
    report->csv_rows = "functions";
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    size_t before_count;
    ProfileView view;
    g_auto(GStrv) paths = read_paths(arguments, &before_count, error);
    g_autoptr(GPtrArray) analyses =
        paths ? open_profiles(arguments, (const char *const *)paths, &view, report, error) : NULL;
    if (!analyses || !write_folded(arguments, analyses, before_count, report, error)) return false;
    g_autoptr(GPtrArray) before = g_ptr_array_new(), after = g_ptr_array_new();
    for (size_t i = 0; i < analyses->len; i++) g_ptr_array_add(i < before_count ? before : after, analyses->pdata[i]);
    GPtrArray *const sides[] = {before, after};
    g_autoptr(Comparison) comparison = compare_profiles(sides, view.confidence);

    warn_of_mismatch(report, analyses, comparison);
    put_comparison(report, sides, comparison);
    size_t shown = MIN(comparison->differences->len, view.top);
    write_compare_page(report, sides, comparison, shown, view.confidence);
    report->negative = comparison->changed > 0 && argument_given(arguments, "fail-on-change");
    if (report->plot) draw(report->plot, comparison, shown, view.confidence);
    return true;
}

const Command COMPARE_COMMAND = {
    .name = "compare",
    .summary = "which differences between two profiles are more than noise",
    .about = "Gives each function's change in share with an interval, corrected for the number of functions. The "
             "profiles may differ in size, rate and format. One file a side covers sampling noise only; several also "
             "cover the program's own variation.",
    .operands = "BEFORE AFTER",
    .groups = (const OptionGroup *const[]){&OWN_OPTIONS, &PROFILE_OPTIONS, &OUTPUT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"compare old.folded new.folded", "One profile a side."},
            {"compare --before old-*.txt --after new-*.txt --fail-on-change", "Several runs a side, as a check in CI."},
            {0},
        },
    .run = run,
};
