// A timer belongs to a thread, a CPU or the process, and counts wall time or what that owner's threads do.
//
// Linux looks at a CPU-time timer only from the tick of a CPU that is running one of its threads
// (kernel/time/posix-cpu-timers.c). So an expiry after a thread's last tick is never seen, and a timer gives one signal
// a tick however many periods have passed: SIGPROF does not queue.
#include "sim/scheduler/scheduler_state.h"

// Ticks come at nearly the same instant on all CPUs, and one CPU can habitually get to a shared timer first. It wins
// this many times as often as any other: two equal threads read 80 to 20 in golang/go 14434.
enum { FIRST_CPU_ODDS = 4 };

static bool is_polled(const Sampler *sampler) {
    return sampler->tick && sampler->clock == CLOCK_CPU;
}

static uint32_t timer_of(const Scheduler *scheduler, const Thread *thread) {
    TimerScope scope = scheduler->sampler->scope;
    return scope == SCOPE_THREAD ? thread->index : scope == SCOPE_CPU ? thread->cpu : 0;
}

static ScopedTimer *settled(Scheduler *scheduler, uint32_t index) {
    ScopedTimer *timer = &scheduler->timers[index];
    Time time = scheduler->now - timer->since;
    if (timer->armed) timer->count += timer->rate == 1 ? time : (Time)((double)time * timer->rate + 0.5);
    timer->since = scheduler->now;
    return timer;
}

// The timer is settled.
static void await_expiry(Scheduler *scheduler, uint32_t index) {
    const Sampler *sampler = scheduler->sampler;
    const ScopedTimer *timer = &scheduler->timers[index];
    if (is_polled(sampler)) return;
    Time time = NEVER;
    if (timer->armed && timer->rate > 0) {
        Time left = MAX(timer->schedule.due - timer->count, 0);
        time = scheduler->now +
               (timer->rate == 1 ? left : (Time)fmin(ceil((double)left / timer->rate), 2.0 * LONGEST_TIME));
        if (sampler->tick) time = grid_at_or_after(scheduler->tick_origin, sampler->tick, time);
    }
    scheduler_set(scheduler, EVENT_TIMER + index, time);
}

static void arm(Scheduler *scheduler, uint32_t index, bool armed) {
    ScopedTimer *timer = settled(scheduler, index);
    timer->armed = armed;
    timer->count = 0;
    if (armed)
        schedule_start(&timer->schedule, &scheduler->timer_sampler, scheduler->lanes,
                       random_bits(&scheduler->timer_seeds), 0);
    if (armed && timer->schedule.cadence.timers) schedule_take_periods(&timer->schedule, &scheduler->staggered);
    await_expiry(scheduler, index);
}

void timers_reset(Scheduler *scheduler) {
    const Trial *trial = scheduler->trial;
    scheduler->timer_sampler = sampler_of_each_timer(scheduler->sampler);
    scheduler->timer_seeds = random_stream(trial->setup->seed, trial->number, STREAM_TIMER);
    schedule_start(&scheduler->staggered, scheduler->sampler, scheduler->lanes, trial->setup->seed, trial->number);
    scheduler->favoured_cpu = trial->setup->unpinned ? random_below(&scheduler->timer_seeds, scheduler->cpu_count) : 0;
    scheduler->next_visited = scheduler->listed_count = scheduler->listed_done = 0;
    for (ScopedTimer *timer = scheduler->timers; timer < scheduler->timers + scheduler->timer_count; timer++) {
        timer->armed = false;
        timer->since = 0;
        timer->rate = scheduler->sampler->clock == CLOCK_WALL;
    }
}

void timers_arm(Scheduler *scheduler, bool armed) {
    const Sampler *sampler = scheduler->sampler;
    for (uint32_t i = 0; i < scheduler->timer_count; i++)
        arm(scheduler, i, armed && (sampler->scope != SCOPE_THREAD || scheduler->threads[i].id));
    bool ticks = armed && is_polled(sampler);
    scheduler_set(scheduler, EVENT_TICK, ticks ? grid_at_or_after(scheduler->tick_origin, sampler->tick, 0) : NEVER);
    scheduler_set(scheduler, EVENT_BATCH, NEVER);
}

// Where a CPU goes straight from a thread to one that inherited its perf events, the kernel swaps their contexts and
// leaves the timers running (perf_event_context_sched_out). Neither thread is running here.
static void swap_with_creator(Scheduler *scheduler, const Thread *thread) {
    uint32_t creator = workload_thread(scheduler->timeline->workload, thread->index)->parent;
    if (creator == NO_THREAD || random_uniform(&scheduler->random) >= scheduler->sampler->swaps) return;
    ScopedTimer own = *settled(scheduler, thread->index);
    scheduler->timers[thread->index] = *settled(scheduler, creator);
    scheduler->timers[creator] = own;
    await_expiry(scheduler, thread->index);
    await_expiry(scheduler, creator);
}

