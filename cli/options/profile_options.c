#include "cli/options/profile_options.h"

#include "cli/options/sampler_options.h"
#include "experiments/analyze/read_runs.h"
#include "samples/fold.h"

#include <string.h>

#define DEFAULT_PRECISION 0.01
#define FINEST_PRECISION 1e-6

enum { DEFAULT_TOP = 12, MOST_FILES = 1000 };

const OptionGroup PROFILE_OPTIONS = {
    "Profile",
    (const Option[]){
        {"inclusive", NULL, "count a function whenever it is on the stack", NULL},
        {"lines", NULL, "keep a function's source lines apart", NULL},
        {"pid", "ID", "one process, or a comma list (all)", NULL},
        {"tid", "ID", "one thread, as TID, PID:TID or its name (all)", NULL},
        {"event", "NAME", "one of the file's events (the first)", NULL},
        {"focus", "NAME", "only the samples within this function; may be repeated, and hold *", NULL},
        {"ignore", "NAME", "leave out the samples within this function; likewise", NULL},
        {"idle", "NAME", "keep or drop the samples of an idle CPU or thread (keep)", &IDLE_CHOICES},
        {"flame", "FILE", "draw a flame graph that shows its own noise, as SVG", NULL},
        {"folded", "FILE", "write the stacks for other viewers, or - for standard output", NULL},
        {"samples", "N", "the samples behind numbers that are periods or times; once, or once a file", NULL},
        {"period", "TIME", "the time between samples, for a file that does not give it", NULL},
        {"rate", "RATE", "the same as a rate, such as 99Hz", NULL},
        {"cpu-time", "TIME", "the CPU time that a run really used, to check that its samples account for it", NULL},
        {"confidence", "PERCENT", "the intervals' level (95%)", NULL},
        {"top", "N", "show this many functions in the table and the plot (12)", NULL},
        {0},
    }};

// One count for each file, all 0 where none was given.
static bool read_sample_counts(const Arguments *arguments, size_t files, uint64_t *counts, GError **error) {
    if (!argument_given(arguments, "samples")) return true;
    const char *const *texts = argument_all(arguments, "samples");
    size_t given = g_strv_length((char **)texts);
    if (given != 1 && given != files)
        return fail_input(error, "--samples: give it once, or once for each file in order, with those before first");
    for (size_t i = 0; i < files; i++) {
        if (!parse_count(texts[i % given], &counts[i], error)) return fail_within(error, "--samples: ");
        if (counts[i] == 0) return fail_input(error, "--samples: give the number of samples, which is at least 1");
    }
    return true;
}

static bool check_paths(const char *const *paths, GError **error) {
    size_t standard = 0, count = 0;
    for (; paths[count]; count++) standard += strcmp(paths[count], "-") == 0;
    if (count > MOST_FILES) return fail_input(error, "over the limit of %s files", count_text(MOST_FILES).text);
    return standard <= 1 || fail_input(error, "standard input can be read only once; give files for the others");
}

static bool read_times(const Arguments *arguments, ProfileRequest *request, json_object *settings, GError **error) {
    Time period = 0, cpu_time = 0;
    if (!read_period(arguments, &period, error) || !argument_time(arguments, "cpu-time", &cpu_time, error))
        return false;
    request->period_ns = (double)period / NANOSECOND;
    request->cpu_time_ns = (double)cpu_time / NANOSECOND;
    if (period) put_time(settings, "period_s", period);
    if (cpu_time) put_time(settings, "cpu_time_s", cpu_time);
    return true;
}

static bool read_names(const Arguments *arguments, const char *option, const char *const **names, GError **error) {
    *names = argument_all(arguments, option);
    if (*names && g_strv_contains(*names, "")) return fail_input(error, "--%s: give a function's name", option);
    return !*names || g_strv_length((char **)*names) <= MOST_FILTER_NAMES ||
           fail_input(error, "--%s: over the limit of %d names; a name may hold *", option, MOST_FILTER_NAMES);
}

// The request borrows `pids`, which the caller frees.
static bool read_request(const Arguments *arguments, ProfileRequest *request, char ***pids, GError **error) {
    size_t idle = 0;
    if (!argument_choice(arguments, "idle", &idle, error)) return false;
    if (argument_given(arguments, "pid")) {
        g_autofree char *list = g_strjoinv(",", (char **)argument_all(arguments, "pid"));
        if (!g_regex_match_simple("^\\d+(, ?\\d+)*$", list, G_REGEX_RAW, 0))
            return fail_input(error, "--pid: give a process's number, or a comma list; --tid takes a name");
        *pids = g_regex_split_simple(", ?", list, 0, 0);
    }
    *request =
        (ProfileRequest){.inclusive = argument_given(arguments, "inclusive"),
                         .tid = argument_text(arguments, "tid"),
                         .event = argument_text(arguments, "event"),
                         .pids = (const char *const *)*pids,
                         .drops_idle = idle == 1,
                         .lines = argument_given(arguments, "lines"),
                         .whole_stacks = argument_given(arguments, "folded") || argument_given(arguments, "flame") ||
                                         argument_given(arguments, "expect")};
    return read_names(arguments, "focus", &request->focus, error) &&
           read_names(arguments, "ignore", &request->ignore, error);
}

