#include "hardware/profilers.h"

#include "hardware/tool.h"

#include <unistd.h>

static const Toolchain C = {"c", "workload.c",
                            .build = "cc -O2 -g -fno-omit-frame-pointer -pthread workload.c -o workload -lm"},
                       GO = {"go", "workload.go", .build = "go build workload.go"},
                       PYTHON = {"python", "workload.py", .one_at_a_time = true},
                       JAVASCRIPT = {"javascript", .source = "workload.js", .warms_up = true},
                       JAVA = {"java", "Workload.java", .build = "javac Workload.java", .warms_up = true};

#define PERF_RECORD "perf record --no-buildid-cache --no-bpf-event -e cpu-clock -c RATE -g -o " PROFILE_FILE
#define LEAVE_OUT "These intervals leave out a measured bias of "
#define NEEDS_PERF "cc perf", "the packages gcc and linux-perf"

const RealProfiler REAL_PROFILERS[] = {
    {"perf", &C, NEEDS_PERF, "perf --version", PERF_RECORD " ./workload", .measured = "perf 6.1",
     .bias = LEAVE_OUT "perf: a new thread waits a whole period for its first sample, so threads that live for only a "
                       "few periods count for too little."},
    {"perf-system", &C, NEEDS_PERF, "perf --version", PERF_RECORD " -a ./workload", .measured = "perf 6.1"},
    {"record", &C, NEEDS_PERF, "SELF --version",
     "SELF record --period RATEns --call-graph fp --output " PROFILE_FILE " -- ./workload", .measured = "perf 6.1"},
    {"go", &GO, "go", "the package golang-go", "go version", "env CPUPROFILE=" PROFILE_FILE " ./workload",
     .measured = "Go 1.19",
     .bias = LEAVE_OUT "Go's profiler: its samples wait for the kernel's tick, so it undercounts threads of a few "
                       "milliseconds, and the first milliseconds after each sleep."},
    {"gperftools", &C, "cc google-pprof|pprof", "the packages gcc and google-perftools",
     "pkg-config --modversion libprofiler",
     "env LD_PRELOAD=libprofiler.so.0 CPUPROFILE=" PROFILE_FILE " CPUPROFILE_FREQUENCY=RATE ./workload",
     .measured = "gperftools 2.10",
     .bias = LEAVE_OUT
     "gperftools: its samples fall on the kernel's tick, so a loop in step with the tick is misread at any rate."},
    {"jfr", &JAVA, "java javac jfr", "the package default-jdk-headless", "java --version",
     "java -XX:StartFlightRecording=filename=" PROFILE_FILE ",settings=none,+jdk.ExecutionSample#enabled=true,"
     "+jdk.ExecutionSample#period=RATEms -cp . Workload",
     .measured = "OpenJDK 17",
     .bias =
         LEAVE_OUT "Java Flight Recorder: it samples only threads that are running Java, so waits count for nothing."},
    {"v8", &JAVASCRIPT, "node", "the package nodejs", "node --version",
     "node --cpu-prof --cpu-prof-interval RATE --cpu-prof-name " PROFILE_FILE " workload.js", .measured = "node 20",
     .bias = LEAVE_OUT "V8's profiler: in node a sample wakes a program that waits for a timer, so it misses most of "
                       "each callback's first period, 1 ms by default."},
    {"py-spy", &PYTHON, "py-spy python3", "py-spy, from PyPI or conda-forge, and python3", "py-spy --version",
     "py-spy record -r RATE -f speedscope -o " PROFILE_FILE " -- python3 workload.py", .measured = "py-spy 0.4",
     .bias =
         LEAVE_OUT "py-spy: threads that contend for the GIL get about a fifth more samples than their time warrants."},
};
const Choices REAL_PROFILER_CHOICES = CHOICES(REAL_PROFILERS);

const RealProfiler *real_profiler_named(const char *name) {
    size_t index;
    return name && choose(&REAL_PROFILER_CHOICES, "profiler", name, &index, NULL) ? &REAL_PROFILERS[index] : NULL;
}

const Preset *real_profiler_preset(const RealProfiler *profiler) {
    size_t index;
    return choose(&PRESET_CHOICES, "profiler", profiler->name, &index, NULL) ? &PRESETS[index] : NULL;
}

Sampler real_profiler_sampler(const RealProfiler *profiler) {
    const Preset *preset = real_profiler_preset(profiler);
    if (preset) return preset->sampler;
    // simprof record is perf with several timers.
    Sampler sampler = real_profiler_preset(REAL_PROFILERS)->sampler;
    sampler.type = &STAGGERED_SAMPLER;
    return sampler;
}

bool check_installed(const RealProfiler *profiler, GError **error) {
    g_auto(GStrv) needs = g_strsplit(profiler->needs, " ", -1);
    for (char **need = needs; *need; need++) {
        g_auto(GStrv) names = g_strsplit(*need, "|", -1);
        g_autofree char *path = NULL;
        for (char **name = names; *name && !path; name++) path = g_find_program_in_path(*name);
        if (!path) return fail_run(error, "%s is missing; install %s", names[0], profiler->install);
    }
    return true;
}

bool build_program(const RealProfiler *profiler, const char *folder, const char *source, Progress progress,
                   GError **error) {
    const Toolchain *toolchain = profiler->toolchain;
    g_autofree char *path = g_build_filename(folder, toolchain->source, NULL);
    return g_file_set_contents_full(path, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
           (!toolchain->build || tool_run(folder, toolchain->build, 0, progress, error));
}

bool profile_program(const RealProfiler *profiler, const char *folder, const Setup *setup, uint32_t seed,
                     Progress progress, GError **error) {
    g_autofree char *rate = setup->preset ? preset_setting_text(setup->preset, setup->sampler.period)
                                          : g_strdup_printf("%" G_GINT64_FORMAT, setup->sampler.period / NANOSECOND);
    g_autoptr(GString) line = g_string_new(profiler->command);
    g_string_replace(line, "RATE", rate, 1);
    g_string_append_printf(line, " %.9g %u", to_seconds(setup->duration), seed);
    g_autofree char *profile = g_build_filename(folder, PROFILE_FILE, NULL);
    unlink(profile);
    g_autoptr(GError) failure = NULL;
    if (tool_run(folder, line->str, setup->duration, progress, &failure)) return true;
    // py-spy may find its child already gone, and say so after it has written the profile.
    if (failure->code != ERROR_CANCELLED && strstr(failure->message, "No child process") && access(profile, R_OK) == 0)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
