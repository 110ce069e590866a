// The real `perf record`, attached to running processes with one cpu-clock event for each timer.
#pragma once

#include "base/units.h"

#include <sys/types.h>

typedef struct {
    const Time *periods;
    size_t timers;
    bool samples_kernel;
    const char *call_graph; // as perf takes it; NULL for none
    const char *path;
} PerfRequest;

typedef struct {
    pid_t pid;   // 0 once it has been waited for
    int status;  // as waitpid then gave it
    int control; // a socket
    int log;     // what it printed
} PerfRecord;

// Whether perf is installed and may sample. A refusal names its cause and the cure.
bool perf_record_check(GError **error);

// Returns once the timers are running. `processes` holds pid_t.
bool perf_record_start(PerfRecord *perf, const PerfRequest *request, const GArray *processes, GError **error);

// Waits for the file to be finished. Fails where perf did, in its own words.
bool perf_record_stop(PerfRecord *perf, GError **error);

// Whether perf reads the file and finds no sample.
bool perf_data_is_empty(const char *path);
