#include "base/converter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMPLAINT_BYTES = 300 };

static bool copy_input(Input *input, const char *path, GError **error) {
    FILE *copy = fopen(path, "wxe");
    bool read = true, written = copy != NULL;
    for (Window window; written && (read = input_peek(input, 1, &window, error)) && window.length > 0;) {
        written = fwrite(window.bytes, 1, window.length, copy) == window.length;
        input_consume(input, window.length);
    }
    if (copy && fclose(copy) != 0) written = false;
    return read &&
           (written || fail_run(error, "cannot write %s: %s; TMPDIR names another folder", path, g_strerror(errno)));
}

PlainFile *plain_file_new(Input *input, const char *suffix, GError **error) {
    g_autoptr(PlainFile) file = g_new0(PlainFile, 1);
    char own[PATH_MAX];
    bool has_own = input_path(input) && realpath(input_path(input), own);
    if (has_own && g_str_has_suffix(own, suffix)) {
        file->path = g_strdup(own);
        return g_steal_pointer(&file);
    }
    if (!(file->folder = g_dir_make_tmp("simprof-XXXXXX", error))) return NULL;
    g_autofree char *name = g_strconcat(file->folder, "/profile", suffix, NULL);
    file->path = g_canonicalize_filename(name, NULL);
    bool made = (has_own && symlink(own, file->path) == 0) || copy_input(input, file->path, error);
    return made ? g_steal_pointer(&file) : NULL;
}

void plain_file_free(PlainFile *file) {
    if (!file) return;
    if (file->folder) {
        unlink(file->path);
        rmdir(file->folder);
    }
    g_free(file->path);
    g_free(file->folder);
    g_free(file);
}

struct Converter {
    char *program, *source;
    GPid child;     // 0 once it has ended
    int complaints; // its standard error, in memory
    Input *output;
};

Converter *converter_start(const char *const *words, const char *package, const Input *source, GError **error) {
    g_autoptr(Converter) converter = g_new(Converter, 1);
    *converter = (Converter){g_path_get_basename(words[0]), g_strdup(input_name(source)), 0,
                             memfd_create("complaints", MFD_CLOEXEC), NULL};
    g_autoptr(GError) failure = NULL;
    int output;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL, NULL,
            NULL, -1, -1, converter->complaints, NULL, NULL, 0, &converter->child, NULL, &output, NULL, &failure)) {
        if (failure->code == G_SPAWN_ERROR_NOENT)
            fail_run(error, "%s: reading it takes the program %s, which is missing; install the package %s",
                     converter->source, converter->program, package);
        else
            fail_run(error, "%s: %s", converter->source, failure->message);
        return NULL;
    }
    converter->output = input_of_converter(output, converter->source, input_progress(source), error);
    return converter->output ? g_steal_pointer(&converter) : NULL;
}

Input *converter_output(Converter *converter) {
    return converter->output;
}

static int wait_for_end(Converter *converter) {
    int status = 0;
    while (waitpid(converter->child, &status, 0) < 0 && errno == EINTR) continue;
    converter->child = 0;
    return status;
}

bool converter_finish(Converter *converter, bool read, GError **error) {
    Window rest;
    bool ended = input_peek(converter->output, 1, &rest, NULL) && rest.length == 0;
    if (!read && (!ended || (error && g_error_matches(*error, SIMPROF_ERROR, ERROR_CANCELLED)))) return false;
    g_clear_pointer(&converter->output, input_close);
    int status = wait_for_end(converter);
    if (status == 0) return read;
    g_clear_error(error);
    char said[COMPLAINT_BYTES + 1] = "";
    if (pread(converter->complaints, said, COMPLAINT_BYTES, 0) <= 0)
        g_strlcpy(said, WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it gave no reason", sizeof said);
    return fail_input(error, "%s: %s could not read it: %s", converter->source, converter->program,
                      g_strstrip(g_strdelimit(said, "\n\t", ' ')));
}

void converter_free(Converter *converter) {
    if (!converter) return;
    input_close(converter->output);
    if (converter->child) {
        kill(converter->child, SIGKILL);
        wait_for_end(converter);
    }
    if (converter->complaints >= 0) close(converter->complaints);
    g_free(converter->program);
    g_free(converter->source);
    g_free(converter);
}
