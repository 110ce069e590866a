// A step's time is work: it passes only while its thread has a CPU, or is blocked. Ready threads wait in one line, and
// at each kernel tick those at its head take over CPUs in turn.
#include "sim/scheduler/scheduler_state.h"

#include "workloads/thread_layout.h"

#include <string.h>

static const WorkloadThread *place_of(const Scheduler *scheduler, const Thread *thread) {
    return workload_thread(scheduler->timeline->workload, thread->index);
}

void threads_start(Scheduler *scheduler) {
    const Trial *trial = scheduler->trial;
    memset(scheduler->on_cpu, 0, scheduler->cpu_count * sizeof(Thread *));
    memset(scheduler->busy_cpus, 0, (scheduler->cpu_count / 64 + 1) * sizeof *scheduler->busy_cpus);
    memset(scheduler->in_state, 0, sizeof scheduler->in_state);
    scheduler->in_state[THREAD_PARKED] = scheduler->last_id = scheduler->thread_count;
    scheduler->first_ready = NULL;
    scheduler->next_preempted = 0;
    scheduler->now = 0;
    for (uint32_t i = 0; i < scheduler->thread_count; i++) {
        Thread *thread = &scheduler->threads[i];
        const WorkloadThread *place = workload_thread(scheduler->timeline->workload, i);
        bool leads = place->parent == NO_THREAD;
        *thread = (Thread){.index = i,
                           .id = place->fresh ? 0 : i + 1,
                           .cpu = leads && !place->fresh ? i % scheduler->cpu_count : 0,
                           .walker = thread->walker};
        thread->pass_begin = thread_walker_rewind(&thread->walker, trial->setup->seed, trial->number,
                                                  trial->setup->phase, scheduler->cpu_count);
        if (!leads) continue;
        thread_walker_begin(&thread->walker, place->loop->pass);
        event_queue_set(&scheduler->queue, i, thread->pass_begin);
    }
}

void thread_settle(Scheduler *scheduler, Thread *thread) {
    Time begin = thread->since, time = scheduler->now - begin;
    thread->since = scheduler->now;
    if (thread->state == THREAD_PARKED || time == 0) return;
    if (thread->state == THREAD_RUNNING) {
        Time paid = MIN(thread->owed, time);
        thread->owed -= paid;
        time -= paid;
    }
    if (thread->state != THREAD_READY) thread->left -= time;
    if (!scheduler->in_window) return;
    Time ticks = !scheduler->counts[thread->state]          ? 0
                 : scheduler->sampler->clock == CLOCK_EVENT ? llround((double)time * thread->event_rate)
                                                            : time;
    scheduler->ticks[thread->activity] += ticks;
    const Callbacks *callbacks = &scheduler->trial->callbacks;
    if (callbacks->span)
        callbacks->span(callbacks->context,
                        &(ThreadSpan){thread->index, thread->state, thread->activity, begin, scheduler->now, ticks});
}

// Tells the queue, the timers and any sample that waits for it. The thread is settled.
static void set_state(Scheduler *scheduler, Thread *thread, ThreadState state) {
    ThreadState before = thread->state;
    scheduler->in_state[before]--;
    scheduler->in_state[state]++;
    thread->state = state;
    Time end = state == THREAD_RUNNING   ? scheduler->now + thread->owed + thread->left
               : state == THREAD_BLOCKED ? scheduler->now + thread->left
                                         : NEVER;
    event_queue_set(&scheduler->queue, thread->index, end);
    if (scheduler->sampler->clock != CLOCK_WALL) timers_note_state(scheduler, thread, before);
    if (thread->holds_sample) sample_release(scheduler, thread);
}

void thread_delay(Scheduler *scheduler, Thread *thread, Time delay) {
    thread_settle(scheduler, thread);
    thread->owed = MIN(thread->owed + delay, LONGEST_TIME);
    if (scheduler->sampler->clock == CLOCK_EVENT) timer_set_back(scheduler, thread, delay);
    if (thread->state == THREAD_RUNNING)
        event_queue_set(&scheduler->queue, thread->index, scheduler->now + thread->owed + thread->left);
}

// Of the busy CPUs or of the idle ones, of which there must be one.
uint32_t lowest_cpu(const Scheduler *scheduler, bool busy) {
    uint64_t flip = busy ? 0 : UINT64_MAX;
    size_t word = 0;
    while ((scheduler->busy_cpus[word] ^ flip) == 0) word++;
    return 64 * word + __builtin_ctzll(scheduler->busy_cpus[word] ^ flip);
}

// A thread goes back to its last CPU if that is free.
static void take_cpu(Scheduler *scheduler, Thread *thread) {
    if (scheduler->on_cpu[thread->cpu]) thread->cpu = lowest_cpu(scheduler, false);
    scheduler->on_cpu[thread->cpu] = scheduler->running[thread->place = scheduler->in_state[THREAD_RUNNING]] = thread;
    scheduler->busy_cpus[thread->cpu / 64] |= (uint64_t)1 << thread->cpu % 64;
    set_state(scheduler, thread, THREAD_RUNNING);
}

