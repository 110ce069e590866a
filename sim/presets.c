#include "sim/presets.h"

#include "sim/machine.h"

#include <string.h>

#define HZ(rate) ((SECOND + (rate) / 2) / (rate))
#define SAMPLER(rule, ...)                                                                                             \
    { (rule), .period = __VA_ARGS__ }
#define KERNEL_TICK (4 * MILLISECOND)
#define EBPF_TIMER "A fixed timer on each CPU, which sees only running code."
#define OTHER_CPUS "Moves between CPUs, whose timers differ in phase."

const Preset PRESETS[] = {
    {"perf", SAMPLER(&FIXED_SAMPLER, HZ(4000), .clock = CLOCK_CPU), .setting = SET_IN_NS,
     .shortest_period = SHORTEST_TIMER, .command = "perf record -e cpu-clock -c RATE -g -p PID -- sleep SECONDS",
     .models = "perf's clock events: a fixed timer that runs while the task does.",
     .leaves_out = "Plain perf record counts cycles where it can, and steers its period. Late ticks are skipped.",
     .source = "Linux, kernel/events/core.c"},
    {"perf-system", SAMPLER(&FIXED_SAMPLER, HZ(4000), .drop_idle = true), .setting = SET_IN_NS,
     .shortest_period = SHORTEST_TIMER, .command = "perf record -a -e cpu-clock -c RATE -g -- sleep SECONDS",
     .models = EBPF_TIMER, .leaves_out = OTHER_CPUS, .source = "Linux, kernel/events/core.c"},
    {"bcc", SAMPLER(&FIXED_SAMPLER, HZ(49), .drop_idle = true), .setting = SET_IN_HZ, .shortest_period = SHORTEST_TIMER,
     .command = "profile -F RATE -p PID SECONDS", .models = EBPF_TIMER, .leaves_out = OTHER_CPUS,
     .source = "iovisor/bcc, tools/profile.py"},
    {"parca", SAMPLER(&FIXED_SAMPLER, HZ(19), .drop_idle = true), .setting = SET_IN_HZ,
     .shortest_period = SHORTEST_TIMER, .command = "parca-agent --profiling-cpu-sampling-frequency=RATE",
     .models = EBPF_TIMER, .leaves_out = OTHER_CPUS, .source = "parca-agent, flags/flags.go"},
    {"otel-ebpf", SAMPLER(&FIXED_SAMPLER, HZ(20), .drop_idle = true), .setting = SET_IN_HZ,
     .shortest_period = SHORTEST_TIMER, .command = "ebpf-profiler -samples-per-second=RATE", .models = EBPF_TIMER,
     .leaves_out = OTHER_CPUS, .source = "opentelemetry-ebpf-profiler, cli_flags.go"},
    {"go", SAMPLER(&FIXED_SAMPLER, HZ(100), .clock = CLOCK_CPU, .tick = KERNEL_TICK),
     .command = "go tool pprof -seconds SECONDS http://HOST/debug/pprof/profile",
     .models = "A CPU timer that the kernel notices at its tick, with a random first sample.",
     .leaves_out = "Ticks other than 4 ms (use --tick), and goroutines that move between threads.",
     .source = "Go, src/runtime/os_linux.go"},
    {"gperftools", SAMPLER(&FIXED_SAMPLER, HZ(100), .clock = CLOCK_CPU, .tick = KERNEL_TICK, .first = FIRST_PERIOD),
     .setting = SET_IN_HZ, .shortest_period = HZ(4000),
     .command = "CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=RATE PROGRAM",
     .models = "A CPU timer that the kernel notices at its tick. The first sample comes after a period.",
     .leaves_out = "Ticks other than 4 ms (use --tick), and one timer shared by all threads.",
     .source = "gperftools, src/profile-handler.cc"},
    {"async-profiler", SAMPLER(&FIXED_SAMPLER, 10 * MILLISECOND, .clock = CLOCK_CPU, .pauses = true),
     .setting = SET_IN_NS, .shortest_period = SHORTEST_TIMER, .command = "asprof -e cpu -i RATE -d SECONDS PID",
     .models = "perf's clock, paused during the handler, so --cost lengthens each gap.",
     .leaves_out = "Its ctimer and itimer modes, which wait for the tick (add --tick 4ms).",
     .source = "async-profiler, src/perfEvents_linux.cpp"},
    {"jfr", SAMPLER(&SLEEP_SAMPLER, 20 * MILLISECOND), .setting = SET_IN_MS,
     .command = "jcmd PID JFR.start duration=SECONDSs jdk.ExecutionSample#period=RATEms",
     .models = "A thread that sleeps for whole milliseconds between samples.",
     .leaves_out = "It samples only a few threads a turn, and drops stacks that it cannot walk.",
     .source = "OpenJDK, jfrThreadSampler.cpp"},
    {"v8", SAMPLER(&SLEEP_SAMPLER, MILLISECOND), .setting = SET_IN_US,
     .command = "node --cpu-prof --cpu-prof-interval RATE PROGRAM", .models = "A thread that sleeps between samples.",
     .leaves_out = "Wake-ups later than 50 us (use --wakeup), and the coarser sleep of Windows.",
     .source = "V8, src/profiler/cpu-profiler.cc"},
    {"dotnet", SAMPLER(&SLEEP_SAMPLER, MILLISECOND), .setting = SET_IN_MS,
     .command = "dotnet-trace collect -p PID --providers "
                "Microsoft-DotNETCore-SampleProfiler:0:4:SampleProfilerIntervalMS=RATE",
     .models = "A thread that sleeps after each sample's work.",
     .leaves_out = "It suspends the runtime at safepoints: mark steps uninterruptible, and give --cost.",
     .source = ".NET, ep-sample-profiler.c"},
    {"firefox", SAMPLER(&FIXED_SAMPLER, MILLISECOND), .setting = SET_IN_MS,
     .command = "MOZ_PROFILER_STARTUP=1 MOZ_PROFILER_STARTUP_INTERVAL=RATE firefox",
     .models = "A thread that sleeps to fixed deadlines.",
     .leaves_out = "Late wake-ups (use --skid), and the new grid that an overrun starts.",
     .source = "Firefox, tools/profiler/core/platform.cpp"},
    {"py-spy", SAMPLER(&POISSON_SAMPLER, HZ(100), .drop_idle = true), .setting = SET_IN_HZ,
     .command = "py-spy record -r RATE -d SECONDS -p PID", .models = "Exponential gaps; idle samples are dropped.",
     .leaves_out = "The pause while it reads the stack (use --cost with --pace work).",
     .source = "py-spy, src/timer.rs"},
    {"tachyon", SAMPLER(&FIXED_SAMPLER, HZ(1000)), .setting = SET_IN_HZ,
     .command = "python -m profiling.sampling attach -r RATE -d SECONDS PID",
     .models = "CPython 3.15's profiler, which spins to fixed deadlines.",
     .leaves_out = "Stacks that change while it reads them.", .source = "CPython, Lib/profiling/sampling/sample.py"},
    {"rbspy", SAMPLER(&FIXED_SAMPLER, HZ(99)), .setting = SET_IN_HZ,
     .command = "rbspy record -r RATE -d SECONDS -p PID", .models = "A process that sleeps to fixed deadlines.",
     .leaves_out = "Late samples, which it takes back to back.", .source = "rbspy, src/sampler/mod.rs"},
    {"openbsd", SAMPLER(&JITTER_SAMPLER, HZ(100), .jitter = 0.21),
     .models = "The kernel's statistics clock, with gaps of 7.9 to 12.1 ms.",
     .leaves_out = "The separate, faster clock of a profiled process.", .source = "OpenBSD, sys/kern/kern_clockintr.c"},
};
const Choices PRESET_CHOICES = CHOICES(PRESETS);

