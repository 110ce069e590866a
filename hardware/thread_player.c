#include "hardware/thread_player_state.h"

#include "base/arithmetic.h"
#include "hardware/cpu_sets.h"
#include "workloads/thread_layout.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

// Time to start the threads before a run.
#define LEAD (2 * MILLISECOND)
#define LEAD_EACH (100 * MICROSECOND)
#define POLLED_EVERY (50 * MILLISECOND)
// A longer one was a wait for a CPU.
#define LONGEST_HANDOVER MILLISECOND

enum { STACK_BYTES = 256 << 10, PASSES_BETWEEN_POLLS = 1024 };

static const Workload *workload_of(const Run *run) {
    return run->player->timeline->workload;
}

static const WorkloadThread *place_of(const Worker *worker) {
    return workload_thread(workload_of(worker->run), worker->index);
}

static Worker *helpers_of(const Worker *worker, const Step *step) {
    return worker->run->workers + first_thread_for(place_of(worker), step);
}

static void begin_run(Worker *worker, const Step *step) {
    thread_walker_begin(&worker->walker, step);
    worker->move = thread_walker_next(&worker->walker);
    worker->under_way = false;
}

// ---- Up to time 0, with no threads and in no time

// Moves `now` along the worker's run, and stops where that reaches 0. Returns whether the run ended first.
static bool skip_run(Worker *worker, Time *now) {
    for (Move *move = &worker->move; move->kind != MOVE_END; *move = thread_walker_next(&worker->walker)) {
        Time begin = *now;
        if (move->kind == MOVE_STEP && (*now += move->length) > 0) {
            move->length = *now;
            return false;
        }
        for (uint32_t i = 0; move->kind == MOVE_FORK && i < move->parallel->threads; i++) {
            Worker *helper = helpers_of(worker, move->parallel) + i;
            Time own = begin;
            begin_run(helper, move->parallel);
            worker->under_way |= !skip_run(helper, &own);
            *now = MAX(*now, own);
        }
        if (worker->under_way) return false;
    }
    return true;
}

static bool skip_to_start(Worker *worker, Progress progress) {
    const ThreadLoop *loop = place_of(worker)->loop;
    begin_run(worker, loop->pass);
    for (Time now, passes = 1; (now = worker->pass_begin) < 0 && skip_run(worker, &now); passes++) {
        worker->pass_begin = next_pass_begin(loop, worker->pass_begin, now);
        begin_run(worker, loop->pass);
        if (passes % PASSES_BETWEEN_POLLS == 0 && !progress_report(progress, 0)) return false;
    }
    return true;
}

// ---- The threads

static void call_hook(const Worker *worker, void (*hook)(void *context, uint32_t thread)) {
    if (hook) hook(worker->run->hooks.context, worker->index);
}

static void stop(Run *run, int failure) {
    if (failure) __atomic_store_n(&run->failure, failure, __ATOMIC_RELAXED);
    __atomic_store_n(&run->stopped, 1, __ATOMIC_RELAXED);
}

static void start_thread(Worker *worker, void *(*body)(void *worker)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(&worker->handle, &attributes, body, worker);
    pthread_attr_destroy(&attributes);
    worker->has_handle = !failure;
    if (failure) stop(worker->run, failure);
}

static void join_thread(Worker *worker) {
    if (worker->has_handle) pthread_join(worker->handle, NULL);
    worker->has_handle = false;
}

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR) {
    }
}

static void note_handover(Run *run, Time time) {
    if (time < 0 || time > LONGEST_HANDOVER) return;
    add_atomically(run->handovers, 1);
    add_atomically(run->handover_sum, time / NANOSECOND);
    add_atomically(run->handover_squares, (time / NANOSECOND) * (time / NANOSECOND));
}

static void *be_fresh(void *context);

