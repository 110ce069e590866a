#include "cli/options/sampler_options.h"
#include "cli/pages/audit_page.h"
#include "hardware/cpu_sets.h"
#include "hardware/emit.h"
#include "workloads/load.h"

enum { DEFAULT_RUNS = 5, MOST_RUNS = 1000, DEFAULT_TOP = 4 };

// Each is aimed at one mechanism.
static const char *const SUITE[] = {"square-wave", "bursts", "timer-loop", "short-threads", "twins", NULL};

static const OptionGroup OWN_OPTIONS = {
    "Audit",
    (const Option[]){
        {"profiler", "NAMES", "any of perf, perf-system, record, go, gperftools, jfr, v8 and py-spy (those installed)",
         &REAL_PROFILER_CHOICES},
        {"workload", "FILE",
         "a built-in's name, a workload file, or steps such as hot=200us,rest=800us; may be repeated (a suite of five)",
         &BUILTIN_WORKLOADS},
        {"loop", "TIME", "start each pass on this period or rate, and idle until then", NULL},
        {"period", "TIME", "the time between samples, or the nearest that each profiler takes (its own default)", NULL},
        {"rate", "RATE", "the same as a rate, such as 997Hz", NULL},
        {"runs", "N", "how many times to record each (5)", NULL},
        {"duration", "TIME", "the length of a run (1s to 3s, or enough for 100 to 250 samples)", NULL},
        {"assume", "NAME", "predict by this preset, at the same rate, to see the verdict fail (each profiler's own)",
         &PRESET_CHOICES},
        {"seed", "N", "picks the random numbers (1)", NULL},
        {"top", "N", "how many functions the table shows for each profiler (4, or 1 for several workloads)", NULL},
        {0},
    }};

static bool read_request(const Arguments *arguments, AuditRequest *request, json_object *settings, GError **error) {
    size_t assumed = 0;
    *request = (AuditRequest){.runs = DEFAULT_RUNS, .seed = 1};
    if (!read_real_period(arguments, SECOND, &request->period, error) ||
        !argument_with(arguments, "duration", parse_duration, &request->duration, error) ||
        !argument_count(arguments, "runs", 1, MOST_RUNS, &request->runs, error) ||
        !argument_count(arguments, "seed", 0, UINT64_MAX, &request->seed, error) ||
        !argument_choice(arguments, "assume", &assumed, error))
        return false;
    request->assumed = argument_given(arguments, "assume") ? &PRESETS[assumed] : NULL;
    put_count(settings, "runs", request->runs);
    put_count(settings, "seed", request->seed);
    put_text(settings, "assume", argument_text(arguments, "assume"));
    put_count(settings, "cpus", usable_cpus());
    return true;
}

static GPtrArray *load_workloads(const Arguments *arguments, Report *report, GError **error) {
    const char *const *sources = argument_given(arguments, "workload") ? argument_all(arguments, "workload") : SUITE;
    g_autoptr(GPtrArray) workloads = g_ptr_array_new_with_free_func((GDestroyNotify)workload_free);
    WorkloadRequest request = {.progress = report->progress};
    if (!argument_period(arguments, "loop", &request.loop, error)) return NULL;
    if (request.loop && sources == SUITE) {
        fail_input(error, "--loop needs --workload");
        return NULL;
    }
    if (request.loop) put_time(report->settings, "loop_s", request.loop);
    for (json_object *names = put_array(report->settings, "workloads"); (request.source = *sources); sources++) {
        Workload *workload = workload_load(&request, error);
        if (workload) g_ptr_array_add(workloads, workload);
        if (!workload || !check_emittable(workload, error)) return NULL;
        for (size_t i = 0; i < workload->warnings->len; i++)
            report_warning(report, "%s: %s", request.source, (char *)workload->warnings->pdata[i]);
        append_text(names, request.source);
    }
    return g_steal_pointer(&workloads);
}

static void note_skipped(Report *report, const RealProfiler *profiler, const Workload *workload, const char *reason) {
    json_object *entry = append_object(json_object_object_get(report->document, "skipped"));
    put_text(entry, "profiler", profiler->name);
    put_text(entry, "workload", workload ? workload->name : NULL);
    put_text(entry, "reason", reason);
    report_warning(report, "%s is left out%s%s: %s", profiler->name, workload ? " of " : "",
                   workload ? workload->name : "", reason);
}

