#include "workloads/loop_of_shares.h"

Workload *loop_of_shares(const double *shares, size_t count, double length, GError **error) {
    g_autoptr(Workload) workload = workload_new("a made-up loop");
    double reached = 0;
    for (size_t i = 0; i < count; i++) {
        Time begin = llround(reached * length), end = llround((reached += shares[i]) * length);
        g_autofree char *name = g_strdup_printf("f%zu", i + 1);
        step_make_leaf(workload, workload_add_step(workload, NULL, name), constant_time(end - begin), (Activity){0});
    }
    return workload_finish(workload, error) ? g_steal_pointer(&workload) : NULL;
}
