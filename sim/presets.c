#include "sim/presets.h"

#include "sim/machine.h"

#include <string.h>

#define HZ(rate) ((SECOND + (rate) / 2) / (rate))
#define SAMPLER(rule, ...)                                                                                             \
    { (rule), .period = __VA_ARGS__ }
#define PER_CPU .drop_idle = true, .scope = SCOPE_CPU
// Timer slack of 50 us comes first. Each range has the measured median gap at its middle.
#define WAKES_LATE(low, high) .wakeup = {DISTRIBUTION_UNIFORM, (low)*MICROSECOND, .second = (high)*MICROSECOND}
#define EBPF_TIMER "A fixed timer on each CPU, which sees only running code."
#define OTHER_CPUS "A lone thread's moves between CPUs, whose timers differ in phase."

const Preset PRESETS[] = {
    {"perf", SAMPLER(&FIXED_SAMPLER, HZ(4000), .clock = CLOCK_CPU, .inherited = true), .setting = SET_IN_NS,
     .shortest_period = SHORTEST_TIMER,
     .command = "perf record -e cpu-clock -c RATE -g -p PID -o perf.data -- sleep SECONDS",
     .models = "perf's clock events: a fixed timer for each thread, which runs while it does. A new thread waits a "
               "whole period.",
     .leaves_out = "Plain perf record counts cycles where it can, and steers its period. Late ticks are skipped. A new "
                   "thread may take its creator's timer (use --swap).",
     .source = "Linux, kernel/events/core.c"},
    {"perf-system", SAMPLER(&FIXED_SAMPLER, HZ(4000), PER_CPU), .setting = SET_IN_NS, .shortest_period = SHORTEST_TIMER,
     .command = "perf record -a -e cpu-clock -c RATE -g -o perf.data -- sleep SECONDS", .models = EBPF_TIMER,
     .leaves_out = OTHER_CPUS, .source = "Linux, kernel/events/core.c"},
    {"bcc", SAMPLER(&FIXED_SAMPLER, HZ(49), PER_CPU), .setting = SET_IN_HZ, .shortest_period = SHORTEST_TIMER,
     .command = "profile -F RATE -p PID SECONDS",
     .models = "Its clock event, which it uses where there is no cycle counter: a fixed timer on each CPU.",
     .leaves_out = "Since February 2025 it tries hardware cycles first, and the kernel steers their period.",
     .source = "iovisor/bcc, tools/profile.py"},
    {"parca", SAMPLER(&FIXED_SAMPLER, HZ(19), PER_CPU), .setting = SET_IN_HZ, .shortest_period = SHORTEST_TIMER,
     .command = "parca-agent --profiling-cpu-sampling-frequency=RATE", .models = EBPF_TIMER, .leaves_out = OTHER_CPUS,
     .source = "parca-agent, flags/flags.go"},
    {"otel-ebpf", SAMPLER(&FIXED_SAMPLER, HZ(20), PER_CPU), .setting = SET_IN_HZ, .shortest_period = SHORTEST_TIMER,
     .command = "ebpf-profiler -collection-agent=HOST:PORT -samples-per-second=RATE", .models = EBPF_TIMER,
     .leaves_out = OTHER_CPUS, .source = "opentelemetry-ebpf-profiler, cli_flags.go"},
    {"go", SAMPLER(&FIXED_SAMPLER, HZ(100), .clock = CLOCK_CPU, .tick = KERNEL_TICK),
     .command = "go tool pprof -seconds SECONDS -proto -output cpu.pprof http://HOST/debug/pprof/profile",
     .models = "A CPU timer for each thread, which the kernel notices at its tick, with a random first sample.",
     .leaves_out = "Ticks other than 4 ms (use --tick), and goroutines that move between threads.",
     .source = "Go, src/runtime/os_linux.go"},
    {"gperftools",
     SAMPLER(&FIXED_SAMPLER, HZ(100), .clock = CLOCK_CPU, .tick = KERNEL_TICK, .accounting = ACCOUNTING_TICKS,
             .scope = SCOPE_PROCESS, .first = FIRST_PERIOD),
     .setting = SET_IN_HZ, .shortest_period = HZ(4000), .cuts_to_us = true,
     .command = "LD_PRELOAD=libprofiler.so.0 CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=RATE PROGRAM",
     .models = "One CPU timer for the whole process, which counts whole kernel ticks. Go had the same before 1.18.",
     .leaves_out = "Ticks other than 4 ms (use --tick), and CPUPROFILE_PER_THREAD_TIMERS (use --timer thread "
                   "--accounting exact).",
     .source = "gperftools, src/profile-handler.cc"},
    {"async-profiler", SAMPLER(&FIXED_SAMPLER, 10 * MILLISECOND, .clock = CLOCK_CPU, .pauses = true, .inherited = true),
     .setting = SET_IN_NS, .shortest_period = SHORTEST_TIMER,
     .command = "asprof -e cpu-clock -i RATE -d SECONDS -f profile.jfr PID",
     .models = "perf's clock for each thread, paused during the handler, so --cost lengthens each gap.",
     .leaves_out = "For an ordinary user, -e cpu falls back to ctimer, which waits for the tick (add --tick 4ms).",
     .source = "async-profiler, src/perfEvents_linux.cpp"},
    {"async-profiler-wall", SAMPLER(&FIXED_SAMPLER, 50 * MILLISECOND, .scope = SCOPE_PROCESS, .round_batch = 8),
     .setting = SET_IN_NS, .shortest_period = 100 * MICROSECOND,
     .command = "asprof -e wall -i RATE -d SECONDS -o collapsed -f profile.folded PID",
     .models =
         "A thread that lists all threads once a period, and then visits them 8 at a time, spread over the period.",
     .leaves_out = "The JVM's own threads, and its passing over those that have stayed asleep.",
     .source = "async-profiler, src/wallClock.cpp"},
    {"jfr",
     SAMPLER(&SLEEP_SAMPLER, 20 * MILLISECOND, WAKES_LATE(64, 104), .drop_idle = true, .scope = SCOPE_PROCESS,
             .round_limit = 5),
     .setting = SET_IN_MS,
     .command = "jcmd PID JFR.start duration=SECONDSs filename=profile.jfr jdk.ExecutionSample#period=RATEms",
     .models = "A thread that sleeps for whole milliseconds, and then samples up to 5 threads that are running Java.",
     .leaves_out = "Stacks that it cannot walk, and its wait for each thread that has no CPU.",
     .source = "OpenJDK, jfrThreadSampler.cpp"},
    {"v8", SAMPLER(&SLEEP_SAMPLER, MILLISECOND, WAKES_LATE(52, 76), .wakes = MILLISECOND), .setting = SET_IN_US,
     .command = "node --cpu-prof --cpu-prof-interval RATE PROGRAM",
     .models = "A thread that sleeps between samples, for each worker. Its signal cuts node's wait for a timer short.",
     .leaves_out = "The coarser sleep of Windows (use --wakeup), and waits that no timer ends (use --wakes 0).",
     .source = "V8, src/profiler/cpu-profiler.cc"},
    {"dotnet", SAMPLER(&SLEEP_SAMPLER, MILLISECOND, WAKES_LATE(75, 115), .scope = SCOPE_PROCESS),
     .setting = SET_IN_HEX_MS,
     .command = "DOTNET_EventPipeThreadSamplingRate=RATE dotnet-trace collect --providers "
                "Microsoft-DotNETCore-SampleProfiler -- PROGRAM",
     .models = "A thread that samples all threads, and then sleeps. Setting its period needs .NET 10.",
     .leaves_out = "It suspends the runtime at safepoints: mark steps uninterruptible, and give --cost.",
     .source = ".NET, ep-sample-profiler.c"},
    {"firefox", SAMPLER(&FIXED_SAMPLER, MILLISECOND, .scope = SCOPE_PROCESS), .setting = SET_IN_DECIMAL_MS,
     .longest_period = SECOND, .command = "MOZ_PROFILER_STARTUP=1 MOZ_PROFILER_STARTUP_INTERVAL=RATE firefox",
     .models = "A thread that sleeps to fixed deadlines.",
     .leaves_out = "Late wake-ups (use --skid), and the new grid that an overrun starts.",
     .source = "Firefox, tools/profiler/core/platform.cpp"},
    {"py-spy", SAMPLER(&POISSON_SAMPLER, HZ(100), .drop_idle = true, .scope = SCOPE_PROCESS), .setting = SET_IN_HZ,
     .command = "py-spy record -r RATE -d SECONDS -p PID -f speedscope -o profile.json",
     .models = "Exponential gaps; idle samples are dropped.",
     .leaves_out =
         "The pause while it reads the stack (use --cost with --pace work), and the GIL (use --cpus 1 --timer cpu).",
     .source = "py-spy, src/timer.rs"},
    {"tachyon", SAMPLER(&FIXED_SAMPLER, HZ(1000), .scope = SCOPE_PROCESS), .setting = SET_IN_HZ, .cuts_to_us = true,
     .command = "python -m profiling.sampling attach -r RATE -d SECONDS --collapsed PID",
     .models = "CPython 3.15's profiler, which spins to fixed deadlines.",
     .leaves_out = "Stacks that change while it reads them. Without --all-threads it samples the main thread alone.",
     .source = "CPython, Lib/profiling/sampling/sample.py"},
    {"rbspy", SAMPLER(&FIXED_SAMPLER, HZ(99), .scope = SCOPE_PROCESS), .setting = SET_IN_HZ,
     .command = "rbspy record -r RATE -d SECONDS -p PID --format speedscope --file profile.json",
     .models = "A process that sleeps to fixed deadlines.",
     .leaves_out = "Late samples, which it takes back to back. It sees only the thread that holds Ruby's lock.",
     .source = "rbspy, src/sampler/mod.rs"},
    {"openbsd", SAMPLER(&JITTER_SAMPLER, HZ(100), .jitter = 0.21, .scope = SCOPE_CPU),
     .models = "The kernel's statistics clock, with gaps of 7.9 to 12.1 ms.",
     .leaves_out = "The separate, faster clock of a profiled process.", .source = "OpenBSD, sys/kern/kern_clock.c"},
};
const Choices PRESET_CHOICES = CHOICES(PRESETS);

