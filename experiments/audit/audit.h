// Is a real profiler accurate on a workload, and does its preset predict what it does?
#pragma once

#include "experiments/audit/agreement.h"
#include "experiments/simulate/study.h"
#include "hardware/profilers.h"

// The model is held to this many of the largest functions.
enum { MOST_AUDITED = 8 };

typedef struct {
    const RealProfiler *profiler;
    const Preset *assumed; // predicts in place of the profiler's own, at the same period; or NULL
    Time period, duration; // 0 for the usual
    uint64_t runs, seed;
} AuditRequest;

typedef struct {
    const char *name;      // borrowed from the workload
    double true_share;     // the mean of the runs', as are the next two
    double mean;           // NAN with no sample
    double mean_predicted; // the truth, plus the model's mean error
    double worst_error;    // of a run
    Agreement bias, rmse;  // these differ only among the MOST_AUDITED
    bool wrong;            // beyond sampling noise, in some run or in all together
} AuditedFunction;

typedef enum { ACCURATE, INACCURATE, ACCURACY_UNKNOWN } Accuracy;
typedef enum { MODEL_AGREES, MODEL_DISAGREES, MODEL_FEW_SAMPLES, MODEL_BUSY } ModelVerdict;

typedef struct {
    const Workload *workload;
    const RealProfiler *profiler;
    char *version; // or NULL
    Setup setup;   // of the prediction
    uint64_t runs;
    double samples;           // in the workload's functions, in all runs
    double samples_elsewhere; // and not idle
    Agreement accounted;      // a run's samples times the period, over the time that they should stand for
    double absent;            // the share of the program's CPU time that something else took
    double margin;            // the error in a mean that could pass for accurate
    Accuracy accuracy;
    ModelVerdict verdict;
    size_t function_count;
    AuditedFunction functions[];
} Audit;

// Builds the program, records it `runs` times, and simulates the same.
Audit *audit(const Workload *workload, const AuditRequest *request, Progress progress, GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

// The length of a run: as asked, or enough for some hundreds of samples.
Time audit_duration(const Workload *workload, const AuditRequest *request);
