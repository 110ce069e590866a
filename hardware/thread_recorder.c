#include "hardware/thread_recorder.h"

#include "sim/schedule.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define MOST_SAMPLES 2e7
// A signal takes tens of microseconds, and a CPU's ring is emptied only now and then.
#define SHORTEST_PERIOD (100 * MICROSECOND)
// Linux's name for the calling thread's user and system time (CPUCLOCK_PROF, in include/linux/posix-timers.h).
#define CLOCK_THREAD_PROF ((clockid_t)-4)

typedef struct {
    Schedule schedule;
    uint32_t id;
    int descriptor; // of a perf event, or -1
    timer_t posix;
    bool has_posix, repeats;
} ThreadTimer;

typedef struct {
    const Player *player;
    const Setup *setup;
    Sampler sampler; // of each timer
    EventSpec event;
    uint64_t trial;
    ThreadRecording *recording;
    ThreadTimer *timers; // the process's, and then each thread's
    GPtrArray *cpu_events;
    // Written atomically.
    size_t taken;
    uint32_t last_id;
    int failure; // errno
} Recorder;

// A signal handler has no argument of its own.
static Recorder *current_recorder;
static _Thread_local ThreadTimer *own_timer;

Time kernel_tick(void) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec * NANOSECOND;
}

bool check_threads_recordable(const IndexedTimeline *timeline, const Setup *setup, EventSpec event, GError **error) {
    const Sampler *sampler = &setup->sampler;
    bool per_cpu = sampler->scope == SCOPE_CPU, is_perf = !sampler->tick;
    if (per_cpu ? sampler->clock != CLOCK_WALL || sampler->tick : sampler->clock != CLOCK_CPU)
        return fail_input(error,
                          "real threads are sampled by --clock cpu, or by --timer cpu --clock wall with no tick");
    if (sampler->scope == SCOPE_PROCESS && !sampler->tick)
        return fail_input(error, "--timer process: the kernel notices that timer only at its tick; add --tick %s",
                          time_option_text(kernel_tick()).text);
    if (sampler->tick && sampler->tick != kernel_tick())
        return fail_input(error, "--tick: this kernel's is %s", time_option_text(kernel_tick()).text);
    if (sampler->type != &FIXED_SAMPLER && (per_cpu || !is_perf))
        return fail_input(error, "--sampler: this timer can only repeat one period; use fixed");
    if (sampler_cadence(sampler).timers)
        return fail_input(error, "--sampler %s: for real threads, use simprof record on simprof play",
                          sampler->type->name);
    if (!event.type->is_clock) return fail_input(error, "--perf-event: threads are sampled by a clock; use cpu-clock");
    if (sampler->period < SHORTEST_PERIOD)
        return fail_input(error, "--period: give %s or more for real threads", time_text(SHORTEST_PERIOD).text);
    return setup_mean_slots(setup, timeline) <= MOST_SAMPLES ||
           fail_input(error, "--duration: a run this long would log too much; shorten it, and raise --trials");
}

static void check(Recorder *recorder, bool done) {
    if (!done) __atomic_store_n(&recorder->failure, errno ? errno : EIO, __ATOMIC_RELAXED);
}

static uint64_t address_in(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    return context == NULL;
#endif
}

static void keep_sample(Recorder *recorder, ThreadSample sample) {
    if (sample.time < 0 || sample.time >= recorder->setup->duration) return;
    size_t index = __atomic_fetch_add(&recorder->taken, 1, __ATOMIC_RELAXED);
    GArray *samples = recorder->recording->samples;
    if (index < samples->len) g_array_index(samples, ThreadSample, index) = sample;
}

// It aims at a deadline on the event's own count, so that the time which this takes cannot add up.
static void rearm(Recorder *recorder, ThreadTimer *timer) {
    uint64_t count = 0;
    schedule_next(&timer->schedule);
    timer->repeats = recorder->sampler.type == &FIXED_SAMPLER;
    check(recorder, timer->repeats || read(timer->descriptor, &count, sizeof count) == sizeof count);
    Time wait = timer->repeats ? recorder->sampler.period : timer->schedule.due - (Time)count * NANOSECOND;
    uint64_t nanoseconds = MAX(wait, SHORTEST_PERIOD / 2) / NANOSECOND;
    check(recorder, ioctl(timer->descriptor, PERF_EVENT_IOC_PERIOD, &nanoseconds) == 0);
}

