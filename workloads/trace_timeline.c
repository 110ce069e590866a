#include "workloads/trace_timeline.h"

// Each span that ends under others makes new stacks for them. This many may be made beyond one for each span.
enum { SPARE_RESTACKS = 1 << 20 };

#define span_at(spans, index) (&g_array_index(spans, Span, index))

// What the threads of one trace share.
typedef struct {
    Workload *workload;
    const Stacks *names;
    Function *function_of_name; // the workload's, plus one
    GArray *activity_of_stack;  // uint32_t, plus one; the empty stack's is the idle one
    size_t unmatched, unclosed, undated;
    bool untangled;
} Layout;

G_GNUC_PRINTF(2, 3) static void warn(Workload *workload, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_ptr_array_add(workload->warnings, g_strdup_vprintf(format, values));
    va_end(values);
}

static int by_begin(const void *a, const void *b) {
    const Span *first = a, *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

static int callers_first(const void *a, const void *b) {
    const Span *first = a, *second = b;
    return first->begin != second->begin ? by_begin(a, b) : (first->end < second->end) - (first->end > second->end);
}

// Many writers keep to the order already.
static void sort_spans(GArray *spans, GCompareFunc order) {
    size_t sorted = 1;
    while (sorted < spans->len && order(span_at(spans, sorted - 1), span_at(spans, sorted)) <= 0) sorted++;
    if (sorted < spans->len) g_array_sort(spans, order);
}

static bool are_all_complete(const GArray *events) {
    for (size_t i = 0; i < events->len; i++)
        if (span_at(events, i)->phase != 'X') return false;
    return true;
}

// Two X events with the same times can only be told apart by the writer's habit: scope timers write a callee first.
static bool writes_callees_first(const GArray *events) {
    int64_t votes = 0;
    for (size_t i = 1; i < events->len; i++) {
        const Span *earlier = span_at(events, i - 1), *later = span_at(events, i);
        if (earlier->phase != 'X' || later->phase != 'X') continue;
        votes += later->begin < earlier->begin && later->end >= earlier->end;
        votes -= earlier->begin < later->begin && earlier->end >= later->end;
    }
    return votes > 0;
}

static void reverse_complete_events(GArray *events) {
    for (Span *low = span_at(events, 0), *high = span_at(events, events->len - 1); low < high;) {
        if (low->phase != 'X') {
            low++;
        } else if (high->phase != 'X') {
            high--;
        } else {
            Span held = *low;
            *low++ = *high;
            *high-- = held;
        }
    }
}

// Gives each B its end and drops the Es. The events are in order of time.
static void pair_events(Layout *layout, GArray *events) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    size_t kept = 0;
    Time last = span_at(events, 0)->end;
    for (size_t i = 0; i < events->len; i++) {
        Span event = *span_at(events, i);
        last = MAX(last, event.end);
        if (event.phase == 'B') g_ptr_array_add(open, span_at(events, kept));
        if (event.phase != 'E')
            *span_at(events, kept++) = event;
        else if (open->len > 0)
            ((Span *)g_ptr_array_steal_index(open, open->len - 1))->end = event.begin;
        else
            layout->unmatched++;
    }
    g_array_set_size(events, kept);
    for (size_t i = 0; i < open->len; i++) ((Span *)open->pdata[i])->end = last;
    layout->unclosed += open->len;
}

typedef struct {
    Time end;
    Time first_end; // of this span and those under it
    Function function;
    Stack stack;
} OpenSpan;

typedef struct {
    Workload *workload;
    GArray *activity_of_stack; // the layout's
    OpenSpan *open;            // from 1 to `depth`, over one that never ends
    size_t depth;
    Time now;
    int64_t restacks_left;
    bool untangled; // spans keep only the callers that outlast them; the others could never be on top again
} Sweep;

static uint32_t activity_of(Sweep *sweep, Stack stack) {
    if (stack >= sweep->activity_of_stack->len) g_array_set_size(sweep->activity_of_stack, stack + 1);
    uint32_t *known = &g_array_index(sweep->activity_of_stack, uint32_t, stack);
    if (*known) return *known - 1;
    Activity activity = {.stack = stack, .blocked = stack == STACK_EMPTY};
    if (activity.blocked) activity.stack = workload_idle_stack(sweep->workload);
    *known = workload_add_activity(sweep->workload, activity) + 1;
    return *known - 1;
}

static Stack push(Sweep *sweep, Function function, Time end) {
    while (sweep->untangled && sweep->open[sweep->depth].end < end) sweep->depth--;
    const OpenSpan *under = &sweep->open[sweep->depth];
    Stack stack = stacks_push(sweep->workload->stacks, under->stack, function);
    sweep->open[++sweep->depth] = (OpenSpan){end, MIN(end, under->first_end), function, stack};
    return stack;
}

static void untangle(Sweep *sweep) {
    if (sweep->untangled) return;
    size_t top = sweep->depth;
    sweep->untangled = true;
    sweep->depth = 0;
    for (size_t i = 1; i <= top; i++) push(sweep, sweep->open[i].function, sweep->open[i].end);
}

static void remove_spans_ending_by(Sweep *sweep, Time time) {
    size_t top = sweep->depth;
    while (sweep->open[sweep->depth].first_end <= time) sweep->depth--;
    for (size_t i = sweep->depth + 1; i <= top; i++) {
        if (sweep->open[i].end <= time) continue;
        push(sweep, sweep->open[i].function, sweep->open[i].end);
        sweep->restacks_left--;
    }
    if (sweep->restacks_left < 0) untangle(sweep);
}