static void play_fork(Worker *worker, const Step *step) {
    Run *run = worker->run;
    Worker *helpers = helpers_of(worker, step), *end = helpers + step->threads;
    Time forked = run_time(run), first = NEVER, last = 0;
    add_atomically(run->busy, (int)step->threads - 1);
    for (Worker *helper = helpers; helper < end; helper++) {
        if (!worker->under_way) begin_run(helper, step);
        if (step->fresh)
            start_thread(helper, be_fresh);
        else
            sem_post(&helper->go);
    }
    for (Worker *helper = helpers; helper < end; helper++) {
        if (step->fresh)
            join_thread(helper);
        else
            wait_for(&helper->done);
        first = MIN(first, helper->began);
        last = MAX(last, helper->ended);
    }
    add_atomically(run->busy, 1);
    worker->under_way = false;
    worker_resume(worker);
    note_handover(run, first - forked);
    note_handover(run, worker->step_end - last);
}

static void play_run(Worker *worker) {
    for (Move *move = &worker->move; move->kind != MOVE_END && !run_is_over(worker->run);
         *move = thread_walker_next(&worker->walker))
        if (move->kind == MOVE_FORK)
            play_fork(worker, move->parallel);
        else
            worker_play_step(worker, move->activity, move->length);
}

static void play_part(Worker *worker) {
    worker_resume(worker);
    worker->began = worker->step_end;
    play_run(worker);
    worker->ended = run_time(worker->run);
    add_atomically(worker->run->busy, -1);
}

static void *be_fresh(void *context) {
    Worker *worker = context;
    call_hook(worker, worker->run->hooks.thread_begins);
    play_part(worker);
    call_hook(worker, worker->run->hooks.thread_ends);
    return NULL;
}

static void *be_pooled(void *context) {
    Worker *worker = context;
    call_hook(worker, worker->run->hooks.thread_begins);
    for (wait_for(&worker->go); !worker->dismissed; wait_for(&worker->go)) {
        play_part(worker);
        sem_post(&worker->done);
    }
    call_hook(worker, worker->run->hooks.thread_ends);
    return NULL;
}

static void take_name(const Worker *worker) {
    g_autofree char *name = thread_name(workload_of(worker->run), worker->index);
    prctl(PR_SET_NAME, name);
}

// A trace's thread sleeps where the trace has none, and its timer starts afresh with each pass.
static void *be_traced(void *context) {
    Worker *worker = context;
    take_name(worker);
    for (; worker_sleep_until(worker, MAX(worker->pass_begin, 0)), !run_is_over(worker->run); begin_run(worker, NULL)) {
        add_atomically(worker->run->busy, 1);
        be_fresh(worker);
        worker->pass_begin =
            next_pass_begin(place_of(worker)->loop, worker->pass_begin, worker->ended - LONGEST_HANDOVER);
    }
    return NULL;
}

static void *be_looping(void *context) {
    Worker *worker = context;
    Run *run = worker->run;
    const ThreadLoop *loop = place_of(worker)->loop;
    take_name(worker);
    worker_sleep_until(worker, 0);
    add_atomically(run->busy, 1);
    call_hook(worker, run->hooks.thread_begins);
    for (worker_resume(worker); !run_is_over(run); begin_run(worker, loop->pass)) {
        if (loop->period && worker->pass_begin > worker->step_end)
            worker_play_step(worker, workload_of(run)->idle, worker->pass_begin - worker->step_end);
        play_run(worker);
        worker->pass_begin = next_pass_begin(loop, worker->pass_begin, worker->step_end);
    }
    call_hook(worker, run->hooks.thread_ends);
    return NULL;
}

// ---- The run

uint32_t playable_cpus(const Setup *setup, const Workload *workload) {
    return MIN(setup_cpus(setup, workload), usable_cpus());
}

// New threads inherit it. Returns what this thread was allowed before.
static cpu_set_t keep_to_cpus(const Run *run) {
    cpu_set_t allowed, kept;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&kept);
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&kept) < (int)run->cpus; cpu++)
        if (CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &kept);
    if (run->setup->cpus) sched_setaffinity(0, sizeof kept, &kept);
    return allowed;
}

