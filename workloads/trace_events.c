#include "workloads/trace_events.h"

#include "base/json_stream.h"

#include <math.h>
#include <string.h>

#define MOST_MICROSECONDS 1e20

typedef enum { FIELD_PH, FIELD_NAME, FIELD_TS, FIELD_DUR, FIELD_PID, FIELD_TID, FIELD_THREAD_NAME, FIELD_COUNT } Field;

static const JsonField FIELDS[FIELD_COUNT] = {{"ph", NULL},  {"name", NULL}, {"ts", NULL},    {"dur", NULL},
                                              {"pid", NULL}, {"tid", NULL},  {"name", "args"}};

typedef struct {
    TraceEvents *events;
    GHashTable *thread_of_id;
    // Events come in runs of one thread, and writing out its id for each would be slow.
    TraceThread *last_thread;
    size_t kept;
    bool has_events, has_profile_nodes;
} Reader;

static void free_thread(void *data) {
    TraceThread *thread = data;
    g_free(thread->id);
    g_free(thread->name);
    g_array_unref(thread->events);
    g_free(thread);
}

void trace_events_free(TraceEvents *events) {
    if (!events) return;
    stacks_free(events->names);
    g_ptr_array_unref(events->threads);
    g_free(events);
}

static TraceThread *thread_with_id(Reader *reader, const char *pid, const char *tid) {
    g_autofree char *id = g_strconcat(pid, ":", tid, NULL);
    TraceThread *thread = g_hash_table_lookup(reader->thread_of_id, id);
    if (thread) return thread;
    thread = g_new(TraceThread, 1);
    *thread = (TraceThread){.tid = id + strlen(pid) + 1, .events = g_array_new(false, false, sizeof(Span))};
    thread->id = g_steal_pointer(&id);
    g_hash_table_insert(reader->thread_of_id, thread->id, thread);
    g_ptr_array_add(reader->events->threads, thread);
    return thread;
}

// uftrace leaves out the tid of a main thread, which is its pid.
static TraceThread *thread_of(Reader *reader, const char *const *event) {
    const char *pid = event[FIELD_PID] ? event[FIELD_PID] : "0", *tid = event[FIELD_TID] ? event[FIELD_TID] : pid;
    TraceThread *last = reader->last_thread;
    size_t length = strlen(pid);
    if (last && last->tid == last->id + length + 1 && memcmp(last->id, pid, length) == 0 && strcmp(last->tid, tid) == 0)
        return last;
    return reader->last_thread = thread_with_id(reader, pid, tid);
}

// No floating-point type holds 1.7e15 us to the picosecond, so plain decimals are read digit by digit.
static bool parse_decimal(const char *text, __int128 *picoseconds) {
    const char *first = text + (*text == '-'), *digit = first;
    uint64_t whole = 0, tenths = 0; // of a picosecond
    for (; g_ascii_isdigit(*digit) && digit - first < 19; digit++) whole = 10 * whole + (*digit - '0');
    if (digit == first) return false;
    uint32_t place_value = MICROSECOND;
    if (*digit == '.')
        for (digit++; g_ascii_isdigit(*digit); digit++, place_value /= 10)
            tenths += (uint64_t)place_value * (*digit - '0');
    __int128 size = (__int128)whole * MICROSECOND + (tenths + 5) / 10;
    *picoseconds = first == text ? size : -size;
    return *digit == '\0';
}

static bool parse_microseconds(const char *text, __int128 *picoseconds) {
    if (parse_decimal(text, picoseconds)) return true;
    char *end;
    long double microseconds = strtold(text, &end), rounded = truncl(microseconds);
    if (end == text || *end || !(fabsl(microseconds) <= MOST_MICROSECONDS)) return false;
    *picoseconds = (__int128)rounded * MICROSECOND + llroundl((microseconds - rounded) * MICROSECOND);
    return true;
}

static bool read_time(const char *const *event, Field field, __int128 *picoseconds, GError **error) {
    const char *key = FIELDS[field].key, *text = event[field];
    if (!text) return fail_input(error, "this event has no \"%s\"; give its time in microseconds", key);
    return parse_microseconds(text, picoseconds) ||
           fail_input(error, "\"%s\" should be a number of microseconds, not '%.40s'", key, text);
}

