// stackprof's JSON: frames by id, with their counts, and under `raw: true` each run of like stacks in order.
#include "samples/formats/format.h"

#include "base/units.h"
#include "samples/formats/call_tree.h"

#include <string.h>

typedef struct {
    uint32_t node; // in the call tree
    uint32_t count;
} Run;

typedef struct {
    Builder *builder;
    json_object *fields; // the small members
    json_object *frames; // by id
    CallTree *tree;
    GHashTable *frame_of_id; // numbered from 1 as they are met
    GPtrArray *ids;
    GArray *runs, *gaps_us;
    // "raw" is a depth, that many ids from the root up, and a count; and so on.
    int64_t ids_left; // -1 before a depth
    uint32_t node;
} Reader;

static uint32_t frame_with_id(Reader *reader, int64_t id) {
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->frame_of_id, GSIZE_TO_POINTER(id)));
    if (number) return number - 1;
    g_ptr_array_add(reader->ids, g_strdup_printf("%" G_GINT64_FORMAT, id));
    g_hash_table_insert(reader->frame_of_id, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(reader->ids->len));
    return reader->ids->len - 1;
}

static bool read_raw(json_object *value, void *context, GError **error) {
    Reader *reader = context;
    int64_t number = json_object_get_int64(value);
    if (!json_object_is_type(value, json_type_int) || number < 0 || (reader->ids_left == 0 && number > UINT32_MAX))
        return fail_input(error, "\"raw\" should hold depths, ids and counts");
    if (reader->ids_left < 0) {
        reader->ids_left = number;
        reader->node = CALL_TREE_ROOT;
        return true;
    }
    if (reader->ids_left-- == 0)
        return g_array_append_vals(reader->runs, &(Run){reader->node, (uint32_t)number}, 1)->len <= MOST_JSON_NUMBERS ||
               fail_input(error, "over the limit of %s samples", count_text(MOST_JSON_NUMBERS).text);
    return (reader->ids_left > 0 && !reader->builder->needs_callers) ||
           call_tree_push(reader->tree, &reader->node, frame_with_id(reader, number), error);
}

static bool keep_member(JsonStream *stream, const char *key, void *object, GError **error) {
    json_object *value = NULL;
    if (!json_stream_keep(stream, &value, error)) return false;
    json_object_object_del(json_object_is_type(value, json_type_object) ? value : object, "edges");
    json_object_object_add(object, key, value);
    return json_object_object_length(object) <= MOST_PROFILE_FUNCTIONS ||
           fail_input(error, "over the limit of %s frames", count_text(MOST_PROFILE_FUNCTIONS).text);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    static const char *const FIELDS[] = {"mode", "interval", "missed_samples", NULL};
    Reader *reader = context;
    if (strcmp(key, "frames") == 0) return json_stream_members(stream, keep_member, reader->frames, error);
    if (strcmp(key, "raw") == 0) return json_stream_elements(stream, read_raw, reader, error);
    if (strcmp(key, "raw_timestamp_deltas") == 0) return json_stream_numbers(stream, reader->gaps_us, error);
    return g_strv_contains(FIELDS, key) ? keep_member(stream, key, reader->fields, error)
                                        : json_stream_skip(stream, error);
}

