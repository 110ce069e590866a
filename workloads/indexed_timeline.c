#include "workloads/indexed_timeline.h"

#include "base/arithmetic.h"
#include "base/choice.h"
#include "workloads/loops.h"

#include <string.h>

enum { CLOSEST_CHECKPOINTS = 8 };
#define SPARE_CHECKPOINT_WORDS (1 << 19)

static bool find_event(const Workload *workload, const char *name, size_t *event, GError **error) {
    if (workload->event_names->len == 0)
        return fail_input(error, "--event: no step of this workload has events; add, say, `events: {%s: 100}`", name);
    Choices names = {workload->event_names->pdata, workload->event_names->len, sizeof(char *)};
    return choose(&names, "event", name, event, error) || fail_within(error, "--event: ");
}

static void label_activities(IndexedTimeline *timeline, bool hide_blocked, bool inclusive) {
    const Workload *workload = timeline->workload;
    size_t count = workload->activities->len;
    g_autofree bool *visible = g_new0(bool, stacks_count(workload->stacks));
    for (size_t i = 0; i < count; i++) {
        const Activity *activity = workload_activity(workload, i);
        if (!hide_blocked || !activity->blocked) visible[activity->stack] = visible[activity->blamed] = true;
    }
    timeline->labels = labels_new(workload->stacks, visible, inclusive);
    timeline->true_label = g_new(Label, count);
    timeline->sample_label = g_new(Label, count);
    for (size_t i = 0; i < count; i++) {
        const Activity *activity = workload_activity(workload, i);
        bool hidden = hide_blocked && activity->blocked;
        timeline->true_label[i] = hidden ? LABEL_NONE : timeline->labels->of_stack[activity->stack];
        timeline->sample_label[i] = hidden ? LABEL_NONE : timeline->labels->of_stack[activity->blamed];
        timeline->hides_idle |= hidden;
    }
}

static void credit_mean_ticks(IndexedTimeline *timeline, uint32_t activity, double ticks) {
    const Labels *labels = timeline->labels;
    Label label = timeline->true_label[activity];
    timeline->mean_ticks += ticks;
    if (label == LABEL_NONE) return;
    timeline->counted_ticks += ticks;
    for (size_t i = labels->first_credited[label]; i < labels->first_credited[label + 1]; i++)
        timeline->long_run_shares[labels->credited[i]] += ticks;
}

static void survey_ticks(IndexedTimeline *timeline) {
    const Workload *workload = timeline->workload;
    timeline->long_run_shares = g_new0(double, timeline->labels->function_count + 1);
    for (size_t i = 0; i < workload->activities->len && timeline->counter.clock != CLOCK_EVENT; i++)
        if (counter_ticks(timeline->counter, workload_activity(workload, i), 1))
            credit_mean_ticks(timeline, i, workload->mean_time[i]);
    for (size_t i = 0; i < workload->steps->len && timeline->counter.clock == CLOCK_EVENT; i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (step->steps) continue;
        const Activity *activity = workload_activity(workload, step->activity);
        credit_mean_ticks(timeline, step->activity,
                          step->mean_runs * (double)counter_ticks(timeline->counter, activity, activity->run_time));
    }
    for (size_t i = 0; i < timeline->labels->function_count; i++)
        timeline->long_run_shares[i] /= timeline->counted_ticks;
}

