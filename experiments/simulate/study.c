#include "experiments/simulate/study.h"

#include "sim/plan.h"

#include <omp.h>

typedef struct {
    Sampler sampler;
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

static bool share_timeline(const Sampler *a, const Sampler *b) {
    return a->clock == b->clock && a->drop_idle == b->drop_idle && g_strcmp0(a->event, b->event) == 0;
}

const IndexedTimeline *study_timeline(const Study *study, const Sampler *sampler, GError **error) {
    for (size_t i = 0; i < study->timelines->len; i++) {
        const Prepared *prepared = study->timelines->pdata[i];
        if (share_timeline(&prepared->sampler, sampler)) return prepared->timeline;
    }
    IndexedTimeline *timeline = indexed_timeline_new(study->workload, sampler_metric(sampler), study->inclusive, error);
    if (timeline)
        g_ptr_array_add(study->timelines,
                        g_memdup2(&(Prepared){*sampler, timeline, theory_new(timeline), NULL}, sizeof(Prepared)));
    return timeline;
}

static Prepared *prepared_for(const Study *study, const IndexedTimeline *timeline) {
    for (size_t i = 0; i < study->timelines->len; i++) {
        Prepared *prepared = study->timelines->pdata[i];
        if (prepared->timeline == timeline) return prepared;
    }
    g_assert_not_reached();
}

Theory *study_theory(const Study *study, const IndexedTimeline *timeline) {
    return prepared_for(study, timeline)->theory;
}

bool study_plan(const Study *study, const Setup *setup, Plan *plan, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    if (!timeline || !plan_outline(timeline, setup, plan, error)) return false;
    if (plan->method == METHOD_ENGINE) return true;
    Prepared *prepared = prepared_for(study, timeline);
    if (!prepared->table) prepared->table = phase_table_new(timeline);
    plan->table = prepared->table;
    return true;
}
