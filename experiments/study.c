#include "experiments/study.h"

#include <omp.h>

typedef struct {
    Sampler sampler;
    Course *course;
    Theory *theory;
} Prepared;

static void free_prepared(void *prepared) {
    theory_free(((Prepared *)prepared)->theory);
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
        g_ptr_array_add(study->courses, g_memdup2(&(Prepared){*sampler, course, theory_new(course)}, sizeof(Prepared)));
    return course;
}

Theory *study_theory(const Study *study, const Course *course) {
    for (size_t i = 0; i < study->courses->len; i++) {
        const Prepared *prepared = study->courses->pdata[i];
        if (prepared->course == course) return prepared->theory;
    }
    g_assert_not_reached();
}