static void join_line(Scheduler *scheduler, Thread *thread) {
    if (!scheduler->first_ready)
        scheduler_set(scheduler, EVENT_SLICE,
                      grid_at_or_after(scheduler->slice_origin, KERNEL_TICK, scheduler->now + 1));
    *(scheduler->first_ready ? &scheduler->last_ready->next_ready : &scheduler->first_ready) = thread;
    scheduler->last_ready = thread;
    thread->next_ready = NULL;
}

// Any CPU that it had goes to the thread at the head of the line.
static void stop_running(Scheduler *scheduler, Thread *thread, ThreadState state) {
    bool had_cpu = thread->state == THREAD_RUNNING;
    if (had_cpu) {
        Thread *last = scheduler->running[scheduler->in_state[THREAD_RUNNING] - 1];
        scheduler->running[last->place = thread->place] = last;
        scheduler->on_cpu[thread->cpu] = NULL;
        scheduler->busy_cpus[thread->cpu / 64] &= ~((uint64_t)1 << thread->cpu % 64);
    }
    set_state(scheduler, thread, state);
    if (state == THREAD_READY) join_line(scheduler, thread);
    Thread *next = scheduler->first_ready;
    if (!had_cpu || !next) return;
    scheduler->first_ready = next->next_ready;
    thread_settle(scheduler, next);
    take_cpu(scheduler, next);
}

void end_time_slice(Scheduler *scheduler) {
    for (uint32_t turns = MIN(scheduler->in_state[THREAD_READY], scheduler->cpu_count); turns > 0; turns--) {
        Thread *thread = scheduler->on_cpu[scheduler->next_preempted];
        scheduler->next_preempted = (scheduler->next_preempted + 1) % scheduler->cpu_count;
        thread_settle(scheduler, thread);
        stop_running(scheduler, thread, THREAD_READY);
    }
    scheduler_set(scheduler, EVENT_SLICE, scheduler->first_ready ? scheduler->now + KERNEL_TICK : NEVER);
}

static void begin_step(Scheduler *scheduler, Thread *thread, uint32_t activity, Time length) {
    thread->activity = activity;
    thread->left = length;
    if (scheduler->sampler->clock == CLOCK_EVENT)
        thread->event_rate =
            (double)counter_ticks(scheduler->timeline->counter, thread_activity(scheduler, thread), length) /
            (double)length;
    if (thread_activity(scheduler, thread)->blocked)
        stop_running(scheduler, thread, THREAD_BLOCKED);
    else if (thread->state == THREAD_RUNNING)
        set_state(scheduler, thread, THREAD_RUNNING);
    else if (scheduler->in_state[THREAD_RUNNING] < scheduler->cpu_count)
        take_cpu(scheduler, thread);
    else
        stop_running(scheduler, thread, THREAD_READY);
}

static Time after_handover(Scheduler *scheduler) {
    const Machine *machine = scheduler->trial->setup->machine;
    return scheduler->now + (machine ? distribution_time(&machine->handover, &scheduler->interference.random) : 0);
}

static void fork_threads(Scheduler *scheduler, Thread *parent, const Step *step) {
    stop_running(scheduler, parent, THREAD_PARKED);
    parent->unfinished = step->threads;
    uint32_t first = first_thread_for(place_of(scheduler, parent), step);
    for (uint32_t i = first; i < first + step->threads; i++) {
        thread_walker_begin(&scheduler->threads[i].walker, step);
        event_queue_set(&scheduler->queue, i, after_handover(scheduler));
    }
}

static void leave(Scheduler *scheduler, Thread *thread) {
    stop_running(scheduler, thread, THREAD_PARKED);
    if (!place_of(scheduler, thread)->fresh) return;
    thread->id = 0;
    timers_note_life(scheduler, thread);
}

// Returns whether the thread goes straight on with another pass.
static bool end_run(Scheduler *scheduler, Thread *thread) {
    const WorkloadThread *place = place_of(scheduler, thread);
    if (place->parent != NO_THREAD) {
        leave(scheduler, thread);
        if (--scheduler->threads[place->parent].unfinished == 0)
            event_queue_set(&scheduler->queue, place->parent, after_handover(scheduler));
        return false;
    }
    thread->pass_begin = next_pass_begin(place->loop, thread->pass_begin, scheduler->now);
    thread_walker_begin(&thread->walker, place->loop->pass);
    if (place->fresh) {
        leave(scheduler, thread);
        event_queue_set(&scheduler->queue, thread->index, thread->pass_begin);
    } else if (thread->pass_begin > scheduler->now) {
        begin_step(scheduler, thread, scheduler->timeline->workload->idle, thread->pass_begin - scheduler->now);
    }
    return !place->fresh && thread->pass_begin == scheduler->now;
}

void thread_move_on(Scheduler *scheduler, Thread *thread) {
    thread_settle(scheduler, thread);
    if (!thread->id) {
        thread->id = scheduler->last_id =
            scheduler->last_id < INT32_MAX ? scheduler->last_id + 1 : scheduler->thread_count + 1;
        timers_note_life(scheduler, thread);
    }
    Move move;
    while ((move = thread_walker_next(&thread->walker)).kind == MOVE_END)
        if (!end_run(scheduler, thread)) return;
    if (move.kind == MOVE_FORK)
        fork_threads(scheduler, thread, move.parallel);
    else
        begin_step(scheduler, thread, move.activity, move.length);
}
