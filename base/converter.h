// Another program that turns a file into text which simprof reads. No shell comes between.
#pragma once

#include "base/input.h"

// A file that such a program can open: the input's own, or a copy of what came through a pipe or from gzip.
typedef struct {
    char *path;   // absolute
    char *folder; // of a copy or a link, which goes with it; else NULL
} PlainFile;

// Nothing of `input` may have been consumed. `suffix` is an ending that the program insists on, or "".
PlainFile *plain_file_new(Input *input, const char *suffix, GError **error);
void plain_file_free(PlainFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlainFile, plain_file_free)

typedef struct Converter Converter;

// Messages name `source`, and `package` where the program is missing. `words` ends with NULL.
Converter *converter_start(const char *const *words, const char *package, const Input *source, GError **error);
Input *converter_output(Converter *converter);

// Waits for its end. `read` is whether its output was read without error; the program's own failure replaces that.
bool converter_finish(Converter *converter, bool read, GError **error);

// Stops it, if it still runs.
void converter_free(Converter *converter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Converter, converter_free)