static const Time SETTING_UNITS[] = {[SET_IN_NS] = NANOSECOND,
                                     [SET_IN_US] = MICROSECOND,
                                     [SET_IN_MS] = MILLISECOND,
                                     [SET_IN_HEX_MS] = MILLISECOND,
                                     [SET_IN_DECIMAL_MS] = MICROSECOND};

Time preset_period_of_rate(const Preset *preset, Time period) {
    return preset->cuts_to_us ? MAX(period - period % MICROSECOND, MICROSECOND) : period;
}

static Time period_at(const Preset *preset, Time setting) {
    return preset->setting == SET_IN_HZ ? preset_period_of_rate(preset, HZ(setting))
                                        : setting * SETTING_UNITS[preset->setting];
}

// In the setting's units.
static Time nearest_setting(const Preset *preset, Time period) {
    Time unit = SETTING_UNITS[preset->setting], below = MAX(unit ? period / unit : SECOND / period, 1);
    return llabs(period_at(preset, below + 1) - period) <= llabs(period_at(preset, below) - period) ? below + 1 : below;
}

Time preset_nearest_period(const Preset *preset, Time period) {
    if (preset->setting == SET_NEVER) return preset->sampler.period;
    period = CLAMP(period, preset->shortest_period, preset->longest_period ? preset->longest_period : NEVER);
    return period_at(preset, nearest_setting(preset, period));
}

char *preset_setting_text(const Preset *preset, Time period) {
    Time setting = nearest_setting(preset, period);
    if (preset->setting == SET_IN_DECIMAL_MS) return g_strdup_printf("%.7g", (double)setting / 1000);
    return g_strdup_printf(preset->setting == SET_IN_HEX_MS ? "0x%" G_GINT64_MODIFIER "x" : "%" G_GINT64_FORMAT,
                           setting);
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
    g_autofree char *rate = preset_setting_text(preset, period);
    g_autofree char *seconds =
        g_strdup_printf("%.9g", preset_counts_seconds(preset) ? ceil(to_seconds(duration)) : to_seconds(duration));
    GString *command = g_string_new(preset->command);
    g_string_replace(command, "RATE", rate, 1);
    g_string_replace(command, "SECONDS", seconds, 1);
    return g_string_free(command, false);
}
