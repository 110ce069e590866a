// A workload under one metric: what the timer counts, and which label each activity earns.
// Threads share one indexed timeline, and each moves along it with its own cursor.
#pragma once

#include "samples/labels.h"
#include "workloads/guide.h"
#include "workloads/segment.h"

typedef struct {
    const Workload *workload;
    Counter counter;
    Labels *labels;
    Label *true_label;       // by activity; LABEL_NONE where its ticks count toward no share
    Label *sample_label;     // by activity; LABEL_NONE where a sample is discarded
    bool hides_idle;         // some activity is blocked and has no label
    double readable_share;   // of the time, in which a sample can be taken
    double mean_ticks;       // in a mean pass
    double counted_ticks;    // those of them that count toward a share
    double *long_run_shares; // by function; as exact as the workload's mean_time
    // The rest only where the workload has a timeline.
    const uint32_t *activities; // by segment
    Time rhythm;                // a trace's; see trace_rhythm
    Guide times, ticks;
    Time *tick_ends; // of `ticks`; NULL where that is `times`
    Time *holds;     // by segment, from its end to the next readable one. NULL unless some are readable and some not
    // Ticks by function, then their total, before every `checkpoint_stride`-th segment and at the cycle's end.
    uint64_t *checkpoints, *cycle_ticks;
    size_t checkpoint_stride;
} IndexedTimeline;

IndexedTimeline *indexed_timeline_new(const Workload *workload, Metric metric, bool inclusive, GError **error);
void indexed_timeline_free(IndexedTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IndexedTimeline, indexed_timeline_free)

static inline Segment timeline_segment(const IndexedTimeline *timeline, size_t index) {
    return (Segment){guide_begin(&timeline->times, index), timeline->times.ends[index],
                     guide_begin(&timeline->ticks, index), timeline->ticks.ends[index], timeline->activities[index]};
}

// The ticks from the start of the timeline to `time`, however many cycles on.
Time timeline_ticks_at(const IndexedTimeline *timeline, Time time);

// Credits an activity's ticks to its functions, and to the total that follows them in `ticks`.
static inline void timeline_credit(const IndexedTimeline *timeline, uint32_t activity, uint64_t amount,
                                   uint64_t *ticks) {
    if (timeline->true_label[activity] == LABEL_NONE) return;
    labels_credit(timeline->labels, timeline->true_label[activity], amount, ticks);
    ticks[timeline->labels->function_count] += amount;
}

// Fills in `ticks` likewise, from those of every activity.
void timeline_credit_all(const IndexedTimeline *timeline, const Time *by_activity, uint64_t *ticks);

// Fills in each function's exact ticks in a window of the timeline, then their total.
void timeline_true_ticks(const IndexedTimeline *timeline, Time start, Time duration, uint64_t *ticks);