static bool prepare_workers(Run *run, uint64_t trial, Progress progress) {
    const Workload *workload = workload_of(run);
    bool going = true;
    for (uint32_t i = 0; i < workload->threads->len; i++) {
        Worker *worker = &run->workers[i];
        *worker = (Worker){.spin = {.longest_stride = player_longest_stride(run->player), .watched = &run->stopped},
                           .run = run,
                           .index = i,
                           .walker = thread_walker_new(workload, i)};
        worker->pass_begin =
            thread_walker_rewind(&worker->walker, run->setup->seed, trial, run->setup->phase, run->cpus);
        sem_init(&worker->go, false, 0);
        sem_init(&worker->done, false, 0);
    }
    for (Worker *worker = run->workers; going && worker < run->workers + workload->threads->len; worker++)
        if (place_of(worker)->parent == NO_THREAD) going = skip_to_start(worker, progress);
    return going;
}

// Pools come last among the threads, and start first, so that no step is ever handed to a thread that failed to start.
static void start_threads(Run *run) {
    for (Worker *worker = run->workers + workload_of(run)->threads->len; worker-- > run->workers && !run->failure;) {
        const WorkloadThread *place = place_of(worker);
        if (place->parent == NO_THREAD)
            start_thread(worker, place->fresh ? be_traced : be_looping);
        else if (!place->fresh)
            start_thread(worker, be_pooled);
    }
}

static bool watch_over(Run *run, Progress progress) {
    Worker own = {.run = run};
    worker_sleep_until(&own, 0);
    if (run->hooks.run_begins) run->hooks.run_begins(run->hooks.context);
    while (!run_is_over(run)) {
        worker_sleep_until(&own, run_time(run) + POLLED_EVERY);
        if (run->hooks.poll) run->hooks.poll(run->hooks.context);
        if (!progress_report(progress, fmin((double)run_time(run) / (double)run->setup->duration, 1))) return false;
    }
    return true;
}

// The loops' threads come first, and when they have ended, every parallel step has.
static void end_threads(Run *run) {
    stop(run, 0);
    for (Worker *worker = run->workers; worker < run->workers + workload_of(run)->threads->len; worker++) {
        worker->dismissed = true;
        sem_post(&worker->go);
        join_thread(worker);
        thread_walker_clear(&worker->walker);
        sem_destroy(&worker->go);
        sem_destroy(&worker->done);
    }
}

static Distribution handover_of(const Run *run) {
    if (run->handovers == 0) return constant_time(0);
    double mean = (double)run->handover_sum / (double)run->handovers;
    double sd = sqrt(fmax((double)run->handover_squares / (double)run->handovers - square(mean), 0));
    return distribution_of(DISTRIBUTION_LOGNORMAL, llround(mean * NANOSECOND), llround(sd * NANOSECOND));
}

bool player_play_threads(Player *player, const Setup *setup, uint64_t trial, ThreadHooks hooks, Progress progress,
                         ThreadConditions *conditions, GError **error) {
    const Workload *workload = player->timeline->workload;
    g_autofree Worker *workers = g_new(Worker, workload->threads->len);
    Run run = {player, setup, hooks, playable_cpus(setup, workload), .workers = workers};
    memset(player->spent, 0, workload->activities->len * sizeof(Time));
    player->absent = 0;
    bool going = prepare_workers(&run, trial, progress);
    cpu_set_t allowed = keep_to_cpus(&run);
    stopwatch_reset(&player->watch, LEAD + LEAD_EACH * workload->threads->len);
    if (going) start_threads(&run);
    going = going && watch_over(&run, progress);
    player->length = run_time(&run);
    end_threads(&run);
    sched_setaffinity(0, sizeof allowed, &allowed);
    *conditions = (ThreadConditions){run.waited, handover_of(&run)};
    if (run.failure)
        return fail_run(error, "cannot start the workload's %s threads: %s. Raise ulimit -u, or play fewer",
                        count_text(workload->threads->len).text, g_strerror(run.failure));
    return going || fail_cancelled(error);
}
