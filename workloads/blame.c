#include "workloads/blame.h"

void blame_configure(Workload *workload, Blame blame) {
    size_t count = workload->activities->len;
    size_t shift = !blame.precise + (distribution_is_random(&blame.instructions) ? 0 : blame.instructions.first);
    workload->instruction_skid = blame.instructions;
    bool warns = false;
    for (size_t i = 0; i < count; i++) {
        Activity *activity = &g_array_index(workload->activities, Activity, i);
        if (workload_is_instructions(workload))
            activity->blamed = workload_activity(workload, (i + shift) % count)->stack;
        if (!blame.precise && !blame.played) continue;
        warns |= !blame.precise && (activity->uninterruptible || !distribution_is_zero(&activity->skid));
        activity->uninterruptible = false;
        activity->skid = constant_time(0);
    }
    if (warns)
        g_ptr_array_add(workload->warnings, g_strdup("a program cannot hold off interrupts, so uninterruptible steps "
                                                     "and those with skid are played and predicted as ordinary ones"));
}
