#include "hardware/playable.h"

// A change of step takes some 50 ns, which is a few percent of this.
#define SHORTEST_STEP (2 * MICROSECOND)
// Real traces always hold some slivers.
#define MOST_SHARE_IN_SLIVERS 0.05

#define REASON "too short to play faithfully, as a change of step takes time itself"

static bool check_steps(const Workload *workload, GError **error) {
    for (size_t i = 0; i < workload->steps->len; i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (step->steps || step->mean_runs == 0) continue;
        double length = distribution_mean(&step->time) * step_runs_joined(step);
        if (length == 0 || length >= SHORTEST_STEP) continue;
        return fail_input(error,
                          "--workload: step '%s' takes %s, " REASON ". Give each step %s or more, scaling the period "
                          "alike, or use simprof simulate",
                          stacks_name(workload->stacks, stacks_top(workload->stacks, step->stack)),
                          time_text((Time)length).text, time_text(SHORTEST_STEP).text);
    }
    return true;
}

static void add_slivers(const Workload *workload, const Timeline *timeline, double *busy, double *slivers) {
    for (size_t i = 0; i < timeline->ends->len; i++) {
        Time length = g_array_index(timeline->ends, Time, i) - (i ? g_array_index(timeline->ends, Time, i - 1) : 0);
        if (workload_activity(workload, g_array_index(timeline->activities, uint32_t, i))->blocked) continue;
        *busy += (double)length;
        if (length < SHORTEST_STEP) *slivers += (double)length;
    }
}

static bool check_trace(const Workload *workload, GError **error) {
    double busy = 0, slivers = 0;
    add_slivers(workload, &workload->timeline, &busy, &slivers);
    for (size_t i = 0; i < workload->loops->len; i++)
        add_slivers(workload, &((const ThreadLoop *)workload->loops->pdata[i])->timeline, &busy, &slivers);
    if (slivers <= MOST_SHARE_IN_SLIVERS * busy) return true;
    return fail_input(error,
                      "--workload: %s of this trace's busy time is in steps under %s, " REASON
                      ". Use a coarser trace, or simprof simulate",
                      percent_text(slivers / busy).text, time_text(SHORTEST_STEP).text);
}

bool check_playable(const Workload *workload, GError **error) {
    return workload_is_trace(workload) ? check_trace(workload, error) : check_steps(workload, error);
}
