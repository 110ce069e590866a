#include "sim/scheduler/scheduler_state.h"

#include <string.h>

enum { EVENTS_BETWEEN_POLLS = 1 << 18 };

Scheduler *scheduler_new(const IndexedTimeline *timeline, const Setup *setup, const Lanes *lanes) {
    const Workload *workload = timeline->workload;
    const Sampler *sampler = &setup->sampler;
    uint32_t threads = workload->threads->len, cpus = setup_cpus(setup, workload),
             timers = setup_timers(setup, workload);
    bool sees_waiting = sampler_sees_waiting(sampler);
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){.timeline = timeline,
                             .lanes = lanes,
                             .queue = event_queue_new(threads + EVENT_TIMER + timers),
                             .counts = {[THREAD_RUNNING] = true,
                                        [THREAD_READY] = sees_waiting,
                                        [THREAD_BLOCKED] = sees_waiting || sampler->clock == CLOCK_EVENT},
                             .ticks = g_new(Time, workload->activities->len),
                             .thread_count = threads,
                             .cpu_count = cpus,
                             .threads = g_new0(Thread, threads),
                             .running = g_new(Thread *, cpus),
                             .on_cpu = g_new(Thread *, cpus),
                             .busy_cpus = g_new(uint64_t, cpus / 64 + 1),
                             .timer_count = timers,
                             .timers = g_new(ScopedTimer, timers),
                             .listed = g_new(Target, threads)};
    for (uint32_t i = 0; i < threads; i++) scheduler->threads[i].walker = thread_walker_new(workload, i);
    return scheduler;
}

void scheduler_free(Scheduler *scheduler) {
    if (!scheduler) return;
    for (uint32_t i = 0; i < scheduler->thread_count; i++) thread_walker_clear(&scheduler->threads[i].walker);
    g_free(scheduler->queue.nodes);
    g_free(scheduler->ticks);
    g_free(scheduler->threads);
    g_free(scheduler->running);
    g_free(scheduler->on_cpu);
    g_free(scheduler->busy_cpus);
    g_free(scheduler->timers);
    g_free(scheduler->listed);
    g_free(scheduler);
}

static void await_interruption(Scheduler *scheduler) {
    Time wait = interference_wait(&scheduler->interference, scheduler->cpu_count);
    scheduler_set(scheduler, EVENT_INTERRUPTION, scheduler->in_window ? scheduler->now + wait : NEVER);
}

// Each CPU meets the machine's preemptions and stalls by itself. A thread gets no work done while it is away, at any
// pace.
static void interrupt(Scheduler *scheduler) {
    const Setup *setup = scheduler->trial->setup;
    Interruption interruption = interference_draw(&scheduler->interference, setup);
    Time length = MIN(interruption.length, setup->duration);
    Thread *thread = scheduler->on_cpu[random_below(&scheduler->interference.random, scheduler->cpu_count)];
    if (thread) thread_settle(scheduler, thread);
    // They come in the time that a thread runs, and not while it is held up.
    if (thread && thread->owed > 0) thread = NULL;
    if (thread && interruption.preempts && !sampler_sees_waiting(&setup->sampler) && !setup->sampler.event)
        timer_set_back(scheduler, thread, length);
    if (thread && (interruption.preempts || length >= SHORTEST_ABSENCE || setup->pace == PACE_WORK))
        thread_delay(scheduler, thread, length);
    await_interruption(scheduler);
}

static void open_or_close_window(Scheduler *scheduler) {
    const Setup *setup = scheduler->trial->setup;
    for (uint32_t i = 0; i < scheduler->thread_count; i++) thread_settle(scheduler, &scheduler->threads[i]);
    scheduler->in_window = !scheduler->in_window;
    scheduler_set(scheduler, EVENT_WINDOW, scheduler->in_window ? setup->duration : NEVER);
    timers_arm(scheduler, scheduler->in_window);
    if (setup->machine) await_interruption(scheduler);
}

static void handle(Scheduler *scheduler, size_t event) {
    if (event >= EVENT_TIMER) timer_expire(scheduler, event - EVENT_TIMER);
    if (event == EVENT_WINDOW) open_or_close_window(scheduler);
    if (event == EVENT_LANDING) sample_land(scheduler);
    if (event == EVENT_TICK) timers_tick(scheduler);
    if (event == EVENT_BATCH) round_continue(scheduler);
    if (event == EVENT_SLICE) end_time_slice(scheduler);
    if (event == EVENT_INTERRUPTION) interrupt(scheduler);
}

static void start(Scheduler *scheduler, Trial *trial) {
    const Setup *setup = trial->setup;
    scheduler->trial = trial;
    scheduler->sampler = &setup->sampler;
    scheduler->random = random_stream(setup->seed, trial->number, STREAM_DELIVERY);
    scheduler->in_window = false;
    scheduler->held = 0;
    memset(scheduler->ticks, 0, scheduler->timeline->workload->activities->len * sizeof *scheduler->ticks);
    // The kernel's own tick ends time slices, so a sampler's tick of that length falls together with them.
    double tick_phase = setup->phase == RANDOM_PHASE ? random_uniform(&scheduler->random) : 0;
    scheduler->tick_origin = -(Time)(tick_phase * (double)setup->sampler.tick);
    scheduler->slice_origin = -(Time)(tick_phase * (double)KERNEL_TICK) - 3 * LONGEST_TIME;
    if (setup->machine) scheduler->interference = interference_of(setup, trial->number);
    event_queue_empty(&scheduler->queue);
    scheduler_set(scheduler, EVENT_WINDOW, 0);
    timers_reset(scheduler);
    threads_start(scheduler);
}

static void finish(Scheduler *scheduler) {
    const IndexedTimeline *timeline = scheduler->timeline;
    Trial *trial = scheduler->trial;
    trial->lost += scheduler->held + scheduler->skidding.length;
    g_queue_clear_full(&scheduler->skidding, g_free);
    timeline_credit_all(timeline, scheduler->ticks, trial->true_ticks);
    trial->tally->time_ns = (double)trial->true_ticks[timeline->labels->function_count] / NANOSECOND;
}

// Past the window, the program runs on only for the samples that are still on their way.
static bool is_over(const Scheduler *scheduler, Time give_up_time) {
    if (scheduler->in_window || scheduler->now < scheduler->trial->setup->duration) return false;
    return scheduler->skidding.length == 0 && (scheduler->held == 0 || scheduler->now > give_up_time);
}

bool scheduler_run(Scheduler *scheduler, Trial *trial) {
    const Workload *workload = scheduler->timeline->workload;
    const Callbacks *callbacks = &trial->callbacks;
    Time duration = trial->setup->duration;
    Time give_up_time = duration + (Time)fmin(workload_longest_wait(workload), (double)LONGEST_TIME);
    bool going = true;
    start(scheduler, trial);
    for (uint64_t events = 1; going && !is_over(scheduler, give_up_time); events++) {
        QueuedEvent event = event_queue_first(&scheduler->queue);
        scheduler->now = event.time;
        if (event.number < scheduler->thread_count)
            thread_move_on(scheduler, &scheduler->threads[event.number]);
        else
            handle(scheduler, event.number - scheduler->thread_count);
        if (events % EVENTS_BETWEEN_POLLS == 0 && callbacks->keep_going)
            going = callbacks->keep_going(callbacks->context, CLAMP((double)event.time / (double)duration, 0, 1));
    }
    finish(scheduler);
    return going;
}
