// The Firefox profiler's JSON, which samply writes too. Each thread has tables of samples, stacks, frames and
// functions, or shares them with the others. The processed format lists a table by columns, and Gecko's own by rows.
#include "samples/formats/format.h"

#include "base/units.h"

#include <string.h>

enum { MOST_TRACKS = 100000, ROW_CELLS = 10, MOST_PROCESS_DEPTH = 8 };

typedef enum {
    SAMPLE_STACK,
    SAMPLE_TIME,
    SAMPLE_GAP,
    SAMPLE_WEIGHT,
    SAMPLE_CPU,
    STACK_CALLER,
    STACK_CALLER_OFFSET,
    STACK_FRAME,
    FRAME_FUNCTION,
    FRAME_TEXT,
    FRAME_LINE,
    FRAME_CATEGORY,
    FUNCTION_NAME,
    FUNCTION_FILE,
    COLUMN_COUNT
} Column;

static const struct {
    const char *table, *name;
} COLUMNS[] = {
    [SAMPLE_STACK] = {"samples", "stack"},
    [SAMPLE_TIME] = {"samples", "time"},
    [SAMPLE_GAP] = {"samples", "timeDeltas"},
    [SAMPLE_WEIGHT] = {"samples", "weight"},
    [SAMPLE_CPU] = {"samples", "threadCPUDelta"},
    [STACK_CALLER] = {"stackTable", "prefix"},
    [STACK_CALLER_OFFSET] = {"stackTable", "prefixOffset"},
    [STACK_FRAME] = {"stackTable", "frame"},
    [FRAME_FUNCTION] = {"frameTable", "func"},
    [FRAME_TEXT] = {"frameTable", "location"},
    [FRAME_LINE] = {"frameTable", "line"},
    [FRAME_CATEGORY] = {"frameTable", "category"},
    [FUNCTION_NAME] = {"funcTable", "name"},
    [FUNCTION_FILE] = {"funcTable", "fileName"},
};

// A thread's tables, or the shared ones.
typedef struct {
    GArray *columns[COLUMN_COUNT]; // double, with NAN for null
    GPtrArray *texts;
    json_object *fields; // its name, ids and weightType
    json_object *meta;   // of its process; borrowed
    CallPath *paths;     // by stack, once they are needed
} Track;

typedef struct {
    Builder *builder;
    GPtrArray *tracks, *metas; // the first of each is the whole file's
    int depth;                 // of processes within processes
    json_object *meta;         // of the one being read
    Track *track;              // being read
    const char *table;
    json_object *schema; // of a table by rows
    GArray *rows;        // double: the first ROW_CELLS of each
} Reader;

static Track *add_track(Reader *reader) {
    Track *track = g_new(Track, 1);
    *track = (Track){
        .texts = g_ptr_array_new_with_free_func(g_free), .fields = json_object_new_object(), .meta = reader->meta};
    for (Column column = 0; column < COLUMN_COUNT; column++)
        track->columns[column] = g_array_new(false, false, sizeof(double));
    g_ptr_array_add(reader->tracks, track);
    return track;
}

static void free_track(void *data) {
    Track *track = data;
    for (Column column = 0; column < COLUMN_COUNT; column++) g_array_unref(track->columns[column]);
    g_ptr_array_unref(track->texts);
    json_object_put(track->fields);
    g_free(track->paths);
    g_free(track);
}

static void free_json(void *object) {
    json_object_put(object);
}

// ---- Reading the tables

static bool keep_field(JsonStream *stream, const char *key, void *object, GError **error) {
    json_object *value = NULL;
    return json_stream_keep(stream, &value, error) && json_object_object_add(object, key, value) == 0;
}

