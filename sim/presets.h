// When real profilers take their samples, as read from each one's source or manual.
#pragma once

#include "sim/samplers/sampler.h"

// How a profiler's rate is written on its command line, and so which periods it can have.
typedef enum { SET_NEVER, SET_IN_HZ, SET_IN_NS, SET_IN_US, SET_IN_MS, SET_IN_HEX_MS, SET_IN_DECIMAL_MS } RateSetting;

typedef struct {
    const char *name;
    Sampler sampler;
    RateSetting setting;
    bool cuts_to_us;                      // it cuts the period of a rate to whole microseconds
    Time shortest_period, longest_period; // 0 for none
    const char *command;                  // RATE and SECONDS stand for the settings
    const char *models, *leaves_out, *source;
} Preset;

extern const Preset PRESETS[];
extern const Choices PRESET_CHOICES;

// The nearest period that the profiler can be set to.
Time preset_nearest_period(const Preset *preset, Time period);

// The period that the profiler makes of a rate, which is given as its exact period.
Time preset_period_of_rate(const Preset *preset, Time period);

// The nearest period, as its command line takes it. The caller frees it.
char *preset_setting_text(const Preset *preset, Time period);

bool preset_can_have(const Preset *preset, Time period);

// Whether its command line takes a duration, but only in whole seconds.
bool preset_counts_seconds(const Preset *preset);

// The command line that records at these settings, or NULL where the profiler has none. The caller frees it.
char *preset_command(const Preset *preset, Time period, Time duration);
