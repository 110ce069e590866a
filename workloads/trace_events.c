#include "workloads/trace_events.h"

#include "base/json_stream.h"

#include <math.h>
#include <string.h>

#define MOST_MICROSECONDS 1e20
// Below this, a double is within an eighth of a picosecond of what was written.
#define MOST_DOUBLE_MICROSECONDS 1e9

typedef struct {
    TraceEvents *events;
    GHashTable *thread_of_id;
    // Events come in runs of one thread, and writing out its id for each would be slow.
    TraceThread *last_thread;
    json_object *last_pid, *last_tid;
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
static TraceThread *thread_of(Reader *reader, json_object *event) {
    json_object *pid = json_object_object_get(event, "pid"), *tid = json_object_object_get(event, "tid");
    if (reader->last_thread && json_object_equal(pid, reader->last_pid) && json_object_equal(tid, reader->last_tid))
        return reader->last_thread;
    json_object_put(reader->last_pid);
    json_object_put(reader->last_tid);
    reader->last_pid = json_object_get(pid);
    reader->last_tid = json_object_get(tid);
    const char *process = pid ? json_object_get_string(pid) : "0";
    return reader->last_thread = thread_with_id(reader, process, tid ? json_object_get_string(tid) : process);
}

// No floating-point type holds 1.7e15 us to the picosecond, so the whole part and the fraction are read apart.
static bool parse_microseconds(const char *text, __int128 *picoseconds) {
    char *end;
    int64_t whole = g_ascii_strtoll(text, &end, 10);
    if (*end == '.' && llabs(whole / 2) < INT64_MAX / 2 && !strpbrk(end, "eE")) {
        Time fraction = llround(g_ascii_strtod(end, &end) * MICROSECOND);
        *picoseconds = (__int128)whole * MICROSECOND + (*text == '-' ? -fraction : fraction);
        return *end == '\0';
    }
    long double microseconds = strtold(text, &end), rounded = truncl(microseconds);
    if (end == text || *end || !(fabsl(microseconds) <= MOST_MICROSECONDS)) return false;
    *picoseconds = (__int128)rounded * MICROSECOND + llroundl((microseconds - rounded) * MICROSECOND);
    return true;
}

static bool read_time(json_object *value, const char *key, __int128 *picoseconds, GError **error) {
    if (!value) return fail_input(error, "this event has no \"%s\"; give its time in microseconds", key);
    if (json_object_is_type(value, json_type_int)) {
        *picoseconds = (__int128)json_object_get_int64(value) * MICROSECOND;
        return true;
    }
    if (json_object_is_type(value, json_type_double) &&
        fabs(json_object_get_double(value)) < MOST_DOUBLE_MICROSECONDS) {
        *picoseconds = llround(json_object_get_double(value) * MICROSECOND);
        return true;
    }
    // json-c keeps the digits of a fraction as they were written.
    const char *text = json_object_get_string(value);
    return parse_microseconds(text, picoseconds) ||
           fail_input(error, "\"%s\" should be a number of microseconds, not '%.40s'", key, text);
}

static Function name_of(Reader *reader, json_object *event) {
    const char *name = json_object_get_string(json_object_object_get(event, "name"));
    return stacks_intern(reader->events->names, name && *name ? name : "(unnamed)");
}

static bool read_span(Reader *reader, json_object *event, char phase, GError **error) {
    TraceThread *thread = thread_of(reader, event);
    json_object *duration = phase == 'X' ? json_object_object_get(event, "dur") : NULL;
    __int128 begin, length = 0;
    if (!read_time(json_object_object_get(event, "ts"), "ts", &begin, error)) return false;
    if (duration && !read_time(duration, "dur", &length, error)) return false;
    if (phase == 'X' && (!duration || length < 0)) {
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

static void read_metadata(Reader *reader, json_object *event) {
    if (g_strcmp0(json_object_get_string(json_object_object_get(event, "name")), "thread_name") != 0) return;
    const char *name = json_object_get_string(json_object_object_get(json_object_object_get(event, "args"), "name"));
    if (!name || !*name) return;
    TraceThread *thread = thread_of(reader, event);
    g_free(thread->name);
    thread->name = g_strdup(name);
}

static bool read_event(json_object *event, void *context, GError **error) {
    Reader *reader = context;
    if (!json_object_is_type(event, json_type_object))
        return fail_input(error, "a trace event should be an object with \"ph\", \"name\" and \"ts\"");
    if (reader->events->threads->len > MOST_TRACE_THREADS)
        return fail_input(error, "over the limit of %s threads", count_text(MOST_TRACE_THREADS).text);
    const char *phase = json_object_get_string(json_object_object_get(event, "ph"));
    if (!phase || strlen(phase) != 1) return true;
    if (*phase == 'M') read_metadata(reader, event);
    return !strchr("BEX", *phase) || read_span(reader, event, *phase, error);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    reader->has_profile_nodes |= strcmp(key, "nodes") == 0 || strcmp(key, "head") == 0;
    if (strcmp(key, "traceEvents") != 0) return json_stream_skip(stream, error);
    reader->has_events = true;
    return json_stream_elements(stream, read_event, reader, error);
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
    return json_stream_elements(stream, read_event, reader, error) && json_stream_finish(stream, &(bool){0}, error);
}

TraceEvents *trace_events_read(Input *input, GError **error) {
    g_autoptr(TraceEvents) events = g_new(TraceEvents, 1);
    *events = (TraceEvents){stacks_new(), g_ptr_array_new_with_free_func(free_thread), false};
    g_autoptr(GHashTable) thread_of_id = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.events = events, .thread_of_id = thread_of_id};
    bool done = read_file(&reader, input, error);
    json_object_put(reader.last_pid);
    json_object_put(reader.last_tid);
    return done ? g_steal_pointer(&events) : NULL;
}
