#include "cli/options/hardware_options.h"

const OptionGroup PERF_OPTIONS = {
    "Hardware", (const Option[]){
                    {"perf-event", "NAME", "cpu-clock, task-clock, or cycles where the CPU has a counter (cpu-clock)",
                     &EVENT_CHOICES},
                    {0},
                }};

bool read_perf_event(const Arguments *arguments, Report *report, EventSpec *event, GError **error) {
    size_t type = 0;
    if (!argument_choice(arguments, "perf-event", &type, error)) return false;
    *event = (EventSpec){&EVENT_TYPES[type], .precise = argument_given(arguments, "precise")};
    put_text(report->settings, "perf_event", event->type->name);
    put_flag(report->settings, "precise", event->precise);
    return !event->precise || !event->type->is_clock ||
           fail_input(error, "--precise is for a hardware counter; add --perf-event cycles");
}
