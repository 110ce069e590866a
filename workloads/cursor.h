// One trial's way along an indexed timeline, forward only. Times and ticks count from the trial's start.
#pragma once

#include "workloads/indexed_timeline.h"
#include "workloads/walker.h"

#define RANDOM_PHASE ((Time)-1)

typedef struct {
    const IndexedTimeline *timeline;
    Segment segment;
    uint64_t *omitted; // ticks by function, then their total; NULL for none
    Walker *walker;    // NULL on a timeline, where the rest applies
    Time start;        // on the timeline
    size_t index;
    Time origin, ticks_origin; // of this cycle
} Cursor;

Cursor *cursor_new(const IndexedTimeline *timeline);
void cursor_free(Cursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_free)

// To the segment that holds time 0. The same seed, trial and phase give the same program under any sampler.
void cursor_start(Cursor *cursor, uint64_t seed, uint64_t trial, Time phase);

// The segment after this one, which may be empty.
void cursor_next(Cursor *cursor);

// For cursor_advance, where the current segment is not the one.
void cursor_leave_segment(Cursor *cursor, Time time, Time ticks, bool stop_at_pass_end);

// Goes on to the first segment that ends after `time` or after `ticks`, or on request to the next wait for a period.
static inline void cursor_advance(Cursor *cursor, Time time, Time ticks, bool stop_at_pass_end) {
    if (cursor->segment.end <= time && cursor->segment.ticks_end <= ticks)
        cursor_leave_segment(cursor, time, ticks, stop_at_pass_end);
}

// Goes on from `from`, which is in the current segment, to `to`, and leaves that stretch out of the true ticks.
void cursor_omit(Cursor *cursor, Time from, Time to);

// Each function's ticks from 0 to `time`, which is in the current segment, and then their total. Omitted stretches
// count only where there is nothing else.
void cursor_true_ticks(const Cursor *cursor, Time time, uint64_t *ticks);

static inline const Activity *cursor_activity(const Cursor *cursor) {
    return workload_activity(cursor->timeline->workload, cursor->segment.activity);
}
