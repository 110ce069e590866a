// The events of a Chrome trace that make call stacks, gathered by thread.
#pragma once

#include "base/input.h"
#include "base/stacks.h"
#include "base/units.h"

enum { MOST_TRACE_EVENTS = 50000000, MOST_TRACE_THREADS = 200000 };

// An X event is a whole span. B and E events have only `begin` until they are paired.
typedef struct {
    Time begin, end; // from the thread's origin
    Function name;   // in TraceEvents.names
    char phase;
} Span;

typedef struct {
    char *id;        // PID:TID
    const char *tid; // within `id`
    char *name;      // NULL where the trace gives none
    __int128 origin; // the first time read, which in picoseconds can be beyond 64 bits
    GArray *events;  // Span, in file order
    size_t spans;    // B and X events
    size_t undated;  // X events passed over for want of a duration
    bool too_long;   // some event is over LONGEST_TIME from the origin
} TraceThread;

typedef struct {
    Stacks *names;
    GPtrArray *threads; // TraceThread, in the order first met
    bool cut_short;     // an object lacks its closing brackets, which only a bare array may
} TraceEvents;

TraceEvents *trace_events_read(Input *input, GError **error);
void trace_events_free(TraceEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceEvents, trace_events_free)
