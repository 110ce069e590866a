// Profiles a real program under the staggered sampler, into a perf.data file.
#pragma once

#include "hardware/profiled_run.h"

#define LONGEST_RECORD_PERIOD (10 * SECOND)
enum { MOST_RECORDED_RUNS = 1000 };

typedef struct {
    Target target;
    Time period;
    size_t timers;
    uint64_t seed;
    const char *call_graph; // as perf takes it; NULL for none
} RecordRequest;

typedef struct {
    ProfiledRun run;
    bool has_samples;
    char *path; // where it was kept; NULL where there was nothing to keep
} Recorded;

void recorded_clear(Recorded *recorded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorded, recorded_clear)

// Records the run of this number. A file at `path` becomes `path`.old, unless the program failed: then it stays, and
// the new recording gets a name of its own.
bool record(const RecordRequest *request, uint64_t number, const char *path, Recorded *recorded, GError **error);
