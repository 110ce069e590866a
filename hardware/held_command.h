// A command whose process exists but has not yet begun, so that a profiler can attach before its first instruction.
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    pid_t pid;
    int gate; // a socket: one byte lets it go, and an errno comes back where it cannot run
} HeldCommand;

// No shell sees the words. With `output_to_stderr`, its standard output goes there.
bool held_command_start(HeldCommand *held, const char *const *words, bool output_to_stderr, GError **error);

// Either of these ends the hold. After a failure or a cancellation, the process is gone.
bool held_command_release(HeldCommand *held, GError **error);
void held_command_cancel(HeldCommand *held);

// In a new process: undoes what simprof did to its own signals.
void restore_default_signals(void);
