// One run of a real program under perf record, with the CPU time that it used meanwhile.
#pragma once

#include "hardware/perf_record.h"
#include "hardware/process_tree.h"

typedef struct {
    const char *const *command; // ends with NULL. Where this is NULL, `pid` is already running
    pid_t pid;
    Time duration; // 0 for no limit
    bool output_to_stderr;
} Target;

typedef enum { ENDED_BY_ITSELF, ENDED_BY_DURATION, ENDED_BY_SIGNAL } Ending;

typedef struct {
    Ending ending;
    int status;         // of a command that ended by itself, as waitpid gave it; otherwise 0
    pid_t left_running; // a command that did not end when it was asked to; otherwise 0
    CpuTime used;
} ProfiledRun;

// SIGINT, SIGTERM and SIGHUP end the recording and are not passed to the caller's handlers.
bool profile_run(const Target *target, const PerfRequest *request, ProfiledRun *run, GError **error);
