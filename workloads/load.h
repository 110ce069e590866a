// From what a user gives --workload to a finished workload.
#pragma once

#include "base/choice.h"
#include "base/progress.h"
#include "workloads/blame.h"

#define DEFAULT_WORKLOAD "square-wave"

extern const Choices BUILTIN_WORKLOADS;

typedef struct {
    const char *source; // a built-in's name, a file of any kind, or steps such as hot=200us,rest=800us
    Time loop;          // a period for its steps, or 0
    const char *tid;    // a trace's thread, or NULL
    Progress progress;
    Blame blame;
    bool inclusive; // a recording keeps its callers
    bool no_files;  // the source is a built-in's name or steps, whatever files there are
} WorkloadRequest;

// Nothing changes a workload after this.
Workload *workload_load(const WorkloadRequest *request, GError **error);
