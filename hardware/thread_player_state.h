// What the thread player's two files share: thread_player.c starts and joins threads, and thread_steps.c spends time.
#pragma once

#include "hardware/thread_player.h"
#include "workloads/thread_walker.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct Run Run;

typedef struct {
    Spin spin; // first, so that the end of a call list can find the rest
    Run *run;
    uint32_t index;
    ThreadWalker walker;
    Move move;      // the one to make next
    bool under_way; // that is a fork whose threads were part way through at time 0
    Time pass_begin;
    Time step_end;     // as planned, so that overshoots do not add up
    Time wake;         // the end of its sleep
    Time began, ended; // its last run
    Time last_off_cpu; // the wall clock less its CPU clock, when last read
    pthread_t handle;
    bool has_handle;
    sem_t go, done; // of a pool's thread
    bool dismissed;
} Worker;

struct Run {
    Player *player;
    const Setup *setup;
    ThreadHooks hooks;
    uint32_t cpus;
    Worker *workers;
    // Shared between threads, and so read and written atomically.
    uint64_t stopped; // a spin loop watches it
    int failure;      // errno
    int busy;         // threads that want a CPU
    Time waited;
    int64_t handovers, handover_sum, handover_squares; // in nanoseconds
};

#define add_atomically(sum, amount) __atomic_fetch_add(&(sum), amount, __ATOMIC_RELAXED)

static inline Time run_time(const Run *run) {
    return stopwatch_now(&run->player->watch);
}

static inline bool run_is_over(const Run *run) {
    return __atomic_load_n(&run->stopped, __ATOMIC_RELAXED) || run_time(run) >= run->setup->duration;
}

// Neither goes past the end of the run.
void worker_sleep_until(Worker *worker, Time time);
void worker_play_step(Worker *worker, uint32_t activity, Time length);

// To be called whenever it comes back from a wait.
void worker_resume(Worker *worker);
