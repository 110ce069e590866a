// A stretch of one activity, on the wall clock and on the count that drives a sampler's timer.
#pragma once

#include "workloads/workload.h"

typedef struct {
    Time begin, end;
    Time ticks_begin, ticks_end;
    uint32_t activity;
} Segment;

// What makes ticks: wall time, busy time, or one kind of event.
typedef enum { CLOCK_WALL, CLOCK_CPU, CLOCK_EVENT } Clock;

// The ticks in one event.
#define EVENT ((Time)1000)

// What a profile's shares are shares of.
typedef struct {
    Clock clock;
    const char *event; // under CLOCK_EVENT
    bool drop_idle;
} Metric;

// A clock, with its event's place among the workload's.
typedef struct {
    Clock clock;
    size_t event;
} Counter;

// The ticks in `length` of an activity: whole runs of a constant step, or one run of a random one.
static inline Time counter_ticks(Counter counter, const Activity *activity, Time length) {
    if (counter.clock != CLOCK_EVENT) return counter.clock == CLOCK_CPU && activity->blocked ? 0 : length;
    if (counter.event >= activity->event_count) return 0;
    Time each = (Time)(activity->events[counter.event] * EVENT);
    return activity->run_time ? length / activity->run_time * each : each;
}

// Whether a sample can be taken during an activity. One that cannot is held until it can.
static inline bool is_readable(Counter counter, const Activity *activity) {
    return !activity->uninterruptible && !(counter.clock == CLOCK_CPU && activity->blocked);
}

// The ticks counted by `time`, which lies in the segment. Events are spread evenly through it.
static inline Time segment_ticks_at(const Segment *segment, Time time) {
    Time length = segment->end - segment->begin, ticks = segment->ticks_end - segment->ticks_begin;
    if (ticks == length) return segment->ticks_begin + (time - segment->begin);
    return segment->ticks_begin + (ticks && length ? (Time)((__int128)(time - segment->begin) * ticks / length) : 0);
}

// The reverse.
static inline Time segment_time_at(const Segment *segment, Time ticks) {
    Segment turned = {segment->ticks_begin, segment->ticks_end, segment->begin, segment->end, 0};
    return segment_ticks_at(&turned, ticks);
}

// `time` is not negative.
static inline Time round_up(Time time, Time step) {
    return (time + step - 1) / step * step;
}

// The first point of a grid that is not before `time`, which is not before its origin.
static inline Time grid_at_or_after(Time origin, Time gap, Time time) {
    return origin + round_up(time - origin, gap);
}

// The wait for the next period takes up a pass's `overrun`, or the pass is late and waits for a later one. Returns by
// how much that changes the program's delay.
static inline Time segment_absorb_overrun(const Segment *wait, Time period, Time overrun) {
    Time excess = overrun - (wait->end - wait->begin);
    return (excess > 0 ? round_up(excess, period) : 0) - overrun;
}

// Moves the origin of both scales to `time`, which lies in the segment.
static inline void segment_count_from(Segment *segment, Time time) {
    Time ticks = segment_ticks_at(segment, time);
    *segment = (Segment){segment->begin - time, segment->end - time, segment->ticks_begin - ticks,
                         segment->ticks_end - ticks, segment->activity};
}
