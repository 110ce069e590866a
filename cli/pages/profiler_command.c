#include "cli/pages/profiler_command.h"

#include "experiments/record.h"
#include "sim/samplers/staggered.h"

#include <string.h>

ShortText period_option_text(Time period) {
    Time rate = MAX((SECOND + period / 2) / period, 1);
    ShortText as_rate, as_period;
    g_snprintf(as_rate.text, sizeof as_rate.text, "--rate %" G_GINT64_FORMAT "%s", rate % 1000 ? rate : rate / 1000,
               rate % 1000 ? "Hz" : "kHz");
    g_snprintf(as_period.text, sizeof as_period.text, "--period %s", time_option_text(period).text);
    bool is_whole = (SECOND + rate / 2) / rate == period;
    return is_whole && strlen(as_rate.text) + 1 < strlen(as_period.text) ? as_rate : as_period;
}

char *record_command(const Setup *setup, const char *length) {
    const Sampler *sampler = &setup->sampler;
    if (sampler->type != &STAGGERED_SAMPLER || sampler->event || sampler->tick || sampler->period < SHORTEST_TIMER ||
        sampler->period > LONGEST_RECORD_PERIOD)
        return NULL;
    unsigned count = sampler_cadence(sampler).timers;
    g_autofree char *timers = count == DEFAULT_TIMERS ? g_strdup("") : g_strdup_printf(" --timers %u", count);
    return g_strdup_printf("simprof record %s%s%s -- COMMAND", period_option_text(sampler->period).text, timers,
                           length);
}

char *profiler_command(const Setup *setup, uint64_t passes) {
    const Preset *preset = setup->preset;
    if (preset && preset->sampler.type == setup->sampler.type)
        return preset_command(preset, setup->sampler.period, setup->duration);
    g_autofree char *length = passes ? g_strdup_printf(" --runs %" G_GUINT64_FORMAT, passes)
                                     : g_strconcat(" --duration ", time_option_text(setup->duration).text, NULL);
    return setup->sampler.clock == CLOCK_CPU ? record_command(setup, passes == 1 ? "" : length) : NULL;
}
