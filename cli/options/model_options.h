// The options that describe a workload, its samplers and its runs, which mean the same in every command.
#pragma once

#include "cli/options/sampler_options.h"
#include "experiments/simulate/study.h"

extern const OptionGroup WORKLOAD_OPTIONS, RUN_OPTIONS;

// Where a command differs from simulate. Zeroes keep simulate's.
typedef struct {
    Time duration;
    uint64_t trials;
    bool one_sampler, swept; // see SetupRequest
    bool played;             // see Blame
    bool no_files;           // see WorkloadRequest
    const Workload *loaded;  // what --workload names, where the caller has it already
} ModelDefaults;

typedef struct {
    const Workload *workload;
    Workload *owned; // the same, unless it was loaded before
    Machine machine;
    Study study;    // its trials are 0 unless given
    GArray *setups; // Setup, one for each sampler of each profiler
} Model;

// Also notes the settings, and any warnings, in the report.
Model *model_read(const Arguments *arguments, ModelDefaults defaults, Report *report, GError **error);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

static inline Setup *model_setup(const Model *model, size_t index) {
    return &g_array_index(model->setups, Setup, index);
}
