// What the setups of one question share: the workload, the intervals, and how the trials are run.
#pragma once

#include "base/progress.h"
#include "experiments/simulate/result.h"
#include "sim/theory/theory.h"

typedef struct {
    void (*call)(void *context, const Setup *setup, const TrialOutcome *outcome);
    void *context;
    bool any_order; // it may be called from several threads at once; otherwise trials come one by one, in order
    double work;    // for each function of a trial; see sim/work.h
} TrialListener;

typedef struct {
    const Workload *workload;
    bool inclusive;
    const IntervalMethod *methods[MOST_INTERVAL_METHODS];
    size_t method_count;
    double confidence;
    uint64_t trials; // see affordable_trials
    int threads;
    bool skips_theory; // where nothing reads it, since it can take longer than the trials
    TrialListener listener;
    GPtrArray *timelines; // made as needed, and shared by copies of this struct
} Study;

Study study_new(const Workload *workload, bool inclusive);
void study_clear(Study *study);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)

// A copy for trials on the side: no intervals, no listener, and this many trials. It is not to be cleared.
Study study_aside(const Study *study, uint64_t trials);

// These last as long as the study.
const IndexedTimeline *study_timeline(const Study *study, const Sampler *sampler, GError **error);
Theory *study_theory(const Study *study, const Sampler *sampler); // once study_timeline has succeeded

// A plan (sim/plan.h) that is ready to run.
struct Plan;
bool study_plan(const Study *study, const Setup *setup, struct Plan *plan, GError **error);
