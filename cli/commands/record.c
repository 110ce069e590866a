#include "experiments/record.h"
#include "cli/options/profile_options.h"
#include "cli/options/sampler_options.h"
#include "cli/output/text.h"
#include "samples/timing.h"
#include "sim/samplers/staggered.h"

#include <string.h>
#include <sys/wait.h>

#define DEFAULT_PERIOD (250 * MICROSECOND)
#define NEARLY_ALWAYS 0.9
#define DEFAULT_OUTPUT "simprof.data"

extern const Command ANALYZE_COMMAND;

static const OptionGroup RECORD_OPTIONS = {
    "Recording",
    (const Option[]){
        {"rate", "RATE", "samples in a second of CPU time, from all timers together (4kHz)", NULL},
        {"period", "TIME", "the same as the time between samples (250us)", NULL},
        {"timers", "N", "how many timers share that rate (8)", NULL},
        {"output", "FILE", "the perf.data file to write (" DEFAULT_OUTPUT ")", NULL},
        {"runs", "N", "record this many runs, as simprof-1.data and so on, and pool them (1)", NULL},
        {"pid", "ID", "attach to this process and its children, in place of a command", NULL},
        {"duration", "TIME",
         "stop after this much wall time; a command is then sent SIGTERM (when it ends, or at Ctrl-C)", NULL},
        {"call-graph", "[MODE]",
         "record callers too, by fp, dwarf or lbr as perf does (fp, if only the option is given)", NULL},
        {"seed", "N", "draw the same periods again (new ones each time)", NULL},
        {0},
    }};

// These go to analyze as they are.
static const OptionGroup ANALYSIS_OPTIONS = {
    "Analysis",
    (const Option[]){
        {"inclusive", NULL, "count a function whenever it is on the stack; implies --call-graph", NULL},
        {"flame", "FILE", "draw a flame graph that shows its own noise, as SVG; implies --call-graph", NULL},
        {"confidence", "PERCENT", "the intervals' level (95%)", NULL},
        {"precision", "PERCENT", "say how long to record for intervals of this much each way (1%)", NULL},
        {"top", "N", "show this many functions in the table and the plot (12)", NULL},
        {0},
    }};

static bool read_target(const Arguments *arguments, Target *target, GError **error) {
    const char *const *command = arguments_operands(arguments);
    uint64_t pid = 0;
    if (!argument_count(arguments, "pid", 1, INT32_MAX, &pid, error) ||
        !argument_with(arguments, "duration", parse_duration, &target->duration, error))
        return false;
    if (pid && *command) return fail_input(error, "give either a command or --pid, not both");
    target->command = *command ? command : NULL;
    target->pid = (pid_t)pid;
    return pid || *command || fail_input(error, "give a command after --, as in: simprof record -- ./app input.txt");
}

static bool read_request(const Arguments *arguments, RecordRequest *request, GError **error) {
    const char *mode = argument_text(arguments, "call-graph");
    uint64_t timers = DEFAULT_TIMERS;
    *request = (RecordRequest){.period = DEFAULT_PERIOD, .seed = g_random_int()};
    bool needs_callers = mode || argument_given(arguments, "inclusive") || argument_given(arguments, "flame");
    request->call_graph = mode && *mode ? mode : needs_callers ? "fp" : NULL;
    if (request->call_graph && !g_regex_match_simple("^(lbr|(fp|dwarf)(,\\d+)?)$", request->call_graph, G_REGEX_RAW, 0))
        return fail_input(error, "--call-graph: give fp, dwarf or lbr, not '%s'. A command goes after --", mode);
    if (!read_target(arguments, &request->target, error) ||
        !read_real_period(arguments, LONGEST_RECORD_PERIOD, &request->period, error) ||
        !argument_count(arguments, "timers", 2, MOST_STAGGERED_TIMERS, &timers, error) ||
        !argument_count(arguments, "seed", 0, UINT64_MAX, &request->seed, error))
        return false;
    request->timers = timers;
    return true;
}

static void put_request(json_object *settings, const RecordRequest *request) {
    json_object *own = put_object(settings, "record");
    put_texts(own, "command", request->target.command);
    put_time(own, "period_s", request->period);
    put_count(own, "timers", request->timers);
    put_text(own, "call_graph", request->call_graph);
    put_count(settings, "seed", request->seed);
}

