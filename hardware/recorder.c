// perf has no jitter, so a random sampler re-arms its event after each sample. It aims at a deadline, not a gap, so
// that the time which re-arming takes cannot add up. The spin loop watches the ring buffer, which spares a signal.
#include "hardware/recorder.h"

#include "sim/schedule.h"

#include <errno.h>
#include <string.h>

// Time to get ready before a run.
#define LEAD (300 * MICROSECOND)
// A period repeats until the next re-arming, so a shorter one would leave the thread no time for that.
#define SHORTEST_ARMING (15 * MICROSECOND)
// A sample this late fell in the kernel, and is not coming.
#define PATIENCE (50 * MICROSECOND)
#define MOST_LOGGED 2e7

typedef struct {
    Companion companion; // first
    bool rearmed, is_clock;
    Schedule schedule; // at the due time that the event is armed for, in time on the CPU
    const Stopwatch *watch;
    PerfEvent *event;
    Recording *recording;
    Time left_cpu, off_cpu; // when it last did, and for how long since time 0
    Time expected;          // when it will fire, in time on the CPU
    Time earliest;          // a sample stamped before this belongs to an earlier period
    bool answered;          // the sample has come; any more are repeats
    double rate;            // counts in a picosecond
    int failure;            // errno
} Recorder;

Recording *recording_new(void) {
    Recording *recording = g_new(Recording, 1);
    *recording = (Recording){.samples = g_array_new(false, false, sizeof(Sample)),
                             .steps = g_array_new(false, false, sizeof(Played)),
                             .pauses = g_array_new(false, false, sizeof(Pause)),
                             .off_cpu = g_array_new(false, false, sizeof(Span))};
    return recording;
}

void recording_free(Recording *recording) {
    if (!recording) return;
    g_array_unref(recording->samples);
    g_array_unref(recording->steps);
    g_array_unref(recording->pauses);
    g_array_unref(recording->off_cpu);
    g_free(recording);
}

// Touches the memory now: a page fault during the run would swallow samples.
static void make_room(GArray *array, size_t count) {
    g_array_set_size(array, count);
    memset(array->data, 0, count * g_array_get_element_size(array));
    g_array_set_size(array, 0);
}

// About how many steps a run plays.
static double count_steps(const Workload *workload, Time duration) {
    double in_a_pass = workload_has_timeline(workload) ? workload->timeline.ends->len / (double)workload->cycle_passes
                                                       : workload->pass_visits + 1;
    return fmin(in_a_pass * ceil((double)duration / workload->mean_pass), (double)duration / MICROSECOND);
}

bool check_recordable(const IndexedTimeline *timeline, const Setup *setup, GError **error) {
    double entries = count_steps(timeline->workload, setup->duration) + 3 * setup_mean_slots(setup, timeline) +
                     (double)setup->duration / MILLISECOND;
    return entries <= MOST_LOGGED ||
           fail_input(error, "--duration: a run this long would log too much; keep it under %s, and raise --trials",
                      time_text((Time)((double)setup->duration * MOST_LOGGED / entries)).text);
}

// With room to spare, since the counts are only means.
static void clear_recording(Recording *recording, const IndexedTimeline *timeline, const Setup *setup) {
    size_t steps = (size_t)(1.2 * count_steps(timeline->workload, setup->duration)) + 1024;
    size_t samples = (size_t)(1.2 * setup_mean_slots(setup, timeline)) + 1024;
    size_t interrupts = (size_t)(2 * setup->duration / MILLISECOND);
    size_t switches = (timeline->hides_idle ? MIN(steps, (size_t)(setup->duration / SHORTEST_SLEEP)) : 0) + 1024;
    make_room(recording->samples, samples);
    make_room(recording->steps, steps);
    make_room(recording->pauses, samples + switches + interrupts);
    make_room(recording->off_cpu, switches);
    recording->lost = recording->throttles = 0;
}

