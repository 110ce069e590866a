#include "hardware/thread_player_state.h"

#include <string.h>

// No switch to another thread and back is quicker, so a shorter pause needs no question to the kernel.
#define SHORTEST_SWITCH (3 * MICROSECOND)
// So that a sleeping thread notices when the run is stopped.
#define LONGEST_NAP (100 * MILLISECOND)

static Time off_cpu_so_far(const Worker *worker) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return run_time(worker->run) - used.tv_sec * SECOND - used.tv_nsec * NANOSECOND;
}

void worker_resume(Worker *worker) {
    worker->last_off_cpu = off_cpu_so_far(worker);
    worker->spin.now = counter_now();
    worker->step_end = stopwatch_time(&worker->run->player->watch, worker->spin.now);
}

void worker_sleep_until(Worker *worker, Time time) {
    const Run *run = worker->run;
    for (Time left; !run_is_over(run) && (left = MIN(time, run->setup->duration) - run_time(run)) > 0;)
        clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, MIN(left, LONGEST_NAP) / NANOSECOND}, NULL);
}

// Ends the call list of a step that sleeps, so that its stack is there for a wall-clock profiler to see.
static void take_nap(Spin *spin, G_GNUC_UNUSED const Call *callees) {
    worker_sleep_until((Worker *)spin, ((Worker *)spin)->wake);
}

static void sleep_in(Worker *worker, const Call *calls, Time end) {
    Call own[MOST_PLAYED_FRAMES + 2] = {0};
    size_t count = 0;
    while (calls[count].piece) count++;
    memcpy(own, calls, count * sizeof *calls);
    own[count].piece = take_nap;
    worker->wake = end;
    add_atomically(worker->run->busy, -1);
    own->piece(&worker->spin, own + 1);
    add_atomically(worker->run->busy, 1);
    worker_resume(worker);
}

// How much of the pause that just ended does not count as the step's work.
static Time note_pause(Worker *worker, bool crowded) {
    Run *run = worker->run;
    Time pause = (Time)((double)(worker->spin.now - worker->spin.before) * run->player->watch.tick);
    if (pause >= SHORTEST_SWITCH) {
        Time before = worker->last_off_cpu, off_cpu = (worker->last_off_cpu = off_cpu_so_far(worker)) - before;
        if (pause >= SHORTEST_ABSENCE || off_cpu >= SHORTEST_SWITCH) {
            Time away = pause >= SHORTEST_ABSENCE ? pause : MIN(off_cpu, pause);
            add_atomically(*(crowded ? &run->waited : &run->player->absent), away);
            return away;
        }
    }
    return run->setup->pace == PACE_WORK ? pause : 0;
}

static bool is_crowded(const Run *run) {
    return __atomic_load_n(&run->busy, __ATOMIC_RELAXED) > (int)run->cpus;
}

// Returns the time that was not the step's work.
static Time spin_in(Worker *worker, const Call *calls, Time end) {
    const Run *run = worker->run;
    const Stopwatch *watch = &run->player->watch;
    Spin *spin = &worker->spin;
    Time away = 0;
    do {
        bool crowded = is_crowded(run);
        spin->deadline = stopwatch_count(watch, MIN(end + away, run->setup->duration));
        calls->piece(spin, calls + 1);
        if (spin->now - spin->before > spin->longest_stride) away += note_pause(worker, crowded || is_crowded(run));
    } while (stopwatch_time(watch, spin->now) < end + away && !run_is_over(run));
    worker->step_end = end + away;
    return away;
}

void worker_play_step(Worker *worker, uint32_t activity, Time length) {
    const Run *run = worker->run;
    Player *player = run->player;
    const Call *calls = &g_array_index(player->calls, Call, player->first_call[activity]);
    Time begin = stopwatch_time(&player->watch, worker->spin.now), end = worker->step_end + length, away = 0;
    if (workload_activity(player->timeline->workload, activity)->blocked && length >= SHORTEST_SLEEP)
        sleep_in(worker, calls, end);
    else
        away = spin_in(worker, calls, end);
    Time spent = stopwatch_time(&player->watch, worker->spin.now) - begin;
    add_atomically(player->spent[activity], sampler_sees_waiting(&run->setup->sampler) ? spent : spent - away);
}
