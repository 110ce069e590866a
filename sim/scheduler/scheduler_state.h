// What the scheduler's files share. scheduler.c runs the queue, cpus.c moves threads through their steps and on and off
// the CPUs, timers.c and rounds.c decide which thread gets a sample and when, and delivery.c takes it from there to the
// tally.
#pragma once

#include "sim/interference.h"
#include "sim/scheduler/event_queue.h"
#include "sim/scheduler/scheduler.h"
#include "workloads/thread_walker.h"

typedef struct {
    Schedule schedule;
    Time count, since; // what it had counted at that time
    double rate;       // ticks in a picosecond
    bool armed;
} ScopedTimer;

// What a sample takes from its timer.
typedef struct {
    Time cost, period;
    size_t timer; // among a staggered sampler's
} Expiry;

typedef struct Thread {
    uint32_t index;
    ThreadState state;
    uint32_t id; // of the thread that is in this place now; 0 for none
    uint32_t activity;
    Time since;          // the next two are as of then
    Time left, owed;     // of its step, and of the delays that come first
    double event_rate;   // ticks in a picosecond of its step, under CLOCK_EVENT
    uint32_t cpu;        // that it has, or last had
    uint32_t place;      // in `running`
    uint32_t unfinished; // threads of the parallel step that it waits for
    bool holds_sample;
    Expiry held_expiry;
    Time pass_begin;
    ThreadWalker walker;
    struct Thread *next_ready;
} Thread;

// A thread as a sample on its way knows it, by when it may have ended.
typedef struct {
    Thread *thread;
    uint32_t id;
} Target;

// The queue holds each thread's end of step, then these, and from EVENT_TIMER on each timer's expiry.
typedef enum {
    EVENT_WINDOW,
    EVENT_LANDING,
    EVENT_TICK,
    EVENT_BATCH,
    EVENT_SLICE,
    EVENT_INTERRUPTION,
    EVENT_TIMER
} Event;

struct Scheduler {
    const IndexedTimeline *timeline;
    const Lanes *lanes;
    Trial *trial;
    const Sampler *sampler;
    EventQueue queue;
    Time now, tick_origin, slice_origin;
    bool in_window;
    bool counts[THREAD_STATES]; // toward the truth
    Time *ticks;                // by activity
    // Threads and CPUs.
    uint32_t thread_count, cpu_count, last_id;
    Thread *threads;
    uint32_t in_state[THREAD_STATES];
    Thread **running; // in no order
    Thread **on_cpu;
    uint64_t *busy_cpus; // a bit for each
    Thread *first_ready, *last_ready;
    uint32_t next_preempted; // a CPU
    // Timers.
    uint32_t timer_count;
    ScopedTimer *timers;
    Sampler timer_sampler;
    Schedule staggered; // whose periods all timers have, where a sampler has several
    Random timer_seeds, random;
    uint32_t favoured_cpu; // see Setup.unpinned
    uint32_t next_visited; // by a round that stops short
    Target *listed;        // by a round that is spread over its period
    uint32_t listed_count, listed_done;
    Time round_begin;
    Expiry round_expiry;
    // Samples on their way.
    GQueue skidding;
    size_t held;
    Interference interference;
};

static inline void scheduler_set(Scheduler *scheduler, size_t event, Time time) {
    event_queue_set(&scheduler->queue, scheduler->thread_count + event, time);
}

static inline const Activity *thread_activity(const Scheduler *scheduler, const Thread *thread) {
    return workload_activity(scheduler->timeline->workload, thread->activity);
}

// cpus.c
void threads_start(Scheduler *scheduler);
void thread_settle(Scheduler *scheduler, Thread *thread); // brings it and the truth up to now
void thread_move_on(Scheduler *scheduler, Thread *thread);
void thread_delay(Scheduler *scheduler, Thread *thread, Time delay);
void end_time_slice(Scheduler *scheduler);
uint32_t lowest_cpu(const Scheduler *scheduler, bool busy);

// timers.c
void timers_reset(Scheduler *scheduler);
void timers_arm(Scheduler *scheduler, bool armed);
void timers_note_life(Scheduler *scheduler, const Thread *thread);                      // it began or ended
void timers_note_state(Scheduler *scheduler, const Thread *thread, ThreadState before); // its state or step is new
void timer_set_back(Scheduler *scheduler, const Thread *thread, Time time); // by what it counts in that time
void timer_expire(Scheduler *scheduler, uint32_t index);
void timers_tick(Scheduler *scheduler);

// rounds.c
void round_begin(Scheduler *scheduler, Expiry expiry);
void round_continue(Scheduler *scheduler);

// delivery.c
void sample_send(Scheduler *scheduler, Thread *thread, Expiry expiry);
void sample_land(Scheduler *scheduler);
void sample_release(Scheduler *scheduler, Thread *thread); // the one that it holds, if it now can
