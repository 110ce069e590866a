#include "hardware/held_command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void restore_default_signals(void) {
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static G_GNUC_NORETURN void wait_and_run(int gate, const char *path, const char *const *words, bool output_to_stderr) {
    char go;
    if (read(gate, &go, 1) == 1) {
        if (output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
        restore_default_signals();
        // execvp would hand a file that is no program to a shell.
        execv(path, (char *const *)words);
        int cause = errno;
        send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

bool held_command_start(HeldCommand *held, const char *const *words, bool output_to_stderr, GError **error) {
    g_autofree char *path = strchr(words[0], '/') ? g_strdup(words[0]) : g_find_program_in_path(words[0]);
    if (!path)
        return fail_input(error, "cannot run '%s': there is no such program in PATH%s", words[0],
                          g_file_test(words[0], G_FILE_TEST_IS_REGULAR) ? ". For the one here, put ./ before it"
                          : strchr(words[0], ' ')                       ? ". Give each word apart, or use sh -c"
                                                                        : "");
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0) return fail_run(error, "cannot start '%s': %s", words[0], g_strerror(errno));
    close(ends[pid != 0]);
    if (pid == 0) wait_and_run(ends[1], path, words, output_to_stderr);
    *held = (HeldCommand){words[0], pid, ends[0]};
    return true;
}

bool held_command_release(HeldCommand *held, GError **error) {
    int cause;
    if (send(held->gate, "", 1, MSG_NOSIGNAL) != 1 || read(held->gate, &cause, sizeof cause) != sizeof cause) {
        close(held->gate);
        return true;
    }
    held_command_cancel(held);
    return fail_input(error, "cannot run '%s': %s%s", held->name, g_strerror(cause),
                      cause == ENOEXEC ? ". A script needs a first line such as #!/bin/sh" : "");
}

void held_command_cancel(HeldCommand *held) {
    close(held->gate);
    waitpid(held->pid, NULL, 0);
}
