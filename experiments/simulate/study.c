#include "experiments/simulate/study.h"

#include "sim/plan.h"

#include <omp.h>

typedef struct {
    Metric metric;
    IndexedTimeline *timeline;
    Theory *theory;
    PhaseTable *table; // once a kernel has needed it
} Prepared;

static void free_prepared(void *prepared) {
    theory_free(((Prepared *)prepared)->theory);
    phase_table_free(((Prepared *)prepared)->table);
    indexed_timeline_free(((Prepared *)prepared)->timeline);
    g_free(prepared);
}

Study study_new(const Workload *workload, bool inclusive) {
    return (Study){.workload = workload,
                   .inclusive = inclusive,
                   .confidence = 0.95,
                   .threads = omp_get_max_threads(),
                   .timelines = g_ptr_array_new_with_free_func(free_prepared)};
}

void study_clear(Study *study) {
    g_clear_pointer(&study->timelines, g_ptr_array_unref);
}

Study study_aside(const Study *study, uint64_t trials) {
    Study aside = *study;
    aside.method_count = 0;
    aside.trials = trials;
    aside.listener = (TrialListener){0};
    return aside;
}

static Prepared *prepare(const Study *study, const Sampler *sampler, GError **error) {
    Metric metric = sampler_metric(sampler);
    for (size_t i = 0; i < study->timelines->len; i++) {
        Prepared *known = study->timelines->pdata[i];
        if (known->metric.clock == metric.clock && known->metric.drop_idle == metric.drop_idle &&
            g_strcmp0(known->metric.event, metric.event) == 0)
            return known;
    }
    IndexedTimeline *timeline = indexed_timeline_new(study->workload, metric, study->inclusive, error);
    if (!timeline) return NULL;
    Prepared *made = g_memdup2(&(Prepared){metric, timeline, theory_new(timeline), NULL}, sizeof(Prepared));
    g_ptr_array_add(study->timelines, made);
    return made;
}

const IndexedTimeline *study_timeline(const Study *study, const Sampler *sampler, GError **error) {
    const Prepared *prepared = prepare(study, sampler, error);
    return prepared ? prepared->timeline : NULL;
}

Theory *study_theory(const Study *study, const Sampler *sampler) {
    return prepare(study, sampler, NULL)->theory;
}

bool study_plan(const Study *study, const Setup *setup, Plan *plan, GError **error) {
    Prepared *prepared = prepare(study, &setup->sampler, error);
    if (!prepared || !plan_outline(prepared->timeline, setup, plan, error)) return false;
    if (!plan_needs_table(plan)) return true;
    if (!prepared->table) prepared->table = phase_table_new(prepared->timeline);
    plan->table = prepared->table;
    return true;
}
