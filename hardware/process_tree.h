// A process and its descendants, as /proc shows them.
#pragma once

#include "base/units.h"

#include <sys/types.h>

typedef struct {
    double user_ns, kernel_ns;
} CpuTime;

// pid_t: `root` and all below it, parents first, but for `skipped`. The caller frees them.
GArray *process_tree(pid_t root, pid_t skipped);

// What these processes have used, with the children that they have waited for. Each figure is cut to a clock tick.
CpuTime processes_cpu_time(const pid_t *processes, size_t count);
