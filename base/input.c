#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 17, PIPE_BYTES = 1 << 20, MOST_NAPS = 4, LONG_NAP_MS = 10 };

struct Input {
    char *name;
    int pipe; // the descriptor, where it is a pipe with room for several chunks; else -1
    bool is_named_file, is_converted;
    gzFile file;
    off_t size; // 0 for a pipe
    Progress progress;
    GString *text;
    size_t consumed;
    uint64_t total;
    bool ended;
    GIConv utf16;       // NULL for UTF-8
    GString *undecoded; // UTF-16 that ends within a character
};

// Several inputs may be read at once. Reporting keeps errno, which may hold the read's error.
static bool report_progress(const Input *input) {
    int read_error = errno;
    double done = input->size ? (double)gzoffset(input->file) / (double)input->size : 0;
    bool going;
#pragma omp critical(progress)
    going = progress_report(input->progress, done);
    errno = read_error;
    return going;
}

// A reader that waits on a pipe is woken by each small write, which costs the writer a tenth of its time. So it naps,
// a millisecond at a time, until a chunk is there or the writer has gone. False if it is cancelled meanwhile.
//
// A converter is waited for to the end, since it may be read on a thread that no signal would wake. Other writers may
// splice, which can fill a pipe with less than a chunk.
static bool let_pipe_fill(const Input *input) {
    for (int naps = 0, ready; ioctl(input->pipe, FIONREAD, &ready) == 0 && ready < CHUNK; naps++) {
        bool slow = naps >= MOST_NAPS;
        if (slow && !input->is_converted) break;
        if (slow && !report_progress(input)) return false;
        if (poll(&(struct pollfd){.fd = input->pipe}, 1, slow ? LONG_NAP_MS : 1) > 0) break;
    }
    return true;
}

static bool read_chunk(Input *input, GString *into, GError **error) {
    if (input->pipe >= 0 && !let_pipe_fill(input)) return fail_cancelled(error);
    size_t before = into->len;
    g_string_set_size(into, before + CHUNK);
    int got = gzread(input->file, into->str + before, CHUNK), status;
    g_string_truncate(into, before + MAX(got, 0));
    gzerror(input->file, &status);
    if (!report_progress(input)) return fail_cancelled(error);
    if (status == Z_ERRNO) return fail_input(error, "%s: %s", input->name, g_strerror(errno));
    if (status != Z_OK) return fail_input(error, "%s: the gzip data is damaged or cut short", input->name);
    input->ended = got < CHUNK;
    input->total += got;
    if (input->total > MOST_INPUT_BYTES)
        return fail_input(error, "%s: over the limit of %d GiB, uncompressed", input->name,
                          (int)(MOST_INPUT_BYTES >> 30));
    return true;
}

static bool decode_utf16(Input *input, GError **error) {
    gsize read, written;
    g_autofree char *text =
        g_convert_with_iconv(input->undecoded->str, (gssize)input->undecoded->len, input->utf16, &read, &written, NULL);
    if (!text || (input->ended && read < input->undecoded->len))
        return fail_input(error, "%s: starts as UTF-16 but is damaged; save it as UTF-8", input->name);
    g_string_append_len(input->text, text, (gssize)written);
    g_string_erase(input->undecoded, 0, (gssize)read);
    return true;
}

static bool read_first_chunk(Input *input, GError **error) {
    if (!read_chunk(input, input->text, error)) return false;
    if (g_str_has_prefix(input->text->str, "\xef\xbb\xbf")) input->consumed = 3;
    if (!g_str_has_prefix(input->text->str, "\xff\xfe") && !g_str_has_prefix(input->text->str, "\xfe\xff")) return true;
    input->utf16 = g_iconv_open("UTF-8", input->text->str[0] == '\xff' ? "UTF-16LE" : "UTF-16BE");
    g_string_append_len(input->undecoded, input->text->str + 2, (gssize)input->text->len - 2);
    g_string_truncate(input->text, 0);
    return decode_utf16(input, error);
}

static Input *input_new(int descriptor, const char *name, bool is_converted, Progress progress, GError **error) {
    struct stat status;
    g_autoptr(Input) input = g_new(Input, 1);
    *input = (Input){.name = g_strdup(name),
                     .size = fstat(descriptor, &status) == 0 ? status.st_size : 0,
                     .pipe = fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES) > 0 ? descriptor : -1,
                     .is_converted = is_converted,
                     .file = gzdopen(descriptor, "rb"),
                     .progress = progress,
                     .text = g_string_new(NULL),
                     .undecoded = g_string_new(NULL)};
    return read_first_chunk(input, error) ? g_steal_pointer(&input) : NULL;
}

Input *input_of_converter(int pipe, const char *name, Progress progress, GError **error) {
    return input_new(pipe, name, true, progress, error);
}

Input *input_open(const char *path, Progress progress, GError **error) {
    bool standard = strcmp(path, "-") == 0;
    int descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_input(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    Input *input = input_new(descriptor, standard ? "standard input" : path, false, progress, error);
    if (input) input->is_named_file = !standard && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return input;
}

void input_close(Input *input) {
    if (!input) return;
    gzclose(input->file);
    if (input->utf16) g_iconv_close(input->utf16);
    g_string_free(input->text, true);
    g_string_free(input->undecoded, true);
    g_free(input->name);
    g_free(input);
}

const char *input_name(const Input *input) {
    return input->name;
}

const char *input_path(const Input *input) {
    return input->is_named_file && gzdirect(input->file) ? input->name : NULL;
}

Progress input_progress(const Input *input) {
    return input->progress;
}

bool input_peek(Input *input, size_t least, Window *window, GError **error) {
    while (input->text->len - input->consumed < least && !input->ended) {
        if (least > MOST_WINDOW_BYTES)
            return fail_input(error, "%s: a single line or value is over the limit of %zu MiB", input->name,
                              MOST_WINDOW_BYTES >> 20);
        g_string_erase(input->text, 0, (gssize)input->consumed);
        input->consumed = 0;
        if (!read_chunk(input, input->utf16 ? input->undecoded : input->text, error)) return false;
        if (input->utf16 && !decode_utf16(input, error)) return false;
    }
    *window = (Window){input->text->str + input->consumed, input->text->len - input->consumed};
    return true;
}

void input_consume(Input *input, size_t length) {
    input->consumed += length;
}
