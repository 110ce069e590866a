#include "cli/options/recording_limits.h"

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

static bool check_time(const Workload *workload, const char *what, double time, GError **error) {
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

static bool check_setup(const Workload *workload, const Setup *setup, GError **error) {
    const Sampler *sampler = &setup->sampler;
    bool needs_only_shares = is_independent(sampler) || (workload->resolution == NEVER && sampler_cannot_lock(sampler));
    g_autofree char *sampling = setup->preset ? g_strconcat("--profiler ", setup->preset->name, NULL)
                                              : g_strconcat("--sampler ", sampler->type->name, NULL);
    return check_time(workload, "--skid", distribution_mean(&sampler->skid), error) &&
           (needs_only_shares || sampler->event ||
            check_time(workload, sampling, fmax(sampler_mean_gap(sampler), (double)sampler->tick), error));
}

bool check_recording_answers(const Arguments *arguments, const Workload *workload, const GArray *setups, Report *report,
                             GError **error) {
    if (!workload_is_recording(workload)) return true;
    if (argument_given(arguments, "tracing"))
        return fail_input(error, "--tracing: %s is a recording, which cannot count calls; use steps or a trace",
                          workload->name);
    Time window = 0;
    if (!argument_time(arguments, "window", &window, error) ||
        !check_time(workload, "--window", (double)window, error) ||
        (workload->resolution == NEVER &&
         !check_time(workload, "--spectrum", argument_given(arguments, "spectrum"), error)))
        return false;
    bool flatters = false;
    for (const Setup *setup = (const void *)setups->data, *end = setup + setups->len; setup < end; setup++) {
        if (!check_setup(workload, setup, error)) return false;
        flatters |= recording_flatters(workload, &setup->sampler);
    }
    if (report->format != FORMAT_TABLE)
        report_warning(report, "%s is %s.%s", workload->name, workload->about, flatters ? " " FLATTERY_WORDS : "");
    return true;
}
