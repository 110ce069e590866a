// The samples within a Chrome trace, as DevTools and Node record them: a Profile event starts a thread's V8 profile,
// and ProfileChunk events with the same pid and id carry it. Older versions put it whole in a CpuProfile event.
#include "samples/formats/format.h"

#include "base/units.h"
#include "samples/formats/v8.h"

#include <string.h>

enum { MOST_TRACKS = 100000 };

typedef struct {
    int64_t pid, tid;
    double start_us;
    V8Profile *v8;
} Track;

typedef struct {
    Builder *builder;
    GPtrArray *tracks;
    GHashTable *track_of_id;
    GHashTable *thread_names; // by PID:TID
} Reader;

static void free_track(void *track) {
    v8_profile_free(((Track *)track)->v8);
    g_free(track);
}

static int64_t id_of(json_object *event, const char *key) {
    return thread_id_of(json_text(event, key));
}

static char *thread_key(int64_t pid, int64_t tid) {
    return g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, pid, tid);
}

static Track *add_track(Reader *reader, json_object *event) {
    Track *track = g_new(Track, 1);
    *track = (Track){id_of(event, "pid"), id_of(event, "tid"), 0, v8_profile_new()};
    g_ptr_array_add(reader->tracks, track);
    return track;
}

static Track *find_track(Reader *reader, json_object *event) {
    g_autofree char *key = thread_key(id_of(event, "pid"), id_of(event, "id"));
    Track *track = g_hash_table_lookup(reader->track_of_id, key);
    if (!track) g_hash_table_insert(reader->track_of_id, g_steal_pointer(&key), track = add_track(reader, event));
    return track;
}

static bool read_list(json_object *object, const char *key, JsonValueReader *read, Track *track, GError **error) {
    json_object *list = json_member(object, key);
    for (size_t i = 0; i < json_length(list); i++)
        if (!read(json_element(list, i), track->v8, error)) return false;
    return true;
}

// Most of a trace is spans, which are only skimmed for this.
static bool is_wanted(const char *const *name) {
    static const char *const NAMES[] = {"thread_name", "CpuProfile", "Profile", "ProfileChunk", NULL};
    return *name && g_strv_contains(NAMES, *name);
}

static bool read_event(json_object *event, void *context, GError **error) {
    Reader *reader = context;
    const char *name = json_text(event, "name");
    json_object *arguments = json_member(event, "args"), *data = json_member(arguments, "data");
    if (g_strcmp0(name, "thread_name") == 0) {
        g_hash_table_insert(reader->thread_names, thread_key(id_of(event, "pid"), id_of(event, "tid")),
                            g_strdup(json_text(arguments, "name")));
        return true;
    }
    bool whole = g_strcmp0(name, "CpuProfile") == 0, starts = g_strcmp0(name, "Profile") == 0;
    if (!data) return true;
    if (reader->tracks->len > MOST_TRACKS)
        return fail_input(error, "over the limit of %s profiles", count_text(MOST_TRACKS).text);
    Track *track = whole ? add_track(reader, event) : find_track(reader, event);
    json_object *profile = json_member(data, "cpuProfile");
    // Chunks are written by the profiler's own thread.
    if (starts) track->tid = id_of(event, "tid");
    double start_us = json_number(whole ? profile : data, "startTime");
    if (!isnan(start_us)) track->start_us = start_us;
    return read_list(profile, "nodes", v8_read_node, track, error) &&
           read_list(profile, "samples", v8_read_sample, track, error) &&
           read_list(whole ? profile : data, "timeDeltas", v8_read_delta, track, error) &&
           (!reader->builder->lines || read_list(data, "lines", v8_read_line, track, error));
}

static bool add_tracks(const Reader *reader, GError **error) {
    Builder *builder = reader->builder;
    if (reader->tracks->len == 0)
        return fail_input(error, "this looks like a Chrome trace, which holds spans and not samples; to see how a "
                                 "sampler would do on it, use simprof --workload FILE");
    for (size_t i = 0; i < reader->tracks->len; i++) {
        const Track *track = reader->tracks->pdata[i];
        g_autofree char *key = thread_key(track->pid, track->tid);
        const Thread *thread = threads_find_named(builder->threads, track->pid, track->tid,
                                                  g_hash_table_lookup(reader->thread_names, key), error);
        if (!thread || !v8_add_samples(track->v8, builder, thread, track->start_us, error)) return false;
    }
    if (reader->tracks->len > 1) builder_sort_by_time(builder);
    return true;
}

bool chrome_trace_read_events(JsonStream *stream, Builder *builder, GError **error) {
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track);
    g_autoptr(GHashTable) track_of_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) thread_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reader reader = {builder, tracks, track_of_id, thread_names};
    JsonRecords events = {&(JsonField){"name", NULL}, 1, NULL, &reader, is_wanted, read_event};
    return json_stream_records(stream, &events, NULL, error) &&
           (add_tracks(&reader, error) || fail_within(error, "%s: ", builder->profile->name));
}

static bool read_member(JsonStream *stream, const char *key, void *builder, GError **error) {
    return strcmp(key, "traceEvents") == 0 ? chrome_trace_read_events(stream, builder, error)
                                           : json_stream_skip(stream, error);
}

// A bare array may lack its closing bracket.
static bool read_chrome_trace(Input *input, Builder *builder, GError **error) {
    g_autoptr(JsonStream) stream = json_stream_new(input);
    int first;
    if (!json_stream_peek(stream, &first, error)) return false;
    if (first == '{') return json_read_object(input, read_member, builder, error);
    return chrome_trace_read_events(stream, builder, error) && json_stream_finish(stream, &(bool){0}, error);
}

// A folded stack can start with [unknown].
const ProfileFormat CHROME_TRACE_FORMAT = {"a Chrome trace",
                                           .pattern = "(?s)\\A\\s*(\\[\\s*[]{]|\\{\\s*(?=\").*?\"traceEvents\"\\s*:)",
                                           .read = read_chrome_trace};
