#include "workloads/cursor.h"

Cursor *cursor_new(const IndexedTimeline *timeline) {
    Cursor *cursor = g_new0(Cursor, 1);
    cursor->timeline = timeline;
    if (!workload_has_timeline(timeline->workload)) cursor->walker = walker_new(timeline->workload, timeline->counter);
    return cursor;
}

void cursor_free(Cursor *cursor) {
    if (!cursor) return;
    walker_free(cursor->walker);
    g_free(cursor->omitted);
    g_free(cursor);
}

static inline void move_to(Cursor *cursor, Time cycles_on, size_t index) {
    Segment segment = timeline_segment(cursor->timeline, index);
    Time origin = cursor->origin += cycles_on * guide_length(&cursor->timeline->times);
    Time ticks = cursor->ticks_origin += cycles_on * guide_length(&cursor->timeline->ticks);
    cursor->index = index;
    cursor->segment = (Segment){origin + segment.begin, origin + segment.end, ticks + segment.ticks_begin,
                                ticks + segment.ticks_end, segment.activity};
}

void cursor_start(Cursor *cursor, uint64_t seed, uint64_t trial, Time phase) {
    Random random = random_stream(seed, trial, STREAM_PROGRAM);
    g_clear_pointer(&cursor->omitted, g_free);
    if (cursor->walker) {
        if (phase == RANDOM_PHASE)
            walker_start_anywhere(cursor->walker, random);
        else
            walker_start_at(cursor->walker, random, phase);
        cursor->segment = cursor->walker->segment;
        return;
    }
    Time cycle = guide_length(&cursor->timeline->times);
    cursor->start = phase == RANDOM_PHASE ? (Time)random_below(&random, cycle) : phase % cycle;
    cursor->origin = -cursor->start;
    cursor->ticks_origin = -timeline_ticks_at(cursor->timeline, cursor->start);
    move_to(cursor, 0, guide_find(&cursor->timeline->times, cursor->start));
}

void cursor_next(Cursor *cursor) {
    if (cursor->walker) {
        walker_next(cursor->walker);
        cursor->segment = cursor->walker->segment;
        return;
    }
    bool wraps = cursor->index + 1 == cursor->timeline->times.count;
    move_to(cursor, wraps, wraps ? 0 : cursor->index + 1);
}

static inline size_t locate(const Guide *guide, Time position, Time *cycles_on) {
    *cycles_on = position < guide_length(guide) ? 0 : position / guide_length(guide);
    return guide_find(guide, position - *cycles_on * guide_length(guide));
}

static void jump(Cursor *cursor, Time time, Time ticks) {
    const IndexedTimeline *timeline = cursor->timeline;
    bool one_scale = timeline->counter.clock == CLOCK_WALL;
    Time cycles_on, tick_cycles_on;
    size_t index = locate(&timeline->times, (one_scale ? MIN(time, ticks) : time) - cursor->origin, &cycles_on);
    if (!one_scale && ticks != NEVER) {
        size_t tick_index = locate(&timeline->ticks, ticks - cursor->ticks_origin, &tick_cycles_on);
        if (tick_cycles_on < cycles_on || (tick_cycles_on == cycles_on && tick_index < index)) {
            cycles_on = tick_cycles_on;
            index = tick_index;
        }
    }
    move_to(cursor, cycles_on, index);
}

void cursor_leave_segment(Cursor *cursor, Time time, Time ticks, bool stop_at_pass_end) {
    if (cursor->walker) {
        walker_advance(cursor->walker, time, ticks, stop_at_pass_end);
        cursor->segment = cursor->walker->segment;
        return;
    }
    while (cursor->segment.end <= time && cursor->segment.ticks_end <= ticks) {
        if (!stop_at_pass_end) {
            jump(cursor, time, ticks);
            return;
        }
        cursor_next(cursor);
        if (cursor_activity(cursor)->ends_pass) return;
    }
}

static void all_ticks(const Cursor *cursor, Time time, uint64_t *ticks) {
    const IndexedTimeline *timeline = cursor->timeline;
    if (!cursor->walker) {
        timeline_true_ticks(timeline, cursor->start, time, ticks);
        return;
    }
    timeline_credit_all(timeline, cursor->walker->ticks, ticks);
    Time overshoot = cursor->segment.ticks_end - segment_ticks_at(&cursor->segment, time);
    timeline_credit(timeline, cursor->segment.activity, -(uint64_t)overshoot, ticks);
}

void cursor_omit(Cursor *cursor, Time from, Time to) {
    size_t width = cursor->timeline->labels->function_count + 1;
    g_autofree uint64_t *before = g_new(uint64_t, 2 * width);
    uint64_t *after = before + width;
    if (!cursor->omitted) cursor->omitted = g_new0(uint64_t, width);
    all_ticks(cursor, from, before);
    cursor_advance(cursor, to, NEVER, false);
    all_ticks(cursor, to, after);
    for (size_t i = 0; i < width; i++) cursor->omitted[i] += after[i] - before[i];
}

void cursor_true_ticks(const Cursor *cursor, Time time, uint64_t *ticks) {
    size_t total = cursor->timeline->labels->function_count;
    all_ticks(cursor, time, ticks);
    if (!cursor->omitted || cursor->omitted[total] == ticks[total]) return;
    for (size_t i = 0; i <= total; i++) ticks[i] -= cursor->omitted[i];
}
