// The options that make a Setup: when samples fall due, and what happens to them after that.
#pragma once

#include "cli/command.h"
#include "sim/setup.h"

extern const OptionGroup SAMPLER_OPTIONS, DELIVERY_OPTIONS;
extern const Choices IDLE_CHOICES; // by whether idle samples are dropped

typedef struct {
    const Workload *workload;
    Distribution skid;
    Machine *machine; // --machine is read into it, and the setups point to it
    Time duration;    // the default; 0 for simulate's
    bool one_sampler; // `fixed` alone, where no option says otherwise
    bool swept;       // the command reads --period, --rate, --jitter, --duration and --skid itself
} SetupRequest;

// Refuses options that do not go together. It needs no workload, which may take long to read.
bool check_sampler_options(const Arguments *arguments, GError **error);

// Adds a Setup for each sampler of each profiler, and notes the settings and any warnings in the report.
bool read_setups(const Arguments *arguments, const SetupRequest *request, GArray *setups, Report *report,
                 GError **error);

// "period" or "rate", whichever was given, and the parser of its values.
const char *period_option(const Arguments *arguments);
TimeParser *period_parser(const Arguments *arguments);

bool parse_duration(const char *text, Time *duration, GError **error);
bool check_jitter(const Sampler *sampler, GError **error);

// --period or --rate, for a command that simulates no --event. `period` stays as it is where neither is given.
bool read_period(const Arguments *arguments, Time *period, GError **error);

// The same for a real timer, from the shortest that the kernel delivers up to `longest`.
bool read_real_period(const Arguments *arguments, Time longest, Time *period, GError **error);
