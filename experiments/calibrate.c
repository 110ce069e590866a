#include "experiments/calibrate.h"

#include "hardware/survey.h"

#include <sys/utsname.h>

#define LONGEST_RUN SECOND
#define SLEEPING_SHARE 0.2 // of the time

// Between sleeps. It is not a multiple of the period, so that samples fall all over it.
#define BUSY_SPELL (1300 * MICROSECOND)

enum { SLEEPING_RUNS = 5 };

// A program of one busy step, and perhaps a sleep, ready to record.
typedef struct {
    Workload *workload;
    IndexedTimeline *timeline;
    Player *player;
    Recording *recording;
    Survey *survey;
} Probe;

static void probe_clear(Probe *probe) {
    survey_free(probe->survey);
    recording_free(probe->recording);
    player_free(probe->player);
    indexed_timeline_free(probe->timeline);
    workload_free(probe->workload);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Probe, probe_clear)

static bool probe_start(Probe *probe, Time busy, Time asleep, GError **error) {
    Workload *workload = workload_new("calibration");
    *probe = (Probe){.workload = workload, .recording = recording_new(), .survey = survey_new()};
    step_make_leaf(workload, workload_add_step(workload, NULL, "busy"), constant_time(busy), (Activity){0});
    if (asleep)
        step_make_leaf(workload, workload_add_step(workload, NULL, "asleep"), constant_time(asleep),
                       (Activity){.blocked = true});
    return workload_finish(workload, error) &&
           (probe->timeline = indexed_timeline_new(workload, (Metric){.clock = CLOCK_CPU}, false, error)) &&
           (probe->player = player_new(probe->timeline, PIECE_PER_LABEL, error));
}

static bool probe_run(Probe *probe, const Setup *setup, EventSpec event, size_t runs, Progress progress,
                      GError **error) {
    for (size_t run = 0; run < runs; run++) {
        if (!record_run(probe->player, setup, event, run, probe->recording,
                        progress_part(progress, (double)run, (double)runs), error))
            return false;
        survey_add(probe->survey, probe->recording);
    }
    return true;
}

// Random due times keep in step with none of the machine's own interrupts.
static bool measure_sampling(EventSpec event, Time duration, Progress progress, Machine *machine, GError **error) {
    size_t runs = (size_t)((duration + LONGEST_RUN - 1) / LONGEST_RUN);
    Setup setup = {.sampler = {.type = &JITTER_SAMPLER, .period = MILLISECOND, .jitter = 0.5, .clock = CLOCK_CPU},
                   .duration = duration / (Time)runs,
                   .pace = PACE_CLOCK};
    g_auto(Probe) probe = {0};
    if (!probe_start(&probe, SECOND, 0, error) || !probe_run(&probe, &setup, event, runs, progress, error))
        return false;
    survey_fit_sampling(probe.survey, machine);
    survey_fit_disturbances(probe.survey, machine);
    return true;
}

static bool measure_sleeps(EventSpec event, Time duration, Progress progress, Machine *machine, GError **error) {
    Setup setup = {.sampler = {&FIXED_SAMPLER, .period = MILLISECOND, .clock = CLOCK_CPU},
                   .duration = duration / SLEEPING_RUNS};
    g_auto(Probe) probe = {0};
    if (!probe_start(&probe, BUSY_SPELL, MILLISECOND, error) ||
        !probe_run(&probe, &setup, event, SLEEPING_RUNS, progress, error))
        return false;
    Machine sleeping = {0};
    survey_fit_disturbances(probe.survey, &sleeping);
    machine->sleep_cost = sleeping.sleep_cost;
    return true;
}

// Asks for far too much. This is always a clock event: flooding a hardware counter would make the kernel lower
// perf_event_max_sample_rate for everyone.
static bool measure_shortest_period(Machine *machine, GError **error) {
    Setup setup = {.sampler = {&FIXED_SAMPLER, .period = MICROSECOND, .clock = CLOCK_CPU},
                   .duration = 5 * MILLISECOND,
                   .pace = PACE_WORK};
    g_auto(Probe) probe = {0};
    if (!probe_start(&probe, SECOND, 0, error) ||
        !probe_run(&probe, &setup, (EventSpec){.type = EVENT_TYPES}, 1, (Progress){0}, error))
        return false;
    Time samples = probe.recording->samples->len;
    if (samples == 0)
        return fail_run(error,
                        "perf_event_open works here but delivers no samples; run outside any sandbox or emulator");
    machine->shortest_period = player_counted_time(probe.player) / samples / (10 * NANOSECOND) * (10 * NANOSECOND);
    return true;
}

static void describe_machine(EventSpec event, Machine *machine) {
    g_autofree char *facts = NULL;
    g_file_get_contents("/proc/cpuinfo", &facts, NULL, NULL);
    g_auto(GStrv) around = g_regex_split_simple("^model name\\s*: (.*)$", facts ? facts : "", G_REGEX_MULTILINE, 0);
    struct utsname system;
    uname(&system);
    g_snprintf(machine->about, sizeof machine->about, "%s, %s %s, %s",
               g_strv_length(around) > 1 ? around[1] : system.machine, system.sysname, system.release,
               event.type->name);
}

bool calibrate(EventSpec event, Time duration, Progress progress, Machine *machine, GError **error) {
    Time sleeping = (Time)(SLEEPING_SHARE * (double)duration);
    Progress last = progress_part(progress, 1 / SLEEPING_SHARE - 1, 1 / SLEEPING_SHARE);
    *machine = (Machine){0};
    describe_machine(event, machine);
    return measure_sampling(event, duration - sleeping, (Progress){progress.report, progress.from, last.from}, machine,
                            error) &&
           measure_sleeps(event, sleeping, last, machine, error) && measure_shortest_period(machine, error);
}
