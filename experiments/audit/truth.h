// The true shares of a run, as simprof play and the programs that it emits print them.
#pragma once

#include "base/input.h"

typedef struct {
    char *name;
    char *symbol; // in an emitted program; else NULL
    double share;
    double cpu_s, wall_s; // NAN where not given
} TrueShare;

typedef struct {
    GArray *functions;      // TrueShare
    double on_creators_cpu; // the share of new threads that started there; NAN where not given
    bool inclusive;
    bool complete; // it lists all of the workload's functions, and not just some
} Truth;

// Lines around the JSON are passed over, as a profiler may share the program's output. `inclusive` is for a file that
// does not say.
Truth *truth_read(const char *path, bool inclusive, GError **error);
void truth_free(Truth *truth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Truth, truth_free)

static inline TrueShare *truth_function(const Truth *truth, size_t index) {
    return &g_array_index(truth->functions, TrueShare, index);
}
