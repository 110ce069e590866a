#include "hardware/perf_record.h"

#include "hardware/held_command.h"
#include "hardware/perf_event.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL_DESCRIPTOR = 3, MOST_QUOTED = 400 };

bool perf_record_check(GError **error) {
    g_autofree char *perf = g_find_program_in_path("perf");
    if (!perf)
        return fail_run(error, "perf is not installed, or not in PATH. Install linux-perf on Debian, "
                               "linux-tools-generic on Ubuntu, or perf elsewhere");
    g_autoptr(PerfEvent) probe = perf_event_new((EventSpec){.type = EVENT_TYPES}, SECOND / NANOSECOND, error);
    return probe != NULL;
}

static GPtrArray *perf_words(const PerfRequest *request, const GArray *processes) {
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup("perf"));
    g_ptr_array_add(words, g_strdup("record"));
    // Under one name, the timers read as one event in perf script.
    for (size_t i = 0; i < request->timers; i++)
        g_ptr_array_add(words, g_strdup_printf("--event=cpu-clock/period=%" PRId64 ",name=cpu-clock/%s",
                                               (request->periods[i] + NANOSECOND / 2) / NANOSECOND,
                                               request->samples_kernel ? "" : "u"));
    if (request->call_graph) g_ptr_array_add(words, g_strconcat("--call-graph=", request->call_graph, NULL));
    // Newer kernels refuse an ordinary user who asks for the kernel's callers, even of user samples.
    if (request->call_graph && !request->samples_kernel) g_ptr_array_add(words, g_strdup("--user-callchains"));
    // The thread that watches for these can take a second to end.
    g_ptr_array_add(words, g_strdup("--no-bpf-event"));
    g_ptr_array_add(words, g_strdup_printf("--control=fd:%d,%d", CONTROL_DESCRIPTOR, CONTROL_DESCRIPTOR));
    g_ptr_array_add(words, g_strconcat("--output=", request->path, NULL));
    GString *ids = g_string_new("--pid");
    for (size_t i = 0; i < processes->len; i++)
        g_string_append_printf(ids, "%c%d", i ? ',' : '=', g_array_index(processes, pid_t, i));
    g_ptr_array_add(words, g_string_free(ids, false));
    g_ptr_array_add(words, NULL);
    return words;
}

// Ctrl-C must not reach perf before the CPU time has been read. Nor may perf outlive simprof.
static void set_perf_apart(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGINT);
    restore_default_signals();
}

static bool explain_failure(const PerfRecord *perf, GError **error) {
    char said[MOST_QUOTED + 1] = {0};
    if (pread(perf->log, said, MOST_QUOTED, 0) <= 0 && WIFSIGNALED(perf->status))
        return fail_run(error, "perf record was killed: %s", g_strsignal(WTERMSIG(perf->status)));
    if (strstr(said, "perf_event_paranoid"))
        return fail_run(error, "perf was denied access. It needs a process of your own, or sudo for another's, and "
                               "kernel.perf_event_paranoid at 2 or less (sudo sysctl kernel.perf_event_paranoid=2)");
    g_autoptr(GRegex) clutter = g_regex_new("(\\s|Events enabled|Error:| Usage: (?s:.*))+", G_REGEX_RAW, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(clutter, said, -1, 0, " ", 0, NULL);
    const char *cure = strstr(said, "option `control") ? " (simprof record needs perf 5.10 or later)" : "";
    return fail_run(error, "perf record failed: %s%s", *g_strstrip(line) ? line : "it gave no reason", cure);
}

static bool finish(PerfRecord *perf, bool began, GError **error) {
    if (perf->pid) waitpid(perf->pid, &perf->status, 0);
    perf->pid = 0;
    // After it has written its file, perf raises the signal that stopped it.
    bool stopped = perf->status == 0 || (WIFSIGNALED(perf->status) && WTERMSIG(perf->status) == SIGINT);
    bool done = (began && stopped) || explain_failure(perf, error);
    close(perf->control);
    close(perf->log);
    return done;
}

bool perf_record_start(PerfRecord *perf, const PerfRequest *request, const GArray *processes, GError **error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_run(error, "cannot start perf: %s", g_strerror(errno));
    *perf = (PerfRecord){.control = ends[0], .log = memfd_create("perf", MFD_CLOEXEC)};
    g_autoptr(GPtrArray) words = perf_words(request, processes);
    bool spawned = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)words->pdata, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_perf_apart,
        NULL, -1, perf->log, perf->log, &ends[1], (int[]){CONTROL_DESCRIPTOR}, 1, &perf->pid, NULL, NULL, NULL, error);
    close(ends[1]);
    // perf answers commands only once it is recording, and this one changes nothing.
    static const char ENABLE[] = "enable\n";
    char answer[8];
    if (spawned && send(perf->control, ENABLE, strlen(ENABLE), MSG_NOSIGNAL) > 0 &&
        read(perf->control, answer, sizeof answer) > 0)
        return true;
    return finish(perf, false, spawned ? error : NULL);
}

bool perf_record_stop(PerfRecord *perf, GError **error) {
    if (perf->pid) kill(perf->pid, SIGINT);
    return finish(perf, true, error);
}

bool perf_data_is_empty(const char *path) {
    g_autofree char *input = g_strconcat("--input=", path, NULL);
    const char *words[] = {"perf", "script", input, "--fields=tid", NULL};
    int output, status;
    pid_t pid;
    if (!g_spawn_async_with_pipes(NULL, (char **)words, NULL,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_DO_NOT_REAP_CHILD,
                                  set_perf_apart, NULL, &pid, NULL, &output, NULL, NULL))
        return false;
    char first;
    bool silent = read(output, &first, 1) == 0;
    close(output); // which ends perf at its next write
    return waitpid(pid, &status, 0) == pid && status == 0 && silent;
}
