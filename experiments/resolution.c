#include "experiments/resolution.h"

// Periods that are this close are the same, as 99 Hz and 10.101 ms are.
#define SAME_PERIOD 0.99
// A sampler that takes one in m of the recording's samples misses about 1 / m of its real variance.
#define FLATTERED_PERIODS 3

// Only the shares matter to it.
static bool is_independent(const Sampler *sampler) {
    return sampler->type == &POISSON_SAMPLER && !sampler->tick;
}

bool recording_flatters(const Workload *workload, const Sampler *sampler) {
    return workload_is_recording(workload) && workload->resolution != NEVER && !is_independent(sampler) &&
           sampler->period / FLATTERED_PERIODS < workload->resolution;
}

bool check_resolves(const Workload *workload, const char *what, double time, GError **error) {
    if (time == 0 || time >= SAME_PERIOD * (double)workload->resolution) return true;
    if (workload->resolution == NEVER)
        return fail_input(error,
                          "%s: %s has only shares, and knows nothing of when each function ran; use a recording with "
                          "timestamps, or a trace",
                          what, workload->name);
    return fail_input(error,
                      "%s: %s knows nothing faster than its own period of %s, and this turns on %s; record at a higher "
                      "rate, or use a trace",
                      what, workload->name, time_text(workload->resolution).text, time_text(llround(time)).text);
}

bool check_resolves_setup(const Workload *workload, const Setup *setup, GError **error) {
    if (!workload_is_recording(workload)) return true;
    const Sampler *sampler = &setup->sampler;
    bool needs_only_shares = is_independent(sampler) || (workload->resolution == NEVER && sampler_cannot_lock(sampler));
    g_autofree char *sampling = setup->preset ? g_strconcat("--profiler ", setup->preset->name, NULL)
                                              : g_strconcat("--sampler ", sampler->type->name, NULL);
    return check_resolves(workload, "--skid", distribution_mean(&sampler->skid), error) &&
           (needs_only_shares || sampler->event ||
            check_resolves(workload, sampling, fmax(sampler_mean_gap(sampler), (double)sampler->tick), error));
}