static void run_until(Sweep *sweep, Time time) {
    while (sweep->now < time) {
        const OpenSpan *top = &sweep->open[sweep->depth];
        Time end = MIN(top->first_end, time);
        timeline_append(&sweep->workload->timeline, activity_of(sweep, top->stack), end - sweep->now);
        sweep->now = end;
        remove_spans_ending_by(sweep, end);
    }
}

static bool open_span(Sweep *sweep, Function function, Time end, GError **error) {
    Stack stack = push(sweep, function, end);
    if (sweep->depth > MOST_SPAN_DEPTH) untangle(sweep);
    if (sweep->depth > MOST_SPAN_DEPTH)
        return fail_input(error, "spans nest over the limit of %s deep; are E events missing?",
                          count_text(MOST_SPAN_DEPTH).text);
    GArray *calls = sweep->workload->calls;
    if (stack >= calls->len) g_array_set_size(calls, stack + 1);
    g_array_index(calls, double, stack)++;
    remove_spans_ending_by(sweep, sweep->now);
    return true;
}

static Function function_of(Layout *layout, Function name) {
    Function *known = &layout->function_of_name[name];
    if (!*known) *known = 1 + stacks_intern(layout->workload->stacks, stacks_name(layout->names, name));
    return *known - 1;
}

static bool sweep_spans(Layout *layout, const GArray *spans, GError **error) {
    Workload *workload = layout->workload;
    g_autofree OpenSpan *open = g_new(OpenSpan, MOST_SPAN_DEPTH + 2);
    open[0] = (OpenSpan){NEVER, NEVER, 0, STACK_EMPTY};
    Time first = span_at(spans, 0)->begin, last = first;
    Sweep sweep = {workload, layout->activity_of_stack, open, 0, first, SPARE_RESTACKS + spans->len, false};
    for (size_t i = 0; i < spans->len; i++) {
        const Span *span = span_at(spans, i);
        run_until(&sweep, span->begin);
        if (!open_span(&sweep, function_of(layout, span->name), span->end, error)) return false;
        last = MAX(last, span->end);
    }
    run_until(&sweep, last);
    layout->untangled |= sweep.untangled;
    return true;
}

#define TOO_LONG "it lasts over 240h, the longest time; \"ts\" and \"dur\" should be microseconds"

static bool lay_out_thread(Layout *layout, TraceThread *thread, GError **error) {
    if (thread->too_long) return fail_input(error, TOO_LONG);
    // GLib's sort is stable, so events at one time keep their order.
    if (writes_callees_first(thread->events)) reverse_complete_events(thread->events);
    if (!are_all_complete(thread->events)) {
        sort_spans(thread->events, by_begin);
        pair_events(layout, thread->events);
    }
    sort_spans(thread->events, callers_first);
    layout->undated += thread->undated;
    return sweep_spans(layout, thread->events, error) &&
           (timeline_length(&layout->workload->timeline) <= LONGEST_TIME || fail_input(error, TOO_LONG));
}

// Each thread keeps its place on the trace's clock. One whose spans take no time is left out.
static bool lay_out_side_by_side(Layout *layout, TraceThread *const *threads, size_t count, GError **error) {
    Workload *workload = layout->workload;
    g_autofree __int128 *begins = g_new0(__int128, count);
    __int128 first = 0, last = 0;
    for (size_t i = 0; i < count; i++) {
        TraceThread *thread = threads[i];
        if (!lay_out_thread(layout, thread, error)) return fail_within(error, "thread %s: ", thread->id);
        if (!workload_has_timeline(workload)) continue;
        __int128 begin = begins[workload->loops->len] = thread->origin + span_at(thread->events, 0)->begin;
        __int128 end = begin + timeline_length(&workload->timeline);
        first = workload_has_threads(workload) ? MIN(first, begin) : begin;
        last = workload_has_threads(workload) ? MAX(last, end) : end;
        workload_add_traced_loop(workload, thread->name ? thread->name : thread->id);
    }
    if (last - first > LONGEST_TIME) return fail_input(error, TOO_LONG);
    for (size_t i = 0; i < workload->loops->len; i++) {
        ThreadLoop *loop = workload->loops->pdata[i];
        loop->begin = (Time)(begins[i] - first);
        loop->period = (Time)(last - first);
    }
    return true;
}

static void add_warnings(const Layout *layout) {
    Workload *workload = layout->workload;
    if (layout->unmatched)
        warn(workload, "E events with no open B were passed over: %s", count_text((double)layout->unmatched).text);
    if (layout->unclosed)
        warn(workload, "spans that never close end with their thread: %s", count_text((double)layout->unclosed).text);
    if (layout->untangled)
        warn(workload, "spans overlap too much to be a call stack: self shares are exact, but --inclusive counts a "
                       "span as a caller only of those that it outlasts");
    if (layout->undated)
        warn(workload, "X events with no duration were passed over: %s", count_text((double)layout->undated).text);
}

bool trace_lay_out(Workload *workload, TraceThread *const *threads, size_t count, const Stacks *names, GError **error) {
    g_autoptr(GArray) activity_of_stack = g_array_new(false, true, sizeof(uint32_t));
    g_autofree Function *function_of_name = g_new0(Function, stacks_function_count(names));
    Layout layout = {workload, names, function_of_name, .activity_of_stack = activity_of_stack};
    if (count == 1 ? !lay_out_thread(&layout, threads[0], error)
                   : !lay_out_side_by_side(&layout, threads, count, error))
        return false;
    add_warnings(&layout);
    return true;
}
