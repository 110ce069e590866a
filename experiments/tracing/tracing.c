// A call's two hooks cost c together, and each reads the clock halfway through. So c / 2 falls within the call and
// c / 2 within its caller:
//
//     measured self time of f = self time of f + c / 2 (calls of f + calls that f makes)
//
// Check value: a=10ns,b=90ns at c = 100 ns reads a as 60 / 200 = 30%.
#include "experiments/tracing/tracing.h"

// A mean pass, by stack.
typedef struct {
    const Workload *workload;
    const Labels *labels;
    size_t count;
    double *time;
    Stack *traced; // the nearest with hooks
    double period; // of the passes, where their wait counts; else 0
    Stack wait;
} Pass;

static size_t function_on_top(const Labels *labels, Label label) {
    return labels->credited[labels->first_credited[label]];
}

// The workload's own mean wait is rough where random passes can be late, so the trials' is taken instead.
static double mean_wait(const Workload *workload, const Result *sampled, const IndexedTimeline *timeline) {
    double wait = workload->mean_time[workload->idle];
    double share =
        sampled->functions[function_on_top(timeline->labels, timeline->true_label[workload->idle])].true_share;
    return workload_has_timeline(workload) || !(share < 1) ? wait : (workload->mean_pass - wait) * share / (1 - share);
}

static void add_times(Pass *pass, const Result *sampled, const IndexedTimeline *timeline) {
    const Workload *workload = pass->workload;
    for (uint32_t i = 0; i < workload->activities->len; i++) {
        const Activity *activity = workload_activity(workload, i);
        if (timeline->true_label[i] == LABEL_NONE) continue;
        pass->time[activity->stack] +=
            activity->ends_pass ? mean_wait(workload, sampled, timeline) : workload->mean_time[i];
        if (!activity->ends_pass) continue;
        pass->period = (double)workload->period;
        pass->wait = activity->stack;
    }
}

static void place_hooks(Pass *pass, size_t most_depth) {
    const Stacks *stacks = pass->workload->stacks;
    g_autofree uint32_t *depths = stacks_depths(stacks);
    for (Stack stack = 1; stack < pass->count; stack++)
        pass->traced[stack] = depths[stack] <= most_depth ? stack : pass->traced[stacks_caller(stacks, stack)];
}

static double calls_of(const Pass *pass, Stack stack) {
    return g_array_index(pass->workload->calls, double, stack);
}

// Fills in each function's share of `time`, and returns their total.
static double to_shares(const Pass *pass, const double *time, double *shares) {
    const Labels *labels = pass->labels;
    double total = 0;
    for (Stack stack = 1; stack < pass->count; stack++) total += time[stack];
    for (Stack stack = 1; stack < pass->count; stack++) {
        Label label = labels->of_stack[stack];
        for (size_t i = labels->first_credited[label]; i < labels->first_credited[label + 1]; i++)
            shares[labels->credited[i]] += time[stack] / total;
    }
    return total;
}

// Adds the hooks' cost to `time`, and returns how many calls have them.
static double add_costs(const Pass *pass, double cost, double *time) {
    double calls = 0;
    for (Stack stack = 1; stack < pass->count; stack++) {
        if (pass->traced[stack] != stack) continue;
        calls += calls_of(pass, stack);
        time[stack] += calls_of(pass, stack) * cost / 2;
        time[stacks_caller(pass->workload->stacks, stack)] += calls_of(pass, stack) * cost / 2;
    }
    if (pass->period == 0) return calls;
    // The wait for the period takes up the cost, or the pass is late and waits for a later one.
    double wait = time[pass->wait] - calls * cost;
    time[pass->wait] = wait + fmax(ceil(-wait / pass->period), 0) * pass->period + time[STACK_EMPTY];
    return calls;
}

static void count_calls(const Pass *pass, double passes, Tracer *tracer) {
    g_autofree bool *called = g_new0(bool, tracer->function_count);
    for (Stack stack = 1; stack < pass->count; stack++) {
        size_t function = function_on_top(pass->labels, pass->labels->of_stack[stack]);
        called[function] |= calls_of(pass, stack) > 0;
        if (pass->traced[stack] == stack) tracer->functions[function].calls += calls_of(pass, stack) * passes;
    }
    for (size_t i = 0; i < tracer->function_count; i++) {
        tracer->called += called[i];
        tracer->seen += tracer->functions[i].calls > 0;
    }
}

static void measure(const Pass *pass, double cost, double passes_a_picosecond, Time duration, Tracer *tracer) {
    size_t functions = tracer->function_count;
    g_autofree double *time = g_new0(double, pass->count), *truth = g_new0(double, 3 * functions);
    double *seen_truth = truth + functions, *shares = seen_truth + functions;
    double total = to_shares(pass, pass->time, truth);
    for (Stack stack = 1; stack < pass->count; stack++) time[pass->traced[stack]] += pass->time[stack];
    to_shares(pass, time, seen_truth);
    double calls = add_costs(pass, cost, time);
    to_shares(pass, time, shares);
    for (size_t i = 0; i < functions; i++) {
        tracer->functions[i] = (TracedFunction){pass->labels->names[i], 0, truth[i], shares[i]};
        tracer->error = fmax(tracer->error, fabs(shares[i] - truth[i]));
        tracer->error_of_seen = fmax(tracer->error_of_seen, fabs(shares[i] - seen_truth[i]));
    }
    double passes = (double)duration * (pass->period > 0 ? 1 / total : passes_a_picosecond);
    tracer->calls = calls * passes;
    tracer->overhead = calls * cost / total;
    count_calls(pass, passes, tracer);
}

Tracer *trace_calls(const Study *study, const Result *sampled, Time cost, size_t depth) {
    const Workload *workload = study->workload;
    size_t count = stacks_count(workload->stacks);
    g_autoptr(Labels) labels = labels_new(workload->stacks, NULL, study->inclusive);
    g_autofree double *time = g_new0(double, count);
    g_autofree Stack *traced = g_new0(Stack, count);
    Pass pass = {workload, labels, count, time, traced, 0, STACK_EMPTY};
    add_times(&pass, sampled, study_timeline(study, &sampled->setup.sampler, NULL));
    place_hooks(&pass, depth);
    Tracer *tracer = g_malloc0(sizeof(Tracer) + labels->function_count * sizeof(TracedFunction));
    *tracer = (Tracer){.depth = depth, .function_count = labels->function_count};
    measure(&pass, (double)cost, 1 / workload->mean_pass, sampled->setup.duration, tracer);
    return tracer;
}