void timers_note_life(Scheduler *scheduler, const Thread *thread) {
    if (!scheduler->in_window) return;
    scheduler->trial->thread_counts.ended += !thread->id;
    if (scheduler->sampler->scope != SCOPE_THREAD) return;
    arm(scheduler, thread->index, thread->id);
    // A thread runs a little before its first step, so a life of whole periods gets the last of its samples.
    scheduler->timers[thread->index].count += thread->id && scheduler->sampler->inherited ? NANOSECOND : 0;
    if (thread->id && scheduler->sampler->swaps > 0) swap_with_creator(scheduler, thread);
}

void timers_note_state(Scheduler *scheduler, const Thread *thread, ThreadState before) {
    const Sampler *sampler = scheduler->sampler;
    int change = (thread->state == THREAD_RUNNING) - (before == THREAD_RUNNING);
    if (sampler->clock == CLOCK_CPU && (change == 0 || sampler_counts_ticks(sampler))) return;
    uint32_t index = timer_of(scheduler, thread);
    ScopedTimer *timer = settled(scheduler, index);
    if (sampler->clock == CLOCK_CPU)
        timer->rate += change;
    else
        timer->rate = scheduler->counts[thread->state] ? thread->event_rate : 0;
    await_expiry(scheduler, index);
}

void timer_set_back(Scheduler *scheduler, const Thread *thread, Time time) {
    uint32_t index = timer_of(scheduler, thread);
    double ticks = (double)time * (scheduler->sampler->clock == CLOCK_EVENT ? thread->event_rate : 1);
    ScopedTimer *timer = settled(scheduler, index);
    timer->count = MAX(timer->count - (Time)fmin(ticks, (double)LONGEST_TIME), -LONGEST_TIME);
    await_expiry(scheduler, index);
}

// Moves a settled timer past its sample, and under a tick past those that merge with it.
static Expiry take_expiry(Scheduler *scheduler, ScopedTimer *timer) {
    const Machine *machine = scheduler->trial->setup->machine;
    const Sampler *sampler = scheduler->sampler;
    Schedule *schedule = &timer->schedule;
    Expiry expiry = {schedule->cost, schedule_period(schedule, schedule->timer), schedule->timer};
    Time late = timer->count - schedule->due;
    schedule_next(schedule);
    if (sampler_sleeps_to_tick(sampler)) schedule_postpone(schedule, late);
    if (machine && sampler->type->timer == TIMER_REARMED)
        expiry.cost += distribution_draw(&machine->rearm, &scheduler->random);
    if (machine && sampler->clock != CLOCK_EVENT)
        schedule->due = MAX(schedule->due, timer->count + machine->shortest_period);
    for (; sampler->tick && schedule->due <= timer->count; schedule_next(schedule)) {
        scheduler->trial->lost++;
        scheduler->trial->thread_counts.merged +=
            sampler->scope == SCOPE_PROCESS && sampler->clock == CLOCK_CPU && scheduler->in_state[THREAD_RUNNING] > 1;
    }
    return expiry;
}

// One of the running threads. With no tick there is no race, and each is as likely as any other.
static Thread *receiver_of_shared_signal(Scheduler *scheduler) {
    uint32_t running = scheduler->in_state[THREAD_RUNNING];
    bool races = scheduler->sampler->tick && running > 1;
    uint64_t pick = random_below(&scheduler->random, running + (races ? FIRST_CPU_ODDS - 1 : 0));
    scheduler->trial->thread_counts.raced += races;
    if (pick < running) return scheduler->running[pick];
    Thread *favoured = scheduler->on_cpu[scheduler->favoured_cpu];
    return favoured ? favoured : scheduler->on_cpu[lowest_cpu(scheduler, true)];
}

static void signal_owner(Scheduler *scheduler, uint32_t index, Expiry expiry) {
    const Sampler *sampler = scheduler->sampler;
    if (sampler_goes_round(sampler)) {
        round_begin(scheduler, expiry);
        return;
    }
    Thread *thread = sampler->scope == SCOPE_THREAD ? &scheduler->threads[index]
                     : sampler->scope == SCOPE_CPU  ? scheduler->on_cpu[index]
                                                    : receiver_of_shared_signal(scheduler);
    if (thread && thread->state != THREAD_PARKED) sample_send(scheduler, thread, expiry);
}

void timer_expire(Scheduler *scheduler, uint32_t index) {
    Expiry expiry = take_expiry(scheduler, settled(scheduler, index));
    await_expiry(scheduler, index);
    signal_owner(scheduler, index, expiry);
}

static void look_at_timer(Scheduler *scheduler, uint32_t index, Time ticks) {
    ScopedTimer *timer = settled(scheduler, index);
    if (sampler_counts_ticks(scheduler->sampler)) timer->count += ticks * scheduler->sampler->tick;
    if (timer->count >= timer->schedule.due) signal_owner(scheduler, index, take_expiry(scheduler, timer));
}

void timers_tick(Scheduler *scheduler) {
    uint32_t running = scheduler->in_state[THREAD_RUNNING];
    bool shared = scheduler->sampler->scope == SCOPE_PROCESS;
    if (shared && running > 0) look_at_timer(scheduler, 0, running);
    for (uint32_t i = 0; !shared && i < running; i++)
        look_at_timer(scheduler, timer_of(scheduler, scheduler->running[i]), 1);
    scheduler_set(scheduler, EVENT_TICK, scheduler->now + scheduler->sampler->tick);
}
