#include "workloads/thread_layout.h"

// Each thread counts its own visits for `every`.
#define MOST_VISIT_COUNTS 2e7

typedef struct {
    uint32_t pooled, fresh;
} Helpers;

// The widest parallel steps that lie within `depth` others.
static void find_widest(const Step *step, size_t depth, Helpers *widest) {
    if (step->threads && depth == 0) {
        uint32_t *most = step->fresh ? &widest->fresh : &widest->pooled;
        *most = MAX(*most, step->threads);
        return;
    }
    for (size_t i = 0; step->steps && i < step->steps->len; i++)
        find_widest(step_in(step, i), depth - (step->threads > 0), widest);
}

static void add_threads(Workload *workload, WorkloadThread thread, uint32_t count) {
    for (; count > 0 && workload->threads->len <= MOST_WORKLOAD_THREADS; count--)
        g_array_append_val(workload->threads, thread);
}

static size_t depth_of(const Workload *workload, uint32_t thread) {
    size_t depth = 0;
    while ((thread = workload_thread(workload, thread)->parent) != NO_THREAD) depth++;
    return depth;
}

bool lay_out_threads(Workload *workload, GError **error) {
    GArray *threads = workload->threads;
    for (size_t i = 0; i < workload->loops->len; i++) {
        const ThreadLoop *loop = workload->loops->pdata[i];
        add_threads(workload, (WorkloadThread){loop, NO_THREAD, .fresh = !loop->pass}, loop->count);
    }
    Helpers widest = {0};
    for (uint32_t i = 0; i < threads->len; i++) {
        WorkloadThread *thread = &g_array_index(threads, WorkloadThread, i);
        const ThreadLoop *loop = thread->loop;
        size_t depth = depth_of(workload, i);
        if (loop->pass && (i == 0 || thread[-1].loop != loop || depth_of(workload, i - 1) != depth)) {
            widest = (Helpers){0};
            find_widest(loop->pass, depth, &widest);
        }
        thread->first_pooled = threads->len;
        thread->first_fresh = threads->len + widest.pooled;
        add_threads(workload, (WorkloadThread){loop, i, .fresh = false}, widest.pooled);
        add_threads(workload, (WorkloadThread){loop, i, .fresh = true}, widest.fresh);
    }
    if (threads->len > MOST_WORKLOAD_THREADS)
        return fail_input(error, "over the limit of %s threads at once", count_text(MOST_WORKLOAD_THREADS).text);
    return (double)threads->len * workload->steps->len <= MOST_VISIT_COUNTS ||
           fail_input(error, "%s threads times %s steps is over the limit of %s", count_text(threads->len).text,
                      count_text(workload->steps->len).text, count_text(MOST_VISIT_COUNTS).text);
}

char *thread_name(const Workload *workload, uint32_t index) {
    const WorkloadThread *thread = workload_thread(workload, index);
    if (thread->parent == NO_THREAD) {
        uint32_t first = index;
        while (first > 0 && workload_thread(workload, first - 1)->loop == thread->loop) first--;
        return thread->loop->count == 1 ? g_strdup(thread->loop->name)
                                        : g_strdup_printf("%s %u", thread->loop->name, index - first + 1);
    }
    const WorkloadThread *parent = workload_thread(workload, thread->parent);
    bool has_one_parent = thread->parent == 0 && parent->first_pooled == 1;
    g_autofree char *whose = has_one_parent ? NULL : thread_name(workload, thread->parent);
    return g_strdup_printf("%s%s%s %u", whose ? whose : "", whose ? "/" : "", thread->fresh ? "fresh" : "pool",
                           index + 1 - (thread->fresh ? parent->first_fresh : parent->first_pooled));
}

bool workload_has_fresh_threads(const Workload *workload) {
    for (size_t i = 0; i < workload->threads->len; i++)
        if (workload_thread(workload, i)->fresh) return true;
    return false;
}