static Function name_of(Reader *reader, const char *const *event) {
    const char *name = event[FIELD_NAME];
    return stacks_intern(reader->events->names, name && *name ? name : "(unnamed)");
}

static bool read_span(Reader *reader, const char *const *event, char phase, GError **error) {
    TraceThread *thread = thread_of(reader, event);
    bool has_duration = phase == 'X' && event[FIELD_DUR];
    __int128 begin, length = 0;
    if (!read_time(event, FIELD_TS, &begin, error)) return false;
    if (has_duration && !read_time(event, FIELD_DUR, &length, error)) return false;
    if (phase == 'X' && (!has_duration || length < 0)) {
        thread->undated++;
        return true;
    }
    if (++reader->kept > MOST_TRACE_EVENTS)
        return fail_input(error, "over the limit of %s events; record a shorter trace",
                          count_text(MOST_TRACE_EVENTS).text);
    if (thread->events->len == 0) thread->origin = begin;
    begin -= thread->origin;
    thread->too_long |= begin < -LONGEST_TIME || begin + length > LONGEST_TIME;
    thread->spans += phase != 'E';
    Span span = {(Time)begin, (Time)(begin + length), phase == 'E' ? 0 : name_of(reader, event), phase};
    g_array_append_val(thread->events, span);
    return true;
}

static void read_metadata(Reader *reader, const char *const *event) {
    const char *name = event[FIELD_THREAD_NAME];
    if (g_strcmp0(event[FIELD_NAME], "thread_name") != 0 || !name || !*name) return;
    TraceThread *thread = thread_of(reader, event);
    g_free(thread->name);
    thread->name = g_strdup(name);
}

static bool read_event(const char *const *event, void *context, GError **error) {
    Reader *reader = context;
    if (reader->events->threads->len > MOST_TRACE_THREADS)
        return fail_input(error, "over the limit of %s threads", count_text(MOST_TRACE_THREADS).text);
    const char *text = event[FIELD_PH];
    int phase = text && text[0] && !text[1] ? text[0] : 0;
    if (phase == 'M') read_metadata(reader, event);
    return (phase != 'B' && phase != 'E' && phase != 'X') || read_span(reader, event, (char)phase, error);
}

static bool read_events(Reader *reader, JsonStream *stream, GError **error) {
    return json_stream_records(stream, &(JsonRecords){FIELDS, FIELD_COUNT, read_event, .context = reader},
                               "a trace event should be an object with \"ph\", \"name\" and \"ts\"", error);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    reader->has_profile_nodes |= strcmp(key, "nodes") == 0 || strcmp(key, "head") == 0;
    if (strcmp(key, "traceEvents") != 0) return json_stream_skip(stream, error);
    reader->has_events = true;
    return read_events(reader, stream, error);
}

static bool read_object(Reader *reader, JsonStream *stream, const char *file, GError **error) {
    if (!json_stream_members(stream, read_member, reader, error)) return false;
    if (reader->has_events) return json_stream_finish(stream, &reader->events->cut_short, error);
    if (reader->has_profile_nodes)
        return fail_input(error, "%s: this is a V8 .cpuprofile, which holds samples and not spans; use simprof analyze",
                          file);
    return fail_input(error, "%s: not a Chrome trace, which is an array of events or an object with \"traceEvents\"",
                      file);
}

static bool read_file(Reader *reader, Input *input, GError **error) {
    g_autoptr(JsonStream) stream = json_stream_new(input);
    int first;
    if (!json_stream_peek(stream, &first, error)) return false;
    if (first == '{') return read_object(reader, stream, input_name(input), error);
    return read_events(reader, stream, error) && json_stream_finish(stream, &(bool){0}, error);
}

TraceEvents *trace_events_read(Input *input, GError **error) {
    g_autoptr(TraceEvents) events = g_new(TraceEvents, 1);
    *events = (TraceEvents){stacks_new(), g_ptr_array_new_with_free_func(free_thread), false};
    g_autoptr(GHashTable) thread_of_id = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.events = events, .thread_of_id = thread_of_id};
    return read_file(&reader, input, error) ? g_steal_pointer(&events) : NULL;
}