// A profiler that was named must run. Any other is left out, with the reason.
static bool choose_profilers(const Arguments *arguments, GPtrArray *chosen, Report *report, GError **error) {
    g_autofree size_t *named = g_new(size_t, REAL_PROFILER_CHOICES.count);
    g_autoptr(GString) missing = g_string_new(NULL);
    size_t count = 0;
    if (!argument_choices(arguments, "profiler", named, &count, error)) return false;
    for (size_t i = 0; i < (count ? count : REAL_PROFILER_CHOICES.count); i++) {
        const RealProfiler *profiler = &REAL_PROFILERS[count ? named[i] : i];
        g_autoptr(GError) failure = NULL;
        if (check_installed(profiler, &failure)) {
            g_ptr_array_add(chosen, (void *)profiler);
            continue;
        }
        if (count) return fail_run(error, "%s: %s", profiler->name, failure->message);
        note_skipped(report, profiler, NULL, failure->message);
        g_string_append_printf(missing, ". For %s, install %s", profiler->name, profiler->install);
    }
    return chosen->len > 0 || fail_run(error, "no profiler is installed%s", missing->str);
}

static bool can_run(const RealProfiler *profiler, const Workload *workload) {
    return !workload_has_threads(workload) || language_has_threads(profiler->toolchain->language);
}

static bool audit_all(const GPtrArray *workloads, const GPtrArray *profilers, AuditRequest request, bool must_run,
                      GPtrArray *audits, Report *report, GError **error) {
    double total = 0, done = 0;
    for (size_t i = 0; i < (size_t)workloads->len * profilers->len; i++) {
        const Workload *workload = workloads->pdata[i / profilers->len];
        request.profiler = profilers->pdata[i % profilers->len];
        total += can_run(request.profiler, workload) ? (double)audit_duration(workload, &request) : 0;
    }
    for (size_t i = 0; i < (size_t)workloads->len * profilers->len; i++) {
        const Workload *workload = workloads->pdata[i / profilers->len];
        request.profiler = profilers->pdata[i % profilers->len];
        if (!can_run(request.profiler, workload)) {
            note_skipped(report, request.profiler, workload, "its language has no threads");
            continue;
        }
        double length = (double)audit_duration(workload, &request);
        g_autoptr(GError) failure = NULL;
        Audit *result =
            audit(workload, &request, progress_part(report->progress, done / length, total / length), &failure);
        done += length;
        if (result)
            g_ptr_array_add(audits, result);
        else if (must_run || failure->code == ERROR_CANCELLED || (audits->len == 0 && done == total))
            return g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", request.profiler->name), false;
        else
            note_skipped(report, request.profiler, workload, failure->message);
    }
    return audits->len > 0 ||
           fail_input(error, "--workload: it has threads, and JavaScript has none; name another --profiler");
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    AuditRequest request;
    g_autoptr(GPtrArray) workloads =
        read_request(arguments, &request, report->settings, error) ? load_workloads(arguments, report, error) : NULL;
    if (!workloads) return false;
    uint64_t top = workloads->len > 1 ? 1 : DEFAULT_TOP;
    g_autoptr(GPtrArray) profilers = g_ptr_array_new();
    g_autoptr(GPtrArray) audits = g_ptr_array_new_with_free_func((GDestroyNotify)audit_free);
    put_array(report->document, "skipped");
    if (!argument_count(arguments, "top", 1, MOST_FUNCTIONS, &top, error) ||
        !choose_profilers(arguments, profilers, report, error) ||
        !audit_all(workloads, profilers, request, argument_given(arguments, "profiler"), audits, report, error))
        return false;
    report_audits(report, audits, top);
    return true;
}

const Command AUDIT_COMMAND = {
    .name = "audit",
    .summary = "test real profilers, and their presets, on a known truth",
    .about =
        "Writes a workload as a program that times itself, and records it several times with each real profiler. "
        "It shows the truth, the measurement and the preset's prediction, and gives two verdicts: whether the "
        "profile is right, and whether the model agrees with it. Exit status 3 says that the model disagrees, and 4 "
        "that the runs could not tell. The whole suite takes about ten minutes, on a quiet machine.",
    .groups = (const OptionGroup *const[]){&OWN_OPTIONS, &FORMAT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"audit", "Every installed profiler, on the whole suite."},
            {"audit --profiler v8 --workload timer-loop", "node misses the start of a timer's callback."},
            {"audit --profiler go,perf --workload app.yaml --runs 10", "Two profilers on your own workload."},
            {0},
        },
    .run = run,
};