static const Time SETTING_UNITS[] = {[SET_IN_NS] = NANOSECOND, [SET_IN_US] = MICROSECOND, [SET_IN_MS] = MILLISECOND};

static Time written_rate(const Preset *preset, Time period) {
    Time unit = SETTING_UNITS[preset->setting];
    return MAX(unit ? (period + unit / 2) / unit : HZ(period), 1);
}

Time preset_nearest_period(const Preset *preset, Time period) {
    if (preset->setting == SET_NEVER) return preset->sampler.period;
    Time rate = written_rate(preset, MAX(period, preset->shortest_period));
    return preset->setting == SET_IN_HZ ? HZ(rate) : rate * SETTING_UNITS[preset->setting];
}

bool preset_can_have(const Preset *preset, Time period) {
    return fabs((double)preset_nearest_period(preset, period) / (double)period - 1) <= 1e-4;
}

// Of these programs only sleep takes a fraction of a second.
bool preset_counts_seconds(const Preset *preset) {
    return preset->command && strstr(preset->command, "SECONDS") && !strstr(preset->command, "sleep SECONDS");
}

char *preset_command(const Preset *preset, Time period, Time duration) {
    if (!preset->command) return NULL;
    g_autofree char *rate = g_strdup_printf("%" G_GINT64_FORMAT, written_rate(preset, period));
    g_autofree char *seconds =
        g_strdup_printf("%.9g", preset_counts_seconds(preset) ? ceil(to_seconds(duration)) : to_seconds(duration));
    GString *command = g_string_new(preset->command);
    g_string_replace(command, "RATE", rate, 1);
    g_string_replace(command, "SECONDS", seconds, 1);
    return g_string_free(command, false);
}