static bool add_runs(Reader *reader, const Thread *thread, GError **error) {
    Builder *builder = reader->builder;
    if (reader->ids_left >= 0) return fail_input(error, "\"raw\" ends within a stack");
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Function));
    for (size_t i = 0; i < reader->ids->len; i++) {
        const char *name = json_text(json_member(reader->frames, reader->ids->pdata[i]), "name");
        if (!name)
            return fail_input(error, "a sample has the frame %s, which is not in the file",
                              (char *)reader->ids->pdata[i]);
        g_array_append_vals(functions, &(Function){builder_function(builder, name, strlen(name))}, 1);
    }
    g_autofree CallPath *paths = call_tree_paths(reader->tree, builder, functions, error);
    double samples = 0, now_us = 0;
    const Run *runs = (Run *)(void *)reader->runs->data;
    for (size_t i = 0; i < reader->runs->len; i++) samples += runs[i].count;
    bool timed = samples == reader->gaps_us->len;
    for (size_t i = 0, sample = 0; i < reader->runs->len; i++) {
        if (!timed && runs[i].count &&
            !builder_add_repeats(builder, paths[runs[i].node], runs[i].count, thread, NO_TIME, error))
            return false;
        for (size_t j = 0; timed && j < runs[i].count; j++) {
            int64_t time_ns = nanoseconds_of(now_us += g_array_index(reader->gaps_us, double, sample++), 1e3);
            if (time_ns == NO_TIME)
                return fail_input(error, "sample %zu has no time, or one of over a century", sample);
            if (!builder_add_sample(builder, paths[runs[i].node], 1, thread, time_ns, error)) return false;
        }
    }
    return true;
}

static bool add_count(Builder *builder, Function function, double count, const Thread *thread, GError **error) {
    return !(count > 0 && count < 1e15) ||
           builder_add_mass(builder, builder_path(builder, &function, 1), (Mass){count, count, count}, thread, error);
}

// A frame's "lines" give each line's samples anywhere on the stack, then on top.
static bool add_frame(Builder *builder, json_object *frame, const Thread *thread, GError **error) {
    const char *name = json_text(frame, "name"), *file = json_text(frame, "file");
    json_object *lines = json_member(frame, "lines");
    double rest = json_number(frame, "samples");
    if (builder->lines && json_object_is_type(lines, json_type_object)) {
        json_object_object_foreach (lines, line, counts) {
            double count = fmax(json_as_number(json_element(counts, 1)), 0);
            rest -= count;
            if (!add_count(builder, builder_function_at(builder, name, file, thread_id_of(line)), count, thread, error))
                return false;
        }
    }
    return add_count(builder, builder_function_at(builder, name, NULL, 0), rest, thread, error);
}

static bool add_samples(Reader *reader, GError **error) {
    Builder *builder = reader->builder;
    Profile *profile = builder->profile;
    const Thread *thread = threads_unnamed(builder->threads);
    profile->event = g_strdup(json_text(reader->fields, "mode"));
    profile->lost = fmin(fmax(json_number(reader->fields, "missed_samples"), 0), 1e15);
    // The CPU timer waits for the kernel's tick, which is longer than the usual interval.
    if (g_strcmp0(profile->event, "wall") == 0)
        profile->period_ns = 1e3 * fmin(fmax(json_number(reader->fields, "interval"), 0), 1e9);
    if ((reader->runs->len > 0 || reader->ids_left >= 0) && (builder->needs_callers || !builder->lines))
        return add_runs(reader, thread, error);
    if (builder->keeps_callers || builder->request->focus || builder->request->ignore)
        return fail_input(error, "it has no stacks, only each function's count; record with raw: true");
    json_object_object_foreach (reader->frames, id, frame) {
        if (!add_frame(builder, frame, thread, error)) return fail_within(error, "frame %.40s: ", id);
    }
    return true;
}

static bool read_stackprof(Input *input, Builder *builder, GError **error) {
    g_autoptr(CallTree) tree = call_tree_new();
    g_autoptr(GHashTable) frame_of_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(Run)), gaps = g_array_new(false, false, sizeof(double));
    Reader reader = {
        builder, json_object_new_object(), json_object_new_object(), tree, frame_of_id, ids, runs, gaps, -1, 0};
    bool read = json_read_object(input, read_member, &reader, error) &&
                (add_samples(&reader, error) || fail_within(error, "%s: ", input_name(input)));
    json_object_put(reader.fields);
    json_object_put(reader.frames);
    return read;
}

const ProfileFormat STACKPROF_FORMAT = {
    "stackprof's JSON",
    .pattern = "(?s)\\A\\s*\\{\\s*(?=\").*?(\"mode\"\\s*:\\s*\"(cpu|wall|object|custom)\"|\"total_samples\"\\s*:)",
    .read = read_stackprof};