static bool read_row(const double *cells, size_t count, void *context, GError **error) {
    Reader *reader = context;
    double row[ROW_CELLS];
    for (size_t i = 0; i < ROW_CELLS; i++) row[i] = i < count ? cells[i] : NAN;
    g_array_append_vals(reader->rows, row, ROW_CELLS);
    return reader->rows->len <= MOST_JSON_NUMBERS || fail_input(error, "a table is over the limit of %s rows",
                                                                count_text((double)MOST_JSON_NUMBERS / ROW_CELLS).text);
}

// The schema, which gives each column's place in a row, can come before the rows or after them.
static void split_rows(Reader *reader) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        double place = json_number(reader->schema, COLUMNS[column].name);
        if (strcmp(COLUMNS[column].table, reader->table) != 0 || !(place >= 0 && place < ROW_CELLS)) continue;
        for (size_t i = (size_t)place; i < reader->rows->len; i += ROW_CELLS)
            g_array_append_val(reader->track->columns[column], g_array_index(reader->rows, double, i));
    }
    g_array_set_size(reader->rows, 0);
    g_clear_pointer(&reader->schema, free_json);
}

static bool read_table_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (strcmp(COLUMNS[column].table, reader->table) == 0 && strcmp(COLUMNS[column].name, key) == 0)
            return json_stream_numbers(stream, reader->track->columns[column], error);
    if (strcmp(key, "weightType") == 0) return keep_field(stream, key, reader->track->fields, error);
    if (strcmp(key, "schema") == 0) return json_stream_keep(stream, &reader->schema, error);
    return strcmp(key, "data") == 0 ? json_stream_rows(stream, read_row, reader, error)
                                    : json_stream_skip(stream, error);
}

static bool read_text(json_object *value, void *context, GError **error) {
    GPtrArray *texts = context;
    g_ptr_array_add(texts, g_strdup(json_object_get_string(value)));
    return texts->len <= MOST_PROFILE_STACKS ||
           fail_input(error, "over the limit of %s strings", count_text(MOST_PROFILE_STACKS).text);
}

static bool read_track_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    if (strcmp(key, "name") == 0 || strcmp(key, "pid") == 0 || strcmp(key, "tid") == 0)
        return keep_field(stream, key, reader->track->fields, error);
    if (strcmp(key, "stringArray") == 0 || strcmp(key, "stringTable") == 0)
        return json_stream_elements(stream, read_text, reader->track->texts, error);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        if (strcmp(COLUMNS[column].table, key) != 0) continue;
        reader->table = COLUMNS[column].table;
        if (!json_stream_members(stream, read_table_member, reader, error)) return false;
        split_rows(reader);
        return true;
    }
    return json_stream_skip(stream, error);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error);

// Gecko lists other processes within the first, each with its own "meta".
static bool read_process(JsonStream *stream, G_GNUC_UNUSED const char *key, void *context, GError **error) {
    Reader *reader = context;
    if (reader->depth == MOST_PROCESS_DEPTH || reader->metas->len > MOST_TRACKS)
        return fail_input(error, "%s: over the limit of %s processes, %d deep", reader->builder->profile->name,
                          count_text(MOST_TRACKS).text, MOST_PROCESS_DEPTH);
    json_object *outer = reader->meta;
    g_ptr_array_add(reader->metas, reader->meta = json_object_new_object());
    reader->depth++;
    bool read = json_stream_members(stream, read_member, reader, error);
    reader->depth--;
    reader->meta = outer;
    return read;
}

static bool read_thread(JsonStream *stream, G_GNUC_UNUSED const char *key, void *context, GError **error) {
    Reader *reader = context;
    if (reader->tracks->len > MOST_TRACKS)
        return fail_input(error, "%s: over the limit of %s threads", reader->builder->profile->name,
                          count_text(MOST_TRACKS).text);
    reader->track = add_track(reader);
    return json_stream_members(stream, read_track_member, reader, error);
}

