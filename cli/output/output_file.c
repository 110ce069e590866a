#include "cli/output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_descriptor(OutputFile *file, const char *path) {
    struct stat existing, standard;
    bool exists = stat(path, &existing) == 0;
    file->path = g_strdup(path);
    if (strcmp(path, "-") == 0) return dup(STDOUT_FILENO);
    // /dev/stdout can be a regular file, which must not be replaced under the shell.
    if (exists && fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == existing.st_dev &&
        standard.st_ino == existing.st_ino)
        return dup(STDOUT_FILENO);
    if (exists && !S_ISREG(existing.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && access(path, W_OK) != 0) return -1;
    char target[PATH_MAX];
    if (exists && realpath(path, target)) { // so that a link stays a link
        g_free(file->path);
        file->path = g_strdup(target);
    }
    file->draft = g_strconcat(file->path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(file->draft, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0 && exists) fchmod(descriptor, existing.st_mode & 0777);
    return descriptor;
}

OutputFile *output_file_open(const char *path, GError **error) {
    g_autoptr(OutputFile) file = g_new0(OutputFile, 1);
    errno = ENOENT;
    int descriptor = *path ? open_descriptor(file, path) : -1;
    if (descriptor < 0) {
        fail_input(error, "cannot write '%s': %s", path, g_strerror(errno));
        g_clear_pointer(&file->draft, g_free);
        return NULL;
    }
    file->stream = fdopen(descriptor, "w");
    return g_steal_pointer(&file);
}

static bool fail_to_write(const OutputFile *file, GError **error) {
    return fail_run(error, "cannot write '%s': %s", file->path, g_strerror(errno));
}

// A reader of standard output, such as `head`, has all that it wants.
static bool is_unwanted(const OutputFile *file) {
    return strcmp(file->path, "-") == 0 && poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, 0) == 1;
}

bool output_file_flush(OutputFile *file, GError **error) {
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || is_unwanted(file) || fail_to_write(file, error);
}

bool output_file_commit(OutputFile *file, GError **error) {
    if (!output_file_flush(file, error)) return false;
    if (fclose(g_steal_pointer(&file->stream)) != 0 && !is_unwanted(file)) return fail_to_write(file, error);
    if (file->draft && rename(file->draft, file->path) != 0) return fail_to_write(file, error);
    g_clear_pointer(&file->draft, g_free);
    return true;
}

void output_file_free(OutputFile *file) {
    if (!file) return;
    if (file->stream) fclose(file->stream);
    if (file->draft) unlink(file->draft);
    g_free(file->draft);
    g_free(file->path);
    g_free(file);
}
