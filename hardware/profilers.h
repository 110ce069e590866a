// The real profilers that simprof can run on an emitted program.
#pragma once

#include "base/progress.h"
#include "sim/setup.h"

typedef struct {
    const char *language, *source;
    const char *build;  // NULL where there is nothing to build
    bool one_at_a_time; // a global lock lets one thread run, and the others sleep on it
    bool warms_up;      // its compiler runs beside the program at first, and delays a sampling thread
} Toolchain;

typedef struct {
    const char *name; // its preset's, if it has one
    const Toolchain *toolchain;
    const char *needs;   // programs, with | between those that would each do
    const char *install; // how to get them
    const char *version; // a command that prints it
    const char *command; // records the program in PROFILE_FILE. RATE is as in its preset
    // What docs/audit.md found.
    const char *measured; // the version
    const char *bias;     // that no interval allows for; NULL for none
} RealProfiler;

#define PROFILE_FILE "profile"

extern const RealProfiler REAL_PROFILERS[];
extern const Choices REAL_PROFILER_CHOICES;

// NULL where it is none of them.
const RealProfiler *real_profiler_named(const char *name);

// NULL for simprof record.
const Preset *real_profiler_preset(const RealProfiler *profiler);

// How it is held to sample.
Sampler real_profiler_sampler(const RealProfiler *profiler);

// Fails with the program that is missing, and how to get it.
bool check_installed(const RealProfiler *profiler, GError **error);

// Writes the source into a scratch folder, and builds it.
bool build_program(const RealProfiler *profiler, const char *folder, const char *source, Progress progress,
                   GError **error);

// Runs it under the profiler, at the setup's period and duration. That leaves PROFILE_FILE, and the truth in
// TOOL_OUTPUT.
bool profile_program(const RealProfiler *profiler, const char *folder, const Setup *setup, uint32_t seed,
                     Progress progress, GError **error);