static void index_timeline(IndexedTimeline *timeline) {
    const Timeline *cycle = &timeline->workload->timeline;
    size_t count = cycle->ends->len, width = timeline->labels->function_count + 1;
    timeline->activities = &g_array_index(cycle->activities, uint32_t, 0);
    timeline->times = guide_new(&g_array_index(cycle->ends, Time, 0), count);
    // On the wall clock, ticks are times.
    bool own_ticks = timeline->counter.clock != CLOCK_WALL;
    timeline->tick_ends = own_ticks ? g_new(Time, count) : NULL;
    // A checkpoint costs a word a function. Beyond the spare words, this keeps their memory to a word a segment.
    timeline->checkpoint_stride = MAX(count * width / (count + SPARE_CHECKPOINT_WORDS), CLOSEST_CHECKPOINTS);
    timeline->checkpoints = g_new(uint64_t, (count / timeline->checkpoint_stride + 1) * width);
    timeline->cycle_ticks = g_new0(uint64_t, width);
    Time total = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % timeline->checkpoint_stride == 0)
            memcpy(timeline->checkpoints + i / timeline->checkpoint_stride * width, timeline->cycle_ticks,
                   width * sizeof(uint64_t));
        Time ticks = counter_ticks(timeline->counter, workload_activity(timeline->workload, timeline->activities[i]),
                                   timeline->times.ends[i] - guide_begin(&timeline->times, i));
        timeline_credit(timeline, timeline->activities[i], ticks, timeline->cycle_ticks);
        if (own_ticks) timeline->tick_ends[i] = total += ticks;
    }
    timeline->ticks = own_ticks ? guide_new(timeline->tick_ends, count) : timeline->times;
}

static void survey_holds(IndexedTimeline *timeline) {
    const Workload *workload = timeline->workload;
    double times[2] = {0, 0};
    for (size_t i = 0; i < workload->activities->len; i++)
        times[is_readable(timeline->counter, workload_activity(workload, i))] += workload->mean_time[i];
    timeline->readable_share = times[true] / (times[true] + times[false]);
    if (!workload_has_timeline(workload) || times[true] == 0 || times[false] == 0) return;
    size_t count = timeline->times.count;
    timeline->holds = g_new(Time, count);
    // Backward, and twice round, since the last segments wait for the next cycle.
    Time hold = 0;
    for (int round = 0; round < 2; round++)
        for (size_t i = count; i-- > 0;) {
            Time length = timeline->times.ends[i] - guide_begin(&timeline->times, i);
            bool frees =
                length > 0 && is_readable(timeline->counter, workload_activity(workload, timeline->activities[i]));
            timeline->holds[i] = hold;
            hold = frees ? 0 : hold + length;
        }
}

static bool build(IndexedTimeline *timeline, Metric metric, bool inclusive, GError **error) {
    const Workload *workload = timeline->workload;
    if (metric.clock == CLOCK_EVENT && !find_event(workload, metric.event, &timeline->counter.event, error))
        return false;
    if (inclusive && !labels_check_frames(workload->stacks, NULL, error)) return false;
    label_activities(timeline, metric.clock == CLOCK_CPU || metric.drop_idle, inclusive);
    survey_ticks(timeline);
    if (timeline->counted_ticks == 0)
        return metric.clock == CLOCK_EVENT
                   ? fail_input(error, "--event: no step of this workload makes any %s", metric.event)
                   : fail_input(error, "this workload is always blocked; use --clock wall and --idle keep");
    double passes =
        workload_has_timeline(workload) ? (double)workload->cycle_passes : workload->longest_pass / workload->mean_pass;
    if (metric.clock == CLOCK_EVENT && timeline->mean_ticks * passes > (double)LONGEST_TIME)
        return fail_input(error, "--event: one cycle of this workload makes over %s events",
                          count_text((double)LONGEST_TIME / EVENT).text);
    if (workload_has_timeline(workload)) index_timeline(timeline);
    survey_holds(timeline);
    if (workload_is_trace(workload) && workload_has_timeline(workload)) timeline->rhythm = trace_rhythm(workload);
    return true;
}

IndexedTimeline *indexed_timeline_new(const Workload *workload, Metric metric, bool inclusive, GError **error) {
    g_autoptr(IndexedTimeline) timeline = g_new0(IndexedTimeline, 1);
    timeline->workload = workload;
    timeline->counter.clock = metric.clock;
    return build(timeline, metric, inclusive, error) ? g_steal_pointer(&timeline) : NULL;
}

