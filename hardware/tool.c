#include "hardware/tool.h"

#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Each look wakes this process, which might take the CPU from the program.
enum { LOOK_EVERY_MS = 1000, LONGEST_COMPLAINT = 400 };
#define PATIENCE_S 300
#define TOOL_COMPLAINTS "complaints" // its standard error

static int create_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static char *read_from(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

// A group of its own lets it be stopped with its children.
static void prepare_child(void *unused G_GNUC_UNUSED) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

// `ended` is a pipe whose other end the child holds. A server that it leaves behind may hold it too.
static bool await_end(GPid child, int ended, Time length, Progress progress, int *status, GError **error) {
    int64_t started = g_get_monotonic_time();
    for (bool closed = false; waitpid(child, status, WNOHANG) == 0;) {
        double seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
        bool wanted = progress_report(progress, length ? fmin(seconds / to_seconds(length), 1) : 0);
        if (!wanted || seconds > 2 * to_seconds(length) + PATIENCE_S) {
            kill(-child, SIGKILL);
            waitpid(child, NULL, 0);
            return wanted ? fail_run(error, "it did not end") : fail_cancelled(error);
        }
        closed |= poll(&(struct pollfd){ended, POLLIN, 0}, !closed, closed ? 2 : LOOK_EVERY_MS) > 0;
    }
    return true;
}

bool tool_run(const char *folder, const char *line, Time length, Progress progress, GError **error) {
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, error)) return false;
    char *self = g_str_equal(words[0], "SELF") ? g_file_read_link("/proc/self/exe", NULL) : NULL;
    if (self) {
        g_free(words[0]);
        words[0] = self;
    }
    int output = create_in(folder, TOOL_OUTPUT), complaints = create_in(folder, TOOL_COMPLAINTS), ended[2] = {-1, -1};
    GPid child = 0;
    bool started = output >= 0 && complaints >= 0 && pipe2(ended, O_CLOEXEC) == 0 &&
                   g_spawn_async_with_pipes_and_fds(
                       folder, (const char *const *)words, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL, prepare_child,
                       NULL, -1, output, complaints, &ended[1], &ended[1], 1, &child, NULL, NULL, NULL, &failure);
    if (!started) fail_run(error, "%s", failure ? failure->message : g_strerror(errno));
    for (const int *file = (const int[]){output, complaints, ended[1]}, *end = file + 3; file < end; file++)
        if (*file >= 0) close(*file);
    int status = 0;
    bool over = started && await_end(child, ended[0], length, progress, &status, error);
    if (ended[0] >= 0) close(ended[0]);
    if (!over) return fail_within(error, "%s: ", words[0]);
    if (status == 0) return true;
    g_autofree char *said = g_strstrip(g_strdelimit(read_from(folder, TOOL_COMPLAINTS), "\n\t", ' '));
    return fail_run(error, "%s failed: %.*s", line, LONGEST_COMPLAINT, *said ? said : "it gave no reason");
}

char *tool_version(const char *folder, const char *line) {
    if (!tool_run(folder, line, 0, (Progress){0}, NULL)) return NULL;
    g_autofree char *said = read_from(folder, TOOL_OUTPUT);
    g_autoptr(GRegex) number = g_regex_new("\\d+(\\.\\d+)+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(number, said, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

ScratchFolder *scratch_folder_new(GError **error) {
    g_autofree char *folder = g_dir_make_tmp("simprof-XXXXXX", error);
    return folder ? g_canonicalize_filename(folder, NULL) : NULL;
}

static int remove_entry(const char *path, const struct stat *about G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED) {
    return remove(path);
}

void scratch_folder_free(ScratchFolder *folder) {
    if (folder) nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    g_free(folder);
}
