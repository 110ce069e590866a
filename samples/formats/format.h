// A format of profile is one file and one record. These are the records, and what their readers share.
#pragma once

#include "base/json_stream.h"
#include "samples/builder.h"

#include <math.h>

typedef struct {
    const char *name;
    ProfileFamily family;
    bool has_events;
    // One of these tells it. The pattern is tried from the first line that is neither blank nor a comment.
    const char *pattern;
    bool (*recognises)(Window start);
    // Errors start with the file's name.
    bool (*read)(Input *input, Builder *builder, GError **error);
    const char *naming_advice; // what to do where many frames are bare addresses
} ProfileFormat;

extern const ProfileFormat PERF_DATA_FORMAT, JFR_FORMAT, GPERFTOOLS_FORMAT, MOJO_FORMAT, PPROF_FORMAT,
    PY_SPY_TRACE_FORMAT, CHROME_TRACE_FORMAT, JFR_JSON_FORMAT, SPEEDSCOPE_FORMAT, FIREFOX_FORMAT, STACKPROF_FORMAT,
    CPUPROFILE_FORMAT, AUSTIN_FORMAT, BPFTRACE_FORMAT, PERF_SCRIPT_FORMAT, STACK_COUNTS_FORMAT, FOLDED_FORMAT;

// Folded stacks whose numbers are known to be counts, and whose frames have no lines.
bool folded_read_counts(Input *input, Builder *builder, GError **error);

// The "traceEvents" of a Chrome trace, for a file that was taken for other JSON because they come late.
bool chrome_trace_read_events(JsonStream *stream, Builder *builder, GError **error);

// Refuses a well-known file that no reader takes, or one that is not text, and says what it is and what to do.
bool refuse_foreign(const char *file, Window start, GError **error);

// What --event has to choose from, in a refusal.
bool refuse_event(const Builder *builder, const GPtrArray *events, GError **error);

// Says that other events were left out.
void warn_of_events(Builder *builder, const GPtrArray *others);

// The nanoseconds in a unit such as "seconds"; 0 for NULL, or for a unit that is not of time.
static inline double nanoseconds_in_unit(const char *unit) {
    static const char *const UNITS[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (g_strcmp0(unit, UNITS[i]) == 0) return pow(1000, (double)i);
    return 0;
}

static inline bool text_matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

#define NOT_SAMPLES "whose weights are not counts of samples, so they have no interval"