void indexed_timeline_free(IndexedTimeline *timeline) {
    if (!timeline) return;
    labels_free(timeline->labels);
    g_free(timeline->long_run_shares);
    g_free(timeline->true_label);
    g_free(timeline->sample_label);
    guide_clear(&timeline->times);
    if (timeline->tick_ends) guide_clear(&timeline->ticks);
    g_free(timeline->tick_ends);
    g_free(timeline->holds);
    g_free(timeline->checkpoints);
    g_free(timeline->cycle_ticks);
    g_free(timeline);
}

Time timeline_ticks_at(const IndexedTimeline *timeline, Time time) {
    if (timeline->counter.clock == CLOCK_WALL) return time;
    Time cycle = guide_length(&timeline->times), position = time % cycle;
    Segment segment = timeline_segment(timeline, guide_find(&timeline->times, position));
    return time / cycle * guide_length(&timeline->ticks) + segment_ticks_at(&segment, position);
}

// Adds the ticks of whole segments, times `sign`. Unsigned sums wrap, so the order does not matter.
static void add_segments(const IndexedTimeline *shared, size_t first, size_t end, uint64_t sign,
                         uint64_t *restrict ticks) {
    const IndexedTimeline timeline = *shared; // a copy, which the compiler knows that no store can change
    const Labels labels = *timeline.labels;
    uint64_t total = 0, begin = guide_begin(&timeline.ticks, first);
    for (size_t i = first; i < end; begin = timeline.ticks.ends[i++]) {
        Label label = timeline.true_label[timeline.activities[i]];
        if (label == LABEL_NONE) continue;
        labels_credit(&labels, label, sign * (timeline.ticks.ends[i] - begin), ticks);
        total += timeline.ticks.ends[i] - begin;
    }
    ticks[labels.function_count] += sign * total;
}

// Starts `ticks` at so many whole cycles, and what lies between two checkpoints.
WIDE_LOOPS static void set_between(const IndexedTimeline *timeline, uint64_t cycles, size_t from, size_t to,
                                   uint64_t *ticks) {
    size_t width = timeline->labels->function_count + 1;
    const uint64_t *cycle = timeline->cycle_ticks, *first = timeline->checkpoints + from * width,
                   *last = timeline->checkpoints + to * width;
#pragma omp simd
    for (size_t i = 0; i < width; i++) ticks[i] = cycles * cycle[i] + last[i] - first[i];
}

// Adds the ticks from the start of segment `first` up to `position`, which is in segment `last`.
static void add_up_to(const IndexedTimeline *timeline, size_t first, size_t last, Time position, uint64_t sign,
                      uint64_t *ticks) {
    add_segments(timeline, first, last, sign, ticks);
    Segment segment = timeline_segment(timeline, last);
    timeline_credit(timeline, segment.activity, sign * (segment_ticks_at(&segment, position) - segment.ticks_begin),
                    ticks);
}

void timeline_credit_all(const IndexedTimeline *timeline, const Time *by_activity, uint64_t *ticks) {
    memset(ticks, 0, (timeline->labels->function_count + 1) * sizeof *ticks);
    for (uint32_t i = 0; i < timeline->workload->activities->len; i++)
        timeline_credit(timeline, i, by_activity[i], ticks);
}

void timeline_true_ticks(const IndexedTimeline *timeline, Time start, Time duration, uint64_t *ticks) {
    const uint64_t plus = 1, minus = -plus;
    Time cycle = guide_length(&timeline->times), from = start % cycle, to = (from + duration) % cycle;
    size_t first = guide_find(&timeline->times, from), last = guide_find(&timeline->times, to),
           stride = timeline->checkpoint_stride;
    set_between(timeline, (from + duration) / cycle, first / stride, last / stride, ticks);
    if (from == to) return;
    add_up_to(timeline, first - first % stride, first, from, minus, ticks);
    add_up_to(timeline, last - last % stride, last, to, plus, ticks);
}
