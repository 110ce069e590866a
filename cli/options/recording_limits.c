#include "cli/options/recording_limits.h"

bool check_recording_answers(const Arguments *arguments, const Workload *workload, const GArray *setups, Report *report,
                             GError **error) {
    if (!workload_is_recording(workload)) return true;
    if (argument_given(arguments, "tracing"))
        return fail_input(error, "--tracing: %s is a recording, which cannot count calls; use steps or a trace",
                          workload->name);
    Time window = 0;
    if (!argument_time(arguments, "window", &window, error) ||
        !check_resolves(workload, "--window", (double)window, error) ||
        (workload->resolution == NEVER &&
         !check_resolves(workload, "--spectrum", argument_given(arguments, "spectrum"), error)))
        return false;
    bool flatters = false;
    for (const Setup *setup = (const void *)setups->data, *end = setup + setups->len; setup < end; setup++) {
        if (!check_resolves_setup(workload, setup, error)) return false;
        flatters |= recording_flatters(workload, &setup->sampler);
    }
    if (report->format != FORMAT_TABLE)
        report_warning(report, "%s is %s.%s", workload->name, workload->about, flatters ? " " FLATTERY_WORDS : "");
    return true;
}