static bool read_meta(JsonStream *stream, const char *key, void *meta, GError **error) {
    static const char *const KEYS[] = {"interval", "startTime", "product", "categories", "sampleUnits", NULL};
    return g_strv_contains(KEYS, key) ? keep_field(stream, key, meta, error) : json_stream_skip(stream, error);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    if (strcmp(key, "meta") == 0) return json_stream_members(stream, read_meta, reader->meta, error);
    if (strcmp(key, "threads") == 0) return json_stream_items(stream, read_thread, reader, error);
    if (strcmp(key, "processes") == 0) return json_stream_items(stream, read_process, reader, error);
    reader->track = reader->tracks->pdata[0];
    return strcmp(key, "shared") == 0 ? json_stream_members(stream, read_track_member, reader, error)
                                      : json_stream_skip(stream, error);
}

// ---- Adding the samples

// NAN past its end.
static double cell(const Track *track, Column column, double row) {
    const GArray *cells = track->columns[column];
    return row >= 0 && row < cells->len ? g_array_index(cells, double, (size_t)row) : NAN;
}

static const char *text_at(const Reader *reader, const Track *track, double index) {
    const GPtrArray *texts = track->texts->len ? track->texts : ((Track *)reader->tracks->pdata[0])->texts;
    return index >= 0 && index < texts->len ? texts->pdata[(size_t)index] : NULL;
}

static bool is_idle_category(const Track *track, double category) {
    json_object *categories = json_member(track->meta, "categories");
    return category >= 0 && category < (double)json_length(categories) &&
           g_strcmp0(json_text(json_element(categories, (size_t)category), "name"), "Idle") == 0;
}

static bool find_paths(const Reader *reader, Track *tables, GError **error) {
    Builder *builder = reader->builder;
    size_t count = tables->columns[STACK_FRAME]->len;
    if (tables->columns[STACK_CALLER]->len != count && tables->columns[STACK_CALLER_OFFSET]->len != count)
        return fail_input(error, "its \"stackTable\" lacks a \"prefix\" for each stack");
    tables->paths = g_new(CallPath, count + 1);
    for (size_t i = 0; i < count; i++) {
        double frame = cell(tables, STACK_FRAME, (double)i), caller = cell(tables, STACK_CALLER, (double)i);
        double offset = cell(tables, STACK_CALLER_OFFSET, (double)i);
        if (offset > 0) caller = (double)i - offset;
        double function = cell(tables, FRAME_FUNCTION, frame), line = cell(tables, FRAME_LINE, frame);
        const char *name = text_at(
            reader, tables, isnan(function) ? cell(tables, FRAME_TEXT, frame) : cell(tables, FUNCTION_NAME, function));
        if (!name || caller >= (double)i)
            return fail_input(error, "stack %zu has a frame or a caller that is not in the file", i);
        CallPath path = caller >= 0 ? tables->paths[(size_t)caller] : (CallPath){0};
        const char *file = text_at(reader, tables, cell(tables, FUNCTION_FILE, function));
        if (strcmp(name, "(root)") != 0 || caller >= 0)
            path = builder_call(
                builder, path,
                builder_function_at(builder, name, file, line > 0 && line < INT32_MAX ? (int64_t)line : 0));
        if (is_idle_category(tables, cell(tables, FRAME_CATEGORY, frame))) path.marks |= MARK_IDLE;
        tables->paths[i] = path;
    }
    return true;
}

static double cpu_unit_ns(const Track *track) {
    const char *unit = json_text(json_member(track->meta, "sampleUnits"), "threadCPUDelta");
    return g_strcmp0(unit, "ns") == 0 ? 1 : g_strcmp0(unit, "µs") == 0 ? 1e3 : 0;
}

