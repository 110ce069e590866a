// The one place that opens files to read. It undoes gzip and a byte-order mark, so readers see plain UTF-8.
#pragma once

#include "base/error.h"
#include "base/progress.h"

#include <stdint.h>

#define MOST_INPUT_BYTES ((uint64_t)16 << 30) // after gunzip
#define MOST_WINDOW_BYTES ((size_t)64 << 20)

typedef struct Input Input;

// "-" is standard input. Progress follows the bytes read.
Input *input_open(const char *path, Progress progress, GError **error);
// Takes over the pipe from a program of base/converter.h.
Input *input_of_converter(int pipe, const char *name, Progress progress, GError **error);
void input_close(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_close)

// What messages call it.
const char *input_name(const Input *input);

// The file that holds these very bytes. NULL for a pipe, or a file that is compressed.
const char *input_path(const Input *input);
Progress input_progress(const Input *input);

// Bytes read and not yet consumed. A NUL follows them; they may be changed in place, and last until the next peek.
typedef struct {
    char *bytes;
    size_t length;
} Window;

// At least `least` bytes, or all that are left. Asking for more than MOST_WINDOW_BYTES is refused.
bool input_peek(Input *input, size_t least, Window *window, GError **error);
void input_consume(Input *input, size_t length);
