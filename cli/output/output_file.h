// A file that takes its name only once it is whole, so that a failed run leaves an older one as it was.
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;
    char *draft; // NULL for a pipe or a device, which is written directly
} OutputFile;

// "-" is standard output.
OutputFile *output_file_open(const char *path, GError **error);

// Fails where any write so far has failed.
bool output_file_flush(OutputFile *file, GError **error);
bool output_file_commit(OutputFile *file, GError **error);

// Discards what was not committed.
void output_file_free(OutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputFile, output_file_free)
