#include "workloads/workload.h"

void timeline_append(Timeline *timeline, uint32_t activity, Time length) {
    size_t count = timeline->ends->len;
    Time end = timeline_length(timeline) + length;
    if (count > 0 && timeline_activity(timeline, count - 1) == activity) {
        g_array_index(timeline->ends, Time, count - 1) = end;
        return;
    }
    g_array_append_val(timeline->ends, end);
    g_array_append_val(timeline->activities, activity);
}

Time timeline_length(const Timeline *timeline) {
    return timeline->ends->len ? g_array_index(timeline->ends, Time, timeline->ends->len - 1) : 0;
}

static void clear_activity(void *activity) {
    g_free(((Activity *)activity)->events);
}

static void free_step(void *step) {
    if (((Step *)step)->steps) g_ptr_array_unref(((Step *)step)->steps);
    g_free(step);
}

static Timeline timeline_new(void) {
    return (Timeline){g_array_new(false, false, sizeof(Time)), g_array_new(false, false, sizeof(uint32_t))};
}

static void timeline_clear(Timeline *timeline) {
    g_clear_pointer(&timeline->ends, g_array_unref);
    g_clear_pointer(&timeline->activities, g_array_unref);
}

static void free_loop(void *loop) {
    timeline_clear(&((ThreadLoop *)loop)->timeline);
    g_free(((ThreadLoop *)loop)->name);
    g_free(loop);
}

Workload *workload_new(const char *name) {
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .name = g_strdup(name),
        .stacks = stacks_new(),
        .activities = g_array_new(false, true, sizeof(Activity)),
        .event_names = g_ptr_array_new_with_free_func(g_free),
        .steps = g_ptr_array_new_with_free_func(free_step),
        .timeline = timeline_new(),
        .loops = g_ptr_array_new_with_free_func(free_loop),
        .threads = g_array_new(false, false, sizeof(WorkloadThread)),
        .calls = g_array_new(false, true, sizeof(double)),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(workload->activities, clear_activity);
    return workload;
}

void workload_free(Workload *workload) {
    if (!workload) return;
    g_free(workload->name);
    g_free(workload->about);
    stacks_free(workload->stacks);
    g_array_unref(workload->activities);
    g_ptr_array_unref(workload->event_names);
    g_ptr_array_unref(workload->steps);
    timeline_clear(&workload->timeline);
    g_ptr_array_unref(workload->loops);
    g_array_unref(workload->threads);
    g_array_unref(workload->calls);
    g_ptr_array_unref(workload->warnings);
    g_free(workload->mean_time);
    g_free(workload);
}

uint32_t workload_add_activity(Workload *workload, Activity activity) {
    if (activity.blamed == STACK_EMPTY) activity.blamed = activity.stack;
    g_array_append_val(workload->activities, activity);
    return workload->activities->len - 1;
}

static Step *new_step(Workload *workload, Stack stack) {
    Step *step = g_new(Step, 1);
    *step = (Step){.number = workload->steps->len, .stack = stack, .repeat = 1, .every = 1, .chance = 1};
    g_ptr_array_add(workload->steps, step);
    return step;
}

Step *workload_add_step(Workload *workload, Step *caller, const char *name) {
    if (workload->steps->len == 0) new_step(workload, STACK_EMPTY);
    if (!caller) caller = g_ptr_array_index(workload->steps, 0);
    if (!caller->steps) caller->steps = g_ptr_array_new();
    Stacks *stacks = workload->stacks;
    Step *step =
        new_step(workload, name ? stacks_push(stacks, caller->stack, stacks_intern(stacks, name)) : caller->stack);
    g_ptr_array_add(caller->steps, step);
    return step;
}

static ThreadLoop *add_loop(Workload *workload, ThreadLoop loop) {
    g_ptr_array_add(workload->loops, g_memdup2(&loop, sizeof loop));
    return workload->loops->pdata[workload->loops->len - 1];
}

ThreadLoop *workload_add_loop(Workload *workload, const char *name) {
    return add_loop(workload, (ThreadLoop){g_strdup(name), 1, .pass = workload_add_step(workload, NULL, NULL)});
}

ThreadLoop *workload_add_traced_loop(Workload *workload, const char *name) {
    ThreadLoop *loop = add_loop(workload, (ThreadLoop){g_strdup(name), 1, .timeline = workload->timeline});
    workload->timeline = timeline_new();
    return loop;
}

void step_make_leaf(Workload *workload, Step *step, Distribution time, Activity activity) {
    activity.stack = step->stack;
    activity.run_time = distribution_is_random(&time) ? 0 : time.first;
    step->time = time;
    step->activity = workload_add_activity(workload, activity);
}

double workload_segments_in(const Workload *workload, double time) {
    double each_pass = workload_is_trace(workload) && !workload_has_threads(workload) ? workload->timeline.ends->len
                                                                                      : workload->pass_visits + 1;
    return time / workload->mean_pass * each_pass;
}
