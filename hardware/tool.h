// Another program, such as a compiler or a profiler, run to its end in a scratch folder. No shell comes between.
#pragma once

#include "base/progress.h"
#include "base/units.h"

// The file of the folder that gets its standard output.
#define TOOL_OUTPUT "output"

// `line` is quoted as for a shell, and its program SELF is simprof. It is expected to take `length`, and is stopped if
// it takes far longer.
bool tool_run(const char *folder, const char *line, Time length, Progress progress, GError **error);

// The first number such as 1.19.8 that it prints, or NULL. The caller frees it.
char *tool_version(const char *folder, const char *line);

// A new folder under TMPDIR, which goes with all that is in it.
typedef char ScratchFolder;
ScratchFolder *scratch_folder_new(GError **error);
void scratch_folder_free(ScratchFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchFolder, scratch_folder_free)