// The number goes before the ending, as in simprof-2.data. What names no file is left for record() to refuse.
static char *numbered(const char *path, uint64_t number) {
    if (!*path || g_str_equal(path, "-") || g_str_has_suffix(path, "/")) return g_strdup(path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    const char *ending = dot && dot > name ? dot : "";
    return g_strdup_printf("%.*s-%" G_GUINT64_FORMAT "%s", (int)(strlen(path) - strlen(ending)), path, number, ending);
}

static char *failure_words(const Target *target, const Recorded *recorded) {
    int status = recorded->run.status;
    GString *words = g_string_new(target->command[0]);
    if (WIFSIGNALED(status))
        g_string_append_printf(words, " was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        g_string_append_printf(words, " failed with exit status %d", WEXITSTATUS(status));
    g_string_append_printf(words, ". Its recording%s is kept as %s",
                           recorded->has_samples ? "" : ", which has no samples,", recorded->path);
    return g_string_free(words, false);
}

static bool refuse_empty(const RecordRequest *request, const Recorded *recorded, GError **error) {
    double used_ns = recorded->run.used.user_ns + recorded->run.used.kernel_ns;
    return fail_run(
        error,
        "there are no samples, so no file was written. The program used %s of CPU time, and a thread's first "
        "sample comes after %s or more. Give it more work, or raise --rate",
        time_text(llround(used_ns) * NANOSECOND).text,
        time_text(llround((double)request->period * (double)request->timers / (1 + STAGGERED_SPREAD))).text);
}

// Whoever worked out a duration from a rate expects the samples of a program that is always on a CPU.
static bool warn_of_few_samples(const Target *target, const ProfiledRun *run, Report *report) {
    double share = (run->used.user_ns + run->used.kernel_ns) * NANOSECOND / (double)target->duration;
    if (run->ending != ENDED_BY_DURATION || share >= NEARLY_ALWAYS) return false;
    report_warning(report,
                   "--duration is wall time, and only CPU time is sampled: the program had a CPU for %s of the %s, "
                   "and waited or was kept waiting for the rest",
                   percent_text(share).text, time_text(target->duration).text);
    return true;
}

// Adds the files to analyze. A failed or interrupted run is the last. A failed one is no replicate of good ones.
static bool record_runs(const Arguments *arguments, const RecordRequest *request, GPtrArray *paths, Report *report,
                        GError **error) {
    const char *output = argument_given(arguments, "output") ? argument_text(arguments, "output") : DEFAULT_OUTPUT;
    uint64_t runs = 1;
    if (!argument_count(arguments, "runs", 1, MOST_RECORDED_RUNS, &runs, error)) return false;
    if (runs > 1 && request->target.pid && !request->target.duration)
        return fail_input(error, "--runs with --pid needs --duration, to end each run");
    bool warned = false;
    for (uint64_t number = 0; number < runs; number++) {
        g_autofree char *path = argument_given(arguments, "runs") ? numbered(output, number + 1) : g_strdup(output);
        g_auto(Recorded) recorded = {0};
        if (!record(request, number, path, &recorded, error)) return false;
        const ProfiledRun *run = &recorded.run;
        warned = warned || warn_of_few_samples(&request->target, run, report);
        if (run->left_running)
            report_warning(report, "process %d has not ended on SIGTERM, and is still running", run->left_running);
        if (run->status) report->failure = failure_words(&request->target, &recorded);
        if (recorded.has_samples && (!run->status || paths->len == 0)) g_ptr_array_add(paths, g_strdup(recorded.path));
        if (paths->len == 0)
            return run->status ? fail_run(error, "%s", report->failure) : refuse_empty(request, &recorded, error);
        if (run->status || run->ending == ENDED_BY_SIGNAL || run->left_running || !recorded.has_samples) break;
    }
    if (paths->len < runs)
        report_warning(report, "only %u of the %s are analyzed", paths->len, counted((double)runs, "run").text);
    return true;
}

static bool analyze(const Arguments *arguments, const GPtrArray *paths, Report *report, GError **error) {
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    for (const Option *option = ANALYSIS_OPTIONS.options; option->name; option++) {
        const char *const *texts = argument_all(arguments, option->name);
        g_autofree char *word = g_strconcat("--", option->name, NULL);
        if (!option->value && argument_given(arguments, option->name)) g_strv_builder_add(line, word);
        for (; texts && *texts; texts++) g_strv_builder_add_many(line, word, *texts, NULL);
    }
    g_strv_builder_add(line, "--");
    for (size_t i = 0; i < paths->len; i++) g_strv_builder_add(line, paths->pdata[i]);
    g_auto(GStrv) words = g_strv_builder_end(line);
    g_autoptr(Arguments) own = arguments_parse(ANALYZE_COMMAND.groups, (const char *const *)words, error);
    return own && ANALYZE_COMMAND.run(own, report, error);
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    RecordRequest request;
    // A slip in the analysis's options must not cost a whole recording.
    if (!read_request(arguments, &request, error) || !read_view(arguments, &(ProfileView){0}, error) ||
        !read_precision(arguments, &(double){0}, error))
        return false;
    request.target.output_to_stderr = report->format != FORMAT_TABLE;
    put_request(report->settings, &request);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    bool done = record_runs(arguments, &request, paths, report, error) && analyze(arguments, paths, report, error);
    if (done || paths->len == 0) return done;
    return fail_within(error, "%s%s kept, but: ", (char *)paths->pdata[0],
                       paths->len > 1 ? " and later runs are" : " is");
}

const Command RECORD_COMMAND = {
    .name = "record",
    .summary = "profile a real program so that no loop can fool it",
    .about = "Runs COMMAND, with all its threads and children, under perf record and the staggered sampler: several "
             "timers with random periods, which cannot all keep step with a loop and which check each other. It then "
             "prints the analysis, and leaves an ordinary perf.data file. Ctrl-C ends the recording and analyzes it. "
             "Exit status 1 says that the program failed.",
    .operands = "-- COMMAND...",
    .groups = (const OptionGroup *const[]){&RECORD_OPTIONS, &ANALYSIS_OPTIONS, &OUTPUT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"record -- ./app input.txt", "Where does the time go, and how sure is that?"},
            {"record --runs 5 --output before.data -- ./app", "Five runs, for simprof compare."},
            {"record --pid 4242 --duration 10s --inclusive", "Ten seconds of a server, with callers."},
            {0},
        },
    .run = run,
};
