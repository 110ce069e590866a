// simprof starts the command itself and has perf attach, so that its exit status and CPU time are not mixed with
// perf's.
#include "hardware/profiled_run.h"

#include "hardware/held_command.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// A process that is not a child takes its CPU time with it when it ends, so that is read this often.
#define READING_INTERVAL (100 * MILLISECOND)
// How long a command gets to act on the terminal's Ctrl-C, and then on SIGTERM.
#define PATIENCE_FOR_INTERRUPT (SECOND / 2)
#define PATIENCE_FOR_TERMINATE (5 * SECOND)

enum { MOST_ATTACHES = 3 };

typedef struct {
    const Target *target;
    sigset_t signals; // blocked, and so waited for
    PerfRecord perf;
    pid_t command; // 0 where there is none, or once it has been waited for
    int status;
} Watch;

static void reap_children(Watch *watch) {
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (ended == watch->command) watch->command = 0, watch->status = status;
        if (ended == watch->perf.pid) watch->perf.pid = 0, watch->perf.status = status;
    }
}

static bool is_running(const Watch *watch) {
    return watch->target->command ? watch->command : watch->perf.pid;
}

static Ending await_end(Watch *watch, Time limit) {
    gint64 deadline_us = g_get_monotonic_time() + limit / MICROSECOND;
    for (gint64 left_us; is_running(watch) && (left_us = deadline_us - g_get_monotonic_time()) > 0;) {
        int number = sigtimedwait(&watch->signals, NULL,
                                  &(struct timespec){left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC * 1000});
        reap_children(watch);
        if (number > 0 && number != SIGCHLD) return ENDED_BY_SIGNAL;
    }
    return is_running(watch) ? ENDED_BY_DURATION : ENDED_BY_ITSELF;
}

static double nanoseconds_in(struct timeval time) {
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

// A command's orphans become simprof's children, so all of its work is below simprof, or has been waited for by it.
static GArray *target_tree(const Watch *watch) {
    if (!watch->target->command) return process_tree(watch->target->pid, getpid());
    return g_array_remove_index(process_tree(getpid(), watch->perf.pid), 0);
}

static CpuTime cpu_time_so_far(const Watch *watch) {
    g_autoptr(GArray) tree = target_tree(watch);
    CpuTime used = processes_cpu_time((const pid_t *)(void *)tree->data, tree->len);
    struct rusage ended = {0};
    if (watch->target->command) getrusage(RUSAGE_CHILDREN, &ended);
    return (CpuTime){used.user_ns + nanoseconds_in(ended.ru_utime), used.kernel_ns + nanoseconds_in(ended.ru_stime)};
}

static void follow(Watch *watch, CpuTime before, ProfiledRun *run) {
    const Target *target = watch->target;
    gint64 start_us = g_get_monotonic_time();
    Time left = target->duration ? target->duration : NEVER;
    do {
        run->ending = await_end(watch, MIN(left, target->command ? HOUR : READING_INTERVAL));
        CpuTime now = cpu_time_so_far(watch);
        run->used = (CpuTime){MAX(run->used.user_ns, now.user_ns - before.user_ns),
                              MAX(run->used.kernel_ns, now.kernel_ns - before.kernel_ns)};
        if (target->duration) left = target->duration - (g_get_monotonic_time() - start_us) * MICROSECOND;
    } while (run->ending == ENDED_BY_DURATION && left > 0);
    run->status = run->ending == ENDED_BY_ITSELF ? watch->status : 0;
}

// It is never killed outright, since it may have work to save.
static void end_command(Watch *watch, Ending ending) {
    if (ending == ENDED_BY_SIGNAL) await_end(watch, PATIENCE_FOR_INTERRUPT);
    g_autoptr(GArray) tree = target_tree(watch);
    for (size_t i = 0; i < tree->len; i++) kill(g_array_index(tree, pid_t, i), SIGTERM);
    await_end(watch, PATIENCE_FOR_TERMINATE);
}

static bool profile_command(Watch *watch, const PerfRequest *request, ProfiledRun *run, GError **error) {
    HeldCommand held;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!held_command_start(&held, watch->target->command, watch->target->output_to_stderr, error)) return false;
    g_autoptr(GArray) processes = g_array_new(false, false, sizeof(pid_t));
    if (!perf_record_start(&watch->perf, request, g_array_append_val(processes, held.pid), error)) {
        held_command_cancel(&held);
        return false;
    }
    CpuTime before = cpu_time_so_far(watch);
    bool released = held_command_release(&held, error);
    watch->command = released ? held.pid : 0;
    if (released) follow(watch, before, run);
    bool recorded = perf_record_stop(&watch->perf, released ? error : NULL);
    if (run->ending != ENDED_BY_ITSELF) end_command(watch, run->ending);
    run->left_running = watch->command;
    return released && recorded;
}

// perf gives up where a child ends while it is attaching. The last try leaves the children of the moment unseen.
static bool attach_to_tree(Watch *watch, const PerfRequest *request, GError **error) {
    for (int tries = 1;; tries++) {
        g_autoptr(GArray) tree = target_tree(watch);
        if (tries == MOST_ATTACHES) g_array_set_size(tree, 1);
        if (perf_record_start(&watch->perf, request, tree, tree->len == 1 ? error : NULL)) return true;
        if (tree->len == 1) return false;
    }
}

static bool profile_process(Watch *watch, const PerfRequest *request, ProfiledRun *run, GError **error) {
    pid_t pid = watch->target->pid;
    if (kill(pid, 0) != 0 && errno == ESRCH) return fail_input(error, "--pid: there is no process %d", pid);
    if (!attach_to_tree(watch, request, error)) return false;
    follow(watch, cpu_time_so_far(watch), run);
    return perf_record_stop(&watch->perf, error);
}

bool profile_run(const Target *target, const PerfRequest *request, ProfiledRun *run, GError **error) {
    Watch watch = {.target = target};
    sigemptyset(&watch.signals);
    sigaddset(&watch.signals, SIGCHLD);
    sigaddset(&watch.signals, SIGINT);
    sigaddset(&watch.signals, SIGTERM);
    // Under nohup it stays ignored. A blocked signal would be delivered all the same.
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&watch.signals, SIGHUP);
    sigset_t before;
    sigprocmask(SIG_BLOCK, &watch.signals, &before);
    *run = (ProfiledRun){0};
    bool done = (target->command ? profile_command : profile_process)(&watch, request, run, error);
    // One that came as the run was ending meant the same.
    for (int number; (number = sigtimedwait(&watch.signals, NULL, &(struct timespec){0})) > 0;)
        if (number != SIGCHLD) run->ending = ENDED_BY_SIGNAL, run->status = 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return done;
}