static void take_signal(G_GNUC_UNUSED int signal, G_GNUC_UNUSED siginfo_t *about, void *context) {
    Recorder *recorder = current_recorder;
    ThreadTimer *timer = own_timer;
    int saved = errno;
    if (timer) {
        keep_sample(recorder,
                    (ThreadSample){stopwatch_now(&recorder->player->watch), address_in(context), timer->id, 0});
        if (timer->descriptor >= 0 && !timer->repeats) rearm(recorder, timer);
    }
    errno = saved;
}

static struct timespec timespec_of(Time time) {
    time = MAX(time, MICROSECOND);
    return (struct timespec){time / SECOND, time % SECOND / NANOSECOND};
}

static void start_posix_timer(Recorder *recorder, ThreadTimer *timer, clockid_t clock, struct sigevent how) {
    struct itimerspec times = {timespec_of(recorder->sampler.period), timespec_of(timer->schedule.due)};
    timer->has_posix = timer_create(clock, &how, &timer->posix) == 0;
    check(recorder, timer->has_posix && timer_settime(timer->posix, 0, &times, NULL) == 0);
}

static void start_perf_timer(Recorder *recorder, ThreadTimer *timer) {
    timer->repeats = recorder->sampler.type == &FIXED_SAMPLER && timer->schedule.due == recorder->sampler.period;
    int descriptor = perf_event_open_bare(recorder->event, MAX(timer->schedule.due, SHORTEST_PERIOD / 2) / NANOSECOND);
    timer->descriptor = descriptor;
    check(recorder, descriptor >= 0 && fcntl(descriptor, F_SETSIG, SIGPROF) == 0 &&
                        fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0 &&
                        fcntl(descriptor, F_SETFL, O_ASYNC) == 0 && ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0) == 0);
}

static void draw_schedule(const Recorder *recorder, ThreadTimer *timer) {
    uint64_t seed = random_stream(recorder->setup->seed, recorder->trial, STREAM_TIMER).state;
    schedule_start(&timer->schedule, &recorder->sampler, lanes_chosen(), seed, timer->id);
}

static void begin_thread(void *context, uint32_t thread) {
    Recorder *recorder = context;
    ThreadTimer *timer = &recorder->timers[thread + 1];
    *timer = (ThreadTimer){.id = __atomic_add_fetch(&recorder->last_id, 1, __ATOMIC_RELAXED), .descriptor = -1};
    own_timer = timer;
    if (recorder->sampler.scope != SCOPE_THREAD) return;
    draw_schedule(recorder, timer);
    struct sigevent how = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
    if (recorder->sampler.tick)
        start_posix_timer(recorder, timer,
                          sampler_counts_ticks(&recorder->sampler) ? CLOCK_THREAD_PROF : CLOCK_THREAD_CPUTIME_ID, how);
    else
        start_perf_timer(recorder, timer);
}

static void stop_timer(ThreadTimer *timer) {
    if (timer->has_posix) timer_delete(timer->posix);
    if (timer->descriptor >= 0) close(timer->descriptor);
}

static void end_thread(void *context, uint32_t thread) {
    own_timer = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stop_timer(&((Recorder *)context)->timers[thread + 1]);
}

