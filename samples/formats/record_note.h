// What simprof record knows and perf.data has no place for. It is one line at the end of the file, past all that perf's
// own offsets point to, so perf and other readers never see it.
#pragma once

#include "base/error.h"

typedef struct {
    double period_ns;         // of all timers together
    double cpu_time_ns;       // the program's, in the modes that were sampled
    double cpu_time_error_ns; // its standard error
    double kernel_time_ns;    // where the kernel could not be sampled; otherwise 0
} RecordNote;

bool record_note_append(const char *path, const RecordNote *note, GError **error);

// False where the file has none.
bool record_note_read(const char *path, RecordNote *note);