static void put_settings(json_object *settings, const ProfileRequest *request, const ProfileView *view) {
    put_flag(settings, "inclusive", request->inclusive);
    put_flag(settings, "lines", request->lines);
    put_texts(settings, "pid", request->pids);
    put_text(settings, "tid", request->tid);
    put_text(settings, "event", request->event);
    put_texts(settings, "focus", request->focus);
    put_texts(settings, "ignore", request->ignore);
    put_text(settings, "idle", choice_name(&IDLE_CHOICES, request->drops_idle));
    put_number(settings, "confidence", view->confidence);
}

static void warn_of_unmet(Report *report, const char *option, const char *const *names, uint64_t met) {
    for (size_t i = 0; names && names[i]; i++)
        if (!(met >> i & 1))
            report_warning(report, "--%s: no function is '%s'. Give a whole name, or a pattern such as '*parse*'",
                           option, names[i]);
}

static void warn_of_unlike_events(Report *report, const GPtrArray *analyses) {
    const Profile *first = run_at(analyses, 0)->profile;
    for (size_t i = 1; i < analyses->len; i++) {
        const Profile *other = run_at(analyses, i)->profile;
        if (!first->event || !other->event || g_str_has_prefix(first->event, other->event) ||
            g_str_has_prefix(other->event, first->event))
            continue;
        report_warning(report, "%s samples %s but %s samples %s; --event picks one", first->name, first->event,
                       other->name, other->event);
        break;
    }
}

bool read_precision(const Arguments *arguments, double *precision, GError **error) {
    *precision = DEFAULT_PRECISION;
    if (!argument_fraction(arguments, "precision", precision, error)) return false;
    return (*precision >= 0.999 * FINEST_PRECISION && *precision < 0.5) ||
           fail_input(error, "--precision: give from 0.0001%% to under 50%%, such as 1%%");
}

// Browsers go by the name. This also keeps a profile that follows a bare --flame from being overwritten.
static bool check_flame_path(const char *path, GError **error) {
    return !path || g_regex_match_simple("^-$|^/dev/|\\.svg$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
           fail_input(error, "--flame: give a file that ends in .svg, such as flame.svg");
}

bool read_view(const Arguments *arguments, ProfileView *view, GError **error) {
    view->top = DEFAULT_TOP;
    return check_flame_path(argument_text(arguments, "flame"), error) &&
           read_confidence(arguments, &view->confidence, error) &&
           argument_count(arguments, "top", 1, MOST_PROFILE_FUNCTIONS, &view->top, error);
}

GPtrArray *open_profiles(const Arguments *arguments, const char *const *paths, ProfileView *view, Report *report,
                         GError **error) {
    size_t files = g_strv_length((char **)paths);
    g_autofree uint64_t *counts = g_new0(uint64_t, files);
    g_auto(GStrv) pids = NULL;
    ProfileRequest request;
    if (!check_paths(paths, error) || !read_view(arguments, view, error) ||
        !read_sample_counts(arguments, files, counts, error) || !read_request(arguments, &request, &pids, error))
        return NULL;
    if (!read_times(arguments, &request, report->settings, error)) return NULL;
    put_settings(report->settings, &request, view);
    json_object *given_counts = put_array(report->settings, "samples");
    g_autoptr(GPtrArray) analyses = read_runs(paths, request, counts, view->confidence, report->progress, error);
    if (!analyses) return NULL;
    bool counts_used = false;
    uint64_t met_focus = 0, met_ignore = 0;
    for (size_t i = 0; i < files; i++) {
        const Profile *profile = run_at(analyses, i)->profile;
        if (counts[i]) append_number(given_counts, (double)counts[i]);
        counts_used |= !profile->counts_exact;
        met_focus |= profile->met_focus;
        met_ignore |= profile->met_ignore;
        for (size_t j = 0; j < profile->warnings->len; j++)
            report_warning(report, "%s: %s", profile->name, (char *)profile->warnings->pdata[j]);
    }
    warn_of_unlike_events(report, analyses);
    warn_of_unmet(report, "focus", request.focus, met_focus);
    warn_of_unmet(report, "ignore", request.ignore, met_ignore);
    if (counts_used || !argument_given(arguments, "samples")) return g_steal_pointer(&analyses);
    fail_input(error, "--samples is for files such as folded stacks; this kind counts its samples, so leave it out");
    return NULL;
}

bool write_folded(const Arguments *arguments, const GPtrArray *analyses, size_t before, Report *report,
                  GError **error) {
    FILE *file;
    if (!open_option_file(arguments, "folded", report, &file, error)) return false;
    g_autofree const Profile **profiles = g_new(const Profile *, analyses->len);
    for (size_t i = 0; i < analyses->len; i++) profiles[i] = run_at(analyses, i)->profile;
    if (file) fold_profiles(file, profiles, analyses->len, before);
    return true;
}
