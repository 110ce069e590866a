// Which of a perf recording's events are read, and what their periods say.
#pragma once

#include "samples/builder.h"
#include "samples/formats/perf_line.h"

enum { MOST_TIMERS = 64 };

typedef struct {
    Builder *builder;
    GHashTable *known; // whether each is wanted, by name
    char *family;      // of those that are
    const char *last;  // the name last asked about
    size_t last_length;
    bool last_wanted;
    GPtrArray *others; // the names of those left out
    bool is_clock;     // so periods are nanoseconds
    double periods[MOST_TIMERS], last_period;
    size_t period_count, period_changes; // the count stops one past MOST_TIMERS
} PerfEvents;

PerfEvents perf_events_start(Builder *builder);
void perf_events_clear(PerfEvents *events);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PerfEvents, perf_events_clear)

// Whether a sample is of the chosen event. `name` is empty where lines give none.
bool perf_events_take(PerfEvents *events, Piece name, double period);

// Sets the profile's period, and refuses an --event that was not met.
bool perf_events_finish(PerfEvents *events, GError **error);
