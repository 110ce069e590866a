#include "cli/options/profile_options.h"

#include "cli/options/sampler_options.h"

#include <string.h>

enum { DEFAULT_TOP = 12, MOST_FILES = 1000 };

const OptionGroup PROFILE_OPTIONS = {
    "Profile",
    (const Option[]){
        {"inclusive", NULL, "count a function whenever it is on the stack", NULL},
        {"tid", "ID", "one thread of perf script text, as TID, PID:TID or its name (all)", NULL},
        {"event", "NAME", "one event of perf script text (the first)", NULL},
        {"samples", "N", "the samples behind folded numbers that are periods or times; once, or once a file", NULL},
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
    const char *option = period_option(arguments), *text = argument_text(arguments, option);
    if (argument_given(arguments, "period") && argument_given(arguments, "rate"))
        return fail_input(error, "--period and --rate say the same thing; give one");
    if (text && !(g_str_equal(option, "rate") ? parse_rate : parse_period)(text, &period, error))
        return fail_within(error, "--%s: ", option);
    if (!argument_time(arguments, "cpu-time", &cpu_time, error)) return false;
    request->period_ns = (double)period / NANOSECOND;
    request->cpu_time_ns = (double)cpu_time / NANOSECOND;
    if (period) put_time(settings, "period_s", period);
    if (cpu_time) put_time(settings, "cpu_time_s", cpu_time);
    return true;
}

static void put_settings(json_object *settings, const ProfileRequest *request, const ProfileView *view) {
    put_flag(settings, "inclusive", request->inclusive);
    put_text(settings, "tid", request->tid);
    put_text(settings, "event", request->event);
    put_number(settings, "confidence", view->confidence);
}

GPtrArray *open_profiles(const Arguments *arguments, const char *const *paths, ProfileView *view, Report *report,
                         GError **error) {
    size_t files = g_strv_length((char **)paths);
    g_autofree uint64_t *counts = g_new0(uint64_t, files);
    view->top = DEFAULT_TOP;
    if (!check_paths(paths, error) || !read_confidence(arguments, &view->confidence, error) ||
        !argument_count(arguments, "top", 1, MOST_PROFILE_FUNCTIONS, &view->top, error) ||
        !read_sample_counts(arguments, files, counts, error))
        return NULL;
    ProfileRequest request = {argument_given(arguments, "inclusive"), argument_text(arguments, "tid"),
                              argument_text(arguments, "event"), .samples = 0};
    if (!read_times(arguments, &request, report->settings, error)) return NULL;
    put_settings(report->settings, &request, view);
    json_object *given_counts = put_array(report->settings, "samples");
    g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    bool counts_used = false;
    for (size_t i = 0; i < files; i++) {
        request.samples = counts[i];
        if (counts[i]) append_number(given_counts, (double)counts[i]);
        g_autoptr(Input) input = input_open(paths[i], progress_part(report->progress, (double)i, (double)files), error);
        Analysis *analysis = input ? analysis_read(input, &request, view->confidence, error) : NULL;
        if (!analysis) return NULL;
        g_ptr_array_add(analyses, analysis);
        counts_used |= !analysis->profile->counts_exact;
        for (size_t j = 0; j < analysis->profile->warnings->len; j++)
            report_warning(report, "%s: %s", analysis->profile->name, (char *)analysis->profile->warnings->pdata[j]);
    }
    if (counts_used || !argument_given(arguments, "samples")) return g_steal_pointer(&analyses);
    fail_input(error, "--samples is for folded stacks; other profiles list their samples, so leave it out");
    return NULL;
}