static struct timeval timeval_of(Time time) {
    struct timespec exact = timespec_of(time);
    return (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
}

static void begin_run(void *context) {
    Recorder *recorder = context;
    ThreadTimer *timer = recorder->timers;
    if (recorder->sampler.scope != SCOPE_PROCESS) return;
    draw_schedule(recorder, timer);
    struct itimerval times = {timeval_of(recorder->sampler.period), timeval_of(timer->schedule.due)};
    if (sampler_counts_ticks(&recorder->sampler))
        check(recorder, setitimer(ITIMER_PROF, &times, NULL) == 0);
    else
        start_posix_timer(recorder, timer, CLOCK_PROCESS_CPUTIME_ID,
                          (struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF});
}

// Of all that ran on the CPUs, only the workload's own addresses are kept.
static void drain_cpus(void *context) {
    Recorder *recorder = context;
    const Player *player = recorder->player;
    for (uint32_t cpu = 0; cpu < recorder->cpu_events->len; cpu++)
        for (Record record; perf_event_next(recorder->cpu_events->pdata[cpu], &record);) {
            Time time = stopwatch_from_monotonic(&player->watch, record.nanoseconds);
            if (record.kind == RECORD_SAMPLE && code_piece_at(player->code, record.value) < player->code->count)
                keep_sample(recorder, (ThreadSample){time, record.value, cpu + 1, cpu});
            if (record.kind == RECORD_LOST) recorder->recording->lost += record.value;
            recorder->recording->throttles += record.kind == RECORD_THROTTLED;
        }
}

// Each is enabled at a random point of a period, as the model has it.
static bool open_cpus(Recorder *recorder, GError **error) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    Random random = random_stream(recorder->setup->seed, recorder->trial, STREAM_TIMER);
    Time period = recorder->sampler.period;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed)) continue;
        EventSpec spec = recorder->event;
        spec.whole_cpu = true;
        spec.cpu = cpu;
        PerfEvent *event = perf_event_new(spec, period / NANOSECOND, error);
        if (!event) return false;
        g_ptr_array_add(recorder->cpu_events, event);
        check(recorder, perf_event_enable(event, 0, true));
        g_usleep(random_below(&random, MIN(period, SECOND / 10)) / MICROSECOND);
        drain_cpus(recorder);
    }
    return true;
}

static int by_time(const void *a, const void *b) {
    return (((const ThreadSample *)a)->time > ((const ThreadSample *)b)->time) -
           (((const ThreadSample *)a)->time < ((const ThreadSample *)b)->time);
}

static bool play_under_signals(Recorder *recorder, Player *player, Progress progress, GError **error) {
    struct sigaction before, ours = {.sa_sigaction = take_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    ThreadHooks hooks = {begin_thread, end_thread, begin_run, drain_cpus, recorder};
    current_recorder = recorder;
    sigaction(SIGPROF, &ours, &before);
    bool played = player_play_threads(player, recorder->setup, recorder->trial, hooks, progress,
                                      &recorder->recording->conditions, error);
    if (recorder->sampler.scope == SCOPE_PROCESS) setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    stop_timer(recorder->timers);
    // Ignoring a signal discards one that is pending.
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGPROF, &before, NULL);
    current_recorder = NULL;
    return played;
}

bool record_threads(Player *player, const Setup *setup, EventSpec event, uint64_t trial, ThreadRecording *recording,
                    Progress progress, GError **error) {
    const Workload *workload = player->timeline->workload;
    g_autofree ThreadTimer *timers = g_new0(ThreadTimer, workload->threads->len + 1);
    g_autoptr(GPtrArray) cpu_events = g_ptr_array_new_with_free_func((GDestroyNotify)perf_event_free);
    Recorder recorder = {player,
                         setup,
                         sampler_of_each_timer(&setup->sampler),
                         event,
                         trial,
                         recording,
                         timers,
                         .cpu_events = cpu_events};
    timers->descriptor = -1;
    recording->lost = recording->throttles = 0;
    double most = (double)setup->duration / (double)setup->sampler.period * playable_cpus(setup, workload);
    g_array_set_size(recording->samples, (guint)fmin(1.5 * most, 2 * MOST_SAMPLES) + 1024);
    // The kernel takes milliseconds to switch perf on for its first event, so one stays open. It also explains a
    // refusal.
    g_autoptr(PerfEvent) first = setup->sampler.tick ? NULL : perf_event_new(event, SECOND / NANOSECOND, error);
    if ((!first && !setup->sampler.tick) || (setup->sampler.scope == SCOPE_CPU && !open_cpus(&recorder, error)) ||
        !play_under_signals(&recorder, player, progress, error))
        return false;
    drain_cpus(&recorder);
    recording->lost += recorder.taken - MIN(recorder.taken, recording->samples->len);
    g_array_set_size(recording->samples, MIN(recorder.taken, recording->samples->len));
    g_array_sort(recording->samples, by_time);
    return !recorder.failure || fail_run(error, "the kernel refused to set a timer: %s", g_strerror(recorder.failure));
}