static void take_sample(Recorder *recorder, Time time, const Record *record) {
    if (time < recorder->earliest || (recorder->rearmed && recorder->answered)) return;
    recorder->answered = true;
    Sample sample = {time, record->value, recorder->rearmed ? recorder->expected + recorder->off_cpu : NEVER,
                     recorder->rearmed ? recorder->schedule.timer : record->timer};
    if (time >= 0) g_array_append_val(recorder->recording->samples, sample);
}

static void drain(Recorder *recorder) {
    Recording *recording = recorder->recording;
    for (Record record; perf_event_next(recorder->event, &record);) {
        Time time = stopwatch_from_monotonic(recorder->watch, record.nanoseconds);
        if (record.kind == RECORD_SAMPLE) take_sample(recorder, time, &record);
        if (record.kind == RECORD_LOST) recording->lost += record.value;
        if (record.kind == RECORD_THROTTLED) recording->throttles++;
        if (record.kind == RECORD_LEFT_CPU) recorder->left_cpu = MAX(time, 0);
        if (record.kind == RECORD_BACK_ON_CPU && time > recorder->left_cpu) {
            g_array_append_vals(recording->off_cpu, &(Span){recorder->left_cpu, time}, 1);
            recorder->off_cpu += time - recorder->left_cpu;
        }
    }
}

// The ring must be empty after the clock is read, or the reading might include a preemption not yet counted.
static Time time_on_cpu(Recorder *recorder) {
    for (;;) {
        drain(recorder);
        uint64_t tail = perf_event_tail(recorder->event);
        Time now = stopwatch_now(recorder->watch) - recorder->off_cpu;
        drain(recorder);
        if (perf_event_tail(recorder->event) == tail) return now;
    }
}

static void check(Recorder *recorder, bool done) {
    if (!done && !recorder->failure) recorder->failure = errno ? errno : EIO;
}

static void arm(Recorder *recorder, Time now) {
    while (recorder->schedule.due < now - LONGEST_BACKLOG) schedule_next(&recorder->schedule);
    Time wait = MAX(recorder->schedule.due - now, SHORTEST_ARMING);
    check(recorder, perf_event_rearm(recorder->event, (uint64_t)((double)wait * recorder->rate) + 1));
    recorder->expected = now + wait;
    recorder->earliest = now + recorder->off_cpu + wait / 2;
    recorder->answered = false;
}

// Cycles come at a rate that changes, and stop in the kernel, so each sample corrects the rate that aims the next.
static void learn_rate(Recorder *recorder, Time now) {
    uint64_t count = 0;
    check(recorder, perf_event_count(recorder->event, &count));
    if (count > 0) recorder->rate = (double)count / (double)(now + LEAD);
}

static uint64_t attend(Companion *companion) {
    Recorder *recorder = (Recorder *)companion;
    Time now = time_on_cpu(recorder);
    if (recorder->rearmed && (recorder->answered || (recorder->is_clock && now > recorder->expected + PATIENCE))) {
        if (!recorder->is_clock) learn_rate(recorder, now);
        schedule_next(&recorder->schedule);
        arm(recorder, now);
    }
    if (recorder->rearmed && recorder->is_clock)
        companion->next_look = recorder->expected + recorder->off_cpu + PATIENCE;
    return perf_event_tail(recorder->event);
}

static void wait_until(Recorder *recorder, Time time) {
    while (stopwatch_now(recorder->watch) < time) drain(recorder);
}

// A timer's first sample comes a whole period after enabling, so it is enabled as long before the workload's start as
// its first due time needs.
static void start_repeating(Recorder *recorder, Stopwatch *watch) {
    const Schedule *schedule = &recorder->schedule;
    size_t timers = recorder->event->timers;
    Time leads[MOST_STAGGERED_TIMERS] = {0};
    for (size_t i = 0; i < timers; i++) {
        Time period = recorder->recording->periods[i];
        leads[i] = period - MIN(timers > 1 ? schedule->timers[i].due : schedule->due, period);
        leads[i] += (LEAD - leads[i] + period - 1) / period * period;
    }
    recorder->earliest = schedule->due - schedule->cadence.gap / 2;
    for (size_t enabled = 0; enabled < timers; enabled++) {
        size_t next = 0;
        for (size_t i = 1; i < timers; i++) next = leads[i] > leads[next] ? i : next;
        if (enabled == 0) stopwatch_reset(watch, leads[next] + LEAD);
        wait_until(recorder, -leads[next]);
        check(recorder, perf_event_enable(recorder->event, next, true));
        leads[next] = 0;
    }
}

