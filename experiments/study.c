#include "experiments/study.h"

#include "sim/plan.h"

#include <omp.h>

typedef struct {
    Sampler sampler;
    Course *course;
    Theory *theory;
    Dial *dial; // once a kernel has needed it
} Prepared;

static void free_prepared(void *prepared) {
    theory_free(((Prepared *)prepared)->theory);
    dial_free(((Prepared *)prepared)->dial);
    course_free(((Prepared *)prepared)->course);
    g_free(prepared);
}

Study study_new(const Workload *workload, bool inclusive) {
    return (Study){.workload = workload,
                   .inclusive = inclusive,
                   .confidence = 0.95,
                   .threads = omp_get_max_threads(),
                   .courses = g_ptr_array_new_with_free_func(free_prepared)};
}

void study_clear(Study *study) {
    g_clear_pointer(&study->courses, g_ptr_array_unref);
}

Study study_aside(const Study *study, uint64_t trials) {
    Study aside = *study;
    aside.method_count = 0;
    aside.trials = trials;
    aside.listener = (TrialListener){0};
    return aside;
}

const Course *study_course(const Study *study, const Sampler *sampler, GError **error) {
    for (size_t i = 0; i < study->courses->len; i++) {
        const Prepared *prepared = study->courses->pdata[i];
        if (course_is_shared(&prepared->sampler, sampler)) return prepared->course;
    }
    Course *course = course_new(study->workload, sampler, study->inclusive, error);
    if (course)
        g_ptr_array_add(study->courses,
                        g_memdup2(&(Prepared){*sampler, course, theory_new(course), NULL}, sizeof(Prepared)));
    return course;
}

static Prepared *prepared_for(const Study *study, const Course *course) {
    for (size_t i = 0; i < study->courses->len; i++) {
        Prepared *prepared = study->courses->pdata[i];
        if (prepared->course == course) return prepared;
    }
    g_assert_not_reached();
}

Theory *study_theory(const Study *study, const Course *course) {
    return prepared_for(study, course)->theory;
}

bool study_plan(const Study *study, const Setup *setup, Plan *plan, GError **error) {
    const Course *course = study_course(study, &setup->sampler, error);
    if (!course || !plan_outline(course, setup, plan, error)) return false;
    if (plan->method == METHOD_ENGINE) return true;
    Prepared *prepared = prepared_for(study, course);
    if (!prepared->dial) prepared->dial = dial_new(course);
    plan->dial = prepared->dial;
    return true;
}