// samply merges the samples of a thread that has not moved into one, whose weight is their number.
static bool add_samples(const Reader *reader, const Track *track, const Track *tables, const Thread *thread,
                        GError **error) {
    Builder *builder = reader->builder;
    double origin = json_number(track->meta, "startTime") - json_number(reader->metas->pdata[0], "startTime"),
           sum_of_gaps = 0;
    for (size_t i = 0; i < track->columns[SAMPLE_STACK]->len; i++) {
        double row = (double)i, stack = cell(track, SAMPLE_STACK, row), time = cell(track, SAMPLE_TIME, row);
        double count = track->columns[SAMPLE_WEIGHT]->len ? cell(track, SAMPLE_WEIGHT, row) : 1;
        if (isnan(time)) time = sum_of_gaps += cell(track, SAMPLE_GAP, row);
        int64_t time_ns = nanoseconds_of(time + (isnan(origin) ? 0 : origin), 1e6);
        if (time_ns == NO_TIME || stack < 0 || stack >= tables->columns[STACK_FRAME]->len)
            return fail_input(error, "sample %zu of a thread has no time, or a stack that is not in the file", i + 1);
        if (!(count >= 0 && count < 1e15) || count != floor(count))
            return fail_input(error, "this is a difference of profiles, or another " NOT_SAMPLES);
        // The first is the time used before the recording.
        if (i > 0 && thread->chosen)
            builder->profile->cpu_time_ns += cpu_unit_ns(track) * fmin(fmax(cell(track, SAMPLE_CPU, row), 0), 1e15);
        if (isnan(stack) || count == 0)
            builder_add_blank(builder, thread, time_ns);
        else if (!builder_add_repeats(builder, tables->paths[(size_t)stack], count, thread, time_ns, error))
            return false;
    }
    return true;
}

static bool add_tracks(Reader *reader, GError **error) {
    Builder *builder = reader->builder;
    Profile *profile = builder->profile;
    json_object *meta = reader->metas->pdata[0];
    profile->period_ns = 1e6 * fmin(fmax(json_number(meta, "interval"), 0), 1e9);
    profile->always_samples = g_strcmp0(json_text(meta, "product"), "Firefox") == 0;
    profile->profiler = profile->always_samples ? "firefox" : NULL;
    for (size_t i = 1; i < reader->tracks->len; i++) {
        Track *track = reader->tracks->pdata[i],
              *tables = track->columns[STACK_FRAME]->len ? track : reader->tracks->pdata[0];
        if (track->columns[SAMPLE_STACK]->len == 0) continue;
        const char *weights = json_text(track->fields, "weightType");
        if (weights && strcmp(weights, "samples") != 0)
            return fail_input(error, "this is a %s, " NOT_SAMPLES,
                              strcmp(weights, "bytes") == 0 ? "heap profile" : "trace of times");
        const Thread *thread =
            threads_find_named(builder->threads, thread_id_of(json_text(track->fields, "pid")),
                               thread_id_of(json_text(track->fields, "tid")), json_text(track->fields, "name"), error);
        if (!thread || (!tables->paths && !find_paths(reader, tables, error)) ||
            !add_samples(reader, track, tables, thread, error))
            return false;
    }
    builder_sort_by_time(builder);
    return true;
}

static bool read_firefox(Input *input, Builder *builder, GError **error) {
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track),
                         metas = g_ptr_array_new_with_free_func(free_json);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(double));
    Reader reader = {
        .builder = builder, .rows = rows, .tracks = tracks, .metas = metas, .meta = json_object_new_object()};
    g_ptr_array_add(metas, reader.meta);
    add_track(&reader);
    bool read = json_read_object(input, read_member, &reader, error) &&
                (add_tracks(&reader, error) || fail_within(error, "%s: ", input_name(input)));
    json_object_put(reader.schema);
    return read;
}

const ProfileFormat FIREFOX_FORMAT = {"the Firefox profiler's JSON",
                                      .pattern = "(?s)\\A\\s*\\{\\s*(\"(meta|libs|threads)\"\\s*:|(?=\").*?\"("
                                                 "preprocessedProfileVersion|breakpadId|stackTable)\"\\s*:)",
                                      .read = read_firefox,
                                      .naming_advice =
                                          "To get names, open it with samply load FILE on the machine that recorded "
                                          "it, then choose Upload Local Profile and Download"};