static void start_rearming(Recorder *recorder, Stopwatch *watch) {
    stopwatch_reset(watch, LEAD);
    check(recorder, perf_event_enable(recorder->event, 0, true));
    wait_until(recorder, -LEAD / 4);
    if (!recorder->is_clock) learn_rate(recorder, stopwatch_now(watch));
    arm(recorder, time_on_cpu(recorder));
}

static void finish_recording(Recorder *recorder, Schedule *from_start, Time length) {
    Recording *recording = recorder->recording;
    GArray *samples = recording->samples;
    recording->on_cpu = length - recorder->off_cpu;
    for (size_t i = 0; i < recorder->event->timers; i++) check(recorder, perf_event_enable(recorder->event, i, false));
    drain(recorder);
    recording->lost = MAX(recording->lost, recorder->event->was_full);
    while (samples->len > 0 && g_array_index(samples, Sample, samples->len - 1).time >= length)
        g_array_set_size(samples, samples->len - 1);
    // A run overshoots its end a little, and a sample due just then is outside it.
    for (recording->slots = 0; from_start->due < recording->on_cpu - MICROSECOND; schedule_next(from_start))
        recording->slots++;
}

bool event_is_rearmed(const Sampler *sampler, EventSpec event) {
    return (sampler->type->timer != TIMER_REPEATS && sampler->type->timer != TIMER_SEVERAL) || !event.type->is_clock;
}

static PerfEvent *open_timers(const Schedule *schedule, EventSpec spec, bool rearmed, Recording *recording,
                              GError **error) {
    size_t timers = MAX(schedule->cadence.timers, 1);
    for (size_t i = 0; i < timers; i++)
        recording->periods[i] = (schedule_period(schedule, i) + NANOSECOND / 2) / NANOSECOND * NANOSECOND;
    recording->repeating_period = rearmed || timers > 1 ? 0 : recording->periods[0];
    // Until it is first armed, a re-armed event has a period too long to end.
    g_autoptr(PerfEvent) event = perf_event_new(spec, (rearmed ? SECOND : recording->periods[0]) / NANOSECOND, error);
    for (size_t i = 1; event && !rearmed && i < timers; i++)
        if (!perf_event_add_timer(event, spec, recording->periods[i] / NANOSECOND, error)) return NULL;
    return g_steal_pointer(&event);
}

bool record_run(Player *player, const Setup *setup, EventSpec spec, uint64_t trial, Recording *recording,
                Progress progress, GError **error) {
    bool rearmed = event_is_rearmed(&setup->sampler, spec);
    Schedule schedule;
    schedule_start(&schedule, &setup->sampler, lanes_chosen(), setup->seed, trial);
    g_autoptr(PerfEvent) event = open_timers(&schedule, spec, rearmed, recording, error);
    if (!event) return false;
    clear_recording(recording, player->timeline, setup);
    Recorder recorder = {.companion = {recording->steps, recording->pauses, perf_event_head(event), NEVER, attend},
                         .rearmed = rearmed,
                         .is_clock = spec.type->is_clock,
                         .schedule = schedule,
                         .watch = &player->watch,
                         .event = event,
                         .recording = recording,
                         .rate = 1.0 / NANOSECOND};
    player_prepare(player, setup, trial);
    (rearmed ? start_rearming : start_repeating)(&recorder, &player->watch);
    if (!player_play(player, setup, &recorder.companion, progress, error)) return false;
    finish_recording(&recorder, &schedule, player->length);
    if (!recorder.failure) return true;
    if (recorder.failure == EBUSY)
        return fail_run(error, "no hardware counter was free; stop other profilers, or use --perf-event cpu-clock");
    return fail_run(error, "the kernel refused to set perf's timer: %s", g_strerror(recorder.failure));
}
