#include "workloads/trace.h"

#include "base/choice.h"
#include "workloads/trace_timeline.h"

#include <string.h>

static int by_falling_spans(const void *a, const void *b) {
    size_t first = (*(TraceThread *const *)a)->spans, second = (*(TraceThread *const *)b)->spans;
    return (first < second) - (first > second);
}

static bool answers_to(const TraceThread *thread, const char *tid) {
    return strcmp(thread->tid, tid) == 0 || strcmp(thread->id, tid) == 0 || g_strcmp0(thread->name, tid) == 0;
}

// The threads that have spans, most first. With a `tid`, only those that it could mean.
static GPtrArray *find_threads(const TraceEvents *events, const char *tid) {
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < events->threads->len; i++) {
        TraceThread *thread = events->threads->pdata[i];
        if (thread->spans > 0 && (!tid || answers_to(thread, tid))) g_ptr_array_add(found, thread);
    }
    g_ptr_array_sort(found, by_falling_spans);
    return found;
}

static char *describe(const TraceThread *thread) {
    return g_strdup_printf("%s (%s%s%s span%s)", thread->id, thread->name ? thread->name : "", thread->name ? ", " : "",
                           count_text((double)thread->spans).text, thread->spans == 1 ? "" : "s");
}

static char *list_threads(const GPtrArray *threads) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < threads->len; i++) g_ptr_array_add(texts, describe(threads->pdata[i]));
    return choices_listed(&(Choices){texts->pdata, texts->len, sizeof(char *)});
}

static TraceThread *choose_thread(const TraceEvents *events, const char *tid, Workload *workload, GError **error) {
    g_autoptr(GPtrArray) all = find_threads(events, NULL), meant = find_threads(events, tid);
    if (all->len == 0) {
        fail_input(error, "no spans in it; only B, E and X events with a duration make a call stack");
        return NULL;
    }
    if (tid && meant->len != 1) {
        g_autofree char *list = list_threads(meant->len ? meant : all);
        fail_input(error, "--tid: %s '%s'. Use %s", meant->len ? "several threads are" : "no thread with spans is", tid,
                   list);
        return NULL;
    }
    g_autofree char *chosen = describe(meant->pdata[0]);
    workload->about = all->len == 1 ? g_strdup_printf("thread %s, the trace's only one", chosen)
                      : tid         ? g_strdup_printf("thread %s, one of %u", chosen, all->len)
                            : g_strdup_printf("thread %s, which has the most spans of %u; --tid picks another, or all",
                                              chosen, all->len);
    return meant->pdata[0];
}

static bool replay_all(Workload *workload, const TraceEvents *events, const GPtrArray *threads, GError **error) {
    if (threads->len > MOST_WORKLOAD_THREADS)
        return fail_input(error, "--tid all: it has %s threads, and the limit is %s; name one",
                          count_text(threads->len).text, count_text(MOST_WORKLOAD_THREADS).text);
    workload->about = g_strdup_printf("all %s threads", count_text(threads->len).text);
    return trace_lay_out(workload, (TraceThread *const *)threads->pdata, threads->len, events->names, error) &&
           workload_finish(workload, error);
}

static bool replay(Workload *workload, const TraceEvents *events, const char *tid, GError **error) {
    if (events->cut_short)
        g_ptr_array_add(workload->warnings, g_strdup("the trace is cut short; its events were read as far as they go"));
    bool wants_all = g_strcmp0(tid, "all") == 0;
    g_autoptr(GPtrArray) all = find_threads(events, NULL);
    if (wants_all && all->len > 1) return replay_all(workload, events, all, error);
    TraceThread *thread = choose_thread(events, wants_all ? NULL : tid, workload, error);
    if (!thread) return false;
    return (trace_lay_out(workload, &thread, 1, events->names, error) && workload_finish(workload, error)) ||
           fail_within(error, "thread %s: ", thread->id);
}

Workload *trace_read(Input *input, const char *tid, GError **error) {
    g_autoptr(TraceEvents) events = trace_events_read(input, error);
    if (!events) return NULL;
    g_autofree char *name = g_path_get_basename(input_name(input));
    g_autoptr(Workload) workload = workload_new(name);
    if (!replay(workload, events, tid, error)) {
        g_prefix_error(error, "%s: ", input_name(input));
        return NULL;
    }
    return g_steal_pointer(&workload);
}
