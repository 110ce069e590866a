// pprof's protocol buffer: rows of a stack and its values, in columns such as samples/count and cpu/nanoseconds.
#include "samples/formats/format.h"

#include "base/units.h"
#include "samples/formats/counts.h"
#include "samples/formats/pprof.pb-c.h"

#include <string.h>

enum { BYTES_LOOKED_AT = 512, LAST_FIELD = 16, FIELDS_LOOKED_AT = 8, BLOCK_BYTES = 1 << 20, NO_COLUMN = -1 };
#define MOST_FILE_BYTES ((size_t)256 << 20)
#define MOST_DECODED_BYTES ((size_t)2 << 30)
#define MOST_FRAMES 5e8
#define GO_LOST_SAMPLES "runtime/pprof.lostProfileEvent"

// A message has many small parts that all go at once, and an empty one takes fifty times its bytes in the file.
typedef struct {
    GPtrArray *blocks;
    char *next;
    size_t room, total;
} Arena;

static void *arena_take(void *context, size_t size) {
    Arena *arena = context;
    size = (size + G_MEM_ALIGN - 1) / G_MEM_ALIGN * G_MEM_ALIGN;
    if (size > arena->room) {
        size_t block = MAX(size, BLOCK_BYTES);
        if ((arena->total += block) > MOST_DECODED_BYTES) return NULL;
        g_ptr_array_add(arena->blocks, arena->next = g_malloc(block));
        arena->room = block;
    }
    arena->room -= size;
    return arena->next + arena->room;
}

static void arena_keep(G_GNUC_UNUSED void *context, G_GNUC_UNUSED void *part) {
}

typedef struct {
    Builder *builder;
    const Pprof__Profile *file;
    char **texts;
    GHashTable *locations, *functions; // by id
    GHashTable *frames_of_location;    // where its frames start in `frames`
    GArray *frames;                    // Function: for each location their number, then they from the caller up
    ptrdiff_t count_column, weight_column;
    double unit_ns; // of the weights; 0 where they are not times
    double frames_read;
    Counts counts;
} Reader;

static const char *text_at(const Reader *reader, uint64_t index) {
    return index < reader->file->n_texts ? reader->texts[index] : "";
}

static const char *column_name(const Reader *reader, size_t column) {
    return text_at(reader, reader->file->columns[column]->name_text);
}

static double nanoseconds_in(const Reader *reader, const Pprof__Column *column) {
    return column ? nanoseconds_in_unit(text_at(reader, column->unit_text)) : 0;
}

// ---- Columns

#define COUNT_COLUMN "^((cpu|wall)[-_])?samples?$|_sample$"
#define WEIGHT_COLUMN "^(cpu|wall)([-_]?time|[-_]?clock)?$|_event$"

static ptrdiff_t find_column(const Reader *reader, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (size_t i = 0; i < reader->file->n_columns; i++)
        if (g_regex_match(regex, column_name(reader, i), 0, NULL)) return (ptrdiff_t)i;
    return NO_COLUMN;
}

static bool refuse_kind(const Reader *reader, GError **error) {
    const char *kind = find_column(reader, "alloc|inuse|heap|space|objects") != NO_COLUMN ? "a heap profile"
                       : find_column(reader, "contention|delay|lock") != NO_COLUMN        ? "a lock or block profile"
                       : find_column(reader, "goroutine|thread") != NO_COLUMN ? "a list of goroutines or threads"
                                                                              : "a profile";
    return fail_input(error, "%s: this is %s from pprof (%.40s), " NOT_SAMPLES ". Give a CPU or wall-clock profile",
                      reader->builder->profile->name, kind,
                      reader->file->n_columns ? column_name(reader, reader->file->n_columns - 1) : "empty");
}

// cpu-time goes with cpu-samples and cycles_event with cycles_sample, where there are such; else with any count.
static ptrdiff_t count_column_for(const Reader *reader, const char *weight) {
    size_t stem = g_str_has_suffix(weight, "_event") ? strlen(weight) - strlen("_event") : strcspn(weight, "-_");
    g_autofree char *escaped = g_regex_escape_string(weight, (int)MIN(stem, 200));
    g_autofree char *pattern = g_strdup_printf("^%s[-_]samples?$", escaped);
    ptrdiff_t own = g_utf8_validate(pattern, -1, NULL) ? find_column(reader, pattern) : NO_COLUMN;
    return own != NO_COLUMN ? own : find_column(reader, COUNT_COLUMN);
}

static bool choose_columns(Reader *reader, GError **error) {
    Builder *builder = reader->builder;
    const char *asked = builder->request->event;
    const char *wanted = asked ? asked : text_at(reader, reader->file->default_column_text);
    g_autoptr(GRegex) is_weight = g_regex_new(WEIGHT_COLUMN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < reader->file->n_columns; i++) {
        const char *name = column_name(reader, i);
        if (!g_regex_match(is_weight, name, 0, NULL)) continue;
        g_ptr_array_add(names, (char *)name);
        if (strcmp(name, wanted) == 0 || (!asked && names->len == 1)) reader->weight_column = (ptrdiff_t)i;
    }
    if (reader->weight_column == NO_COLUMN) {
        if (names->len > 0) return refuse_event(builder, names, error);
        reader->count_column = find_column(reader, COUNT_COLUMN);
        if (reader->count_column == NO_COLUMN || find_column(reader, "alloc|inuse|space|contention") != NO_COLUMN)
            return refuse_kind(reader, error);
        return !asked || refuse_event(builder, names, error);
    }
    const char *name = column_name(reader, reader->weight_column);
    reader->count_column = count_column_for(reader, name);
    reader->unit_ns = nanoseconds_in(reader, reader->file->columns[reader->weight_column]);
    builder->profile->event = g_strdup(name);
    g_ptr_array_remove(names, (char *)name);
    warn_of_events(builder, names);
    return true;
}

// ---- Rows

static bool name_location(Reader *reader, uint64_t id, size_t *start, GError **error) {
    const Pprof__Location *location = g_hash_table_lookup(reader->locations, GSIZE_TO_POINTER(id));
    if (!location) return fail_input(error, "a sample is at location %" G_GUINT64_FORMAT ", which is not in it", id);
    *start = g_array_append_vals(reader->frames, &(Function){MAX(location->n_calls, 1)}, 1)->len;
    g_hash_table_insert(reader->frames_of_location, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(*start));
    if (location->n_calls == 0)
        g_array_append_vals(reader->frames, &(Function){builder_function(reader->builder, "", 0)}, 1);
    for (size_t i = location->n_calls; i > 0; i--) {
        const Pprof__Call *call = location->calls[i - 1];
        const Pprof__Function *function = g_hash_table_lookup(reader->functions, GSIZE_TO_POINTER(call->function_id));
        if (!function) return fail_input(error, "a location is in a function that is not in it");
        const char *name = text_at(reader, function->name_text ? function->name_text : function->linker_name_text);
        const char *file = text_at(reader, function->file_text);
        if (g_str_has_prefix(name, "runtime.") || g_str_has_suffix(file, ".go"))
            reader->builder->profile->profiler = "go";
        Function frame = builder_function_at(reader->builder, name, file, call->line);
        g_array_append_val(reader->frames, frame);
    }
    return true;
}

static bool read_path(Reader *reader, const Pprof__Row *row, CallPath *path, GError **error) {
    *path = (CallPath){0};
    reader->counts.frames += row->n_location_ids;
    for (size_t i = reader->builder->needs_callers ? row->n_location_ids : MIN(row->n_location_ids, 1); i > 0; i--) {
        uint64_t id = row->location_ids[i - 1];
        size_t start = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->frames_of_location, GSIZE_TO_POINTER(id)));
        if (!start && !name_location(reader, id, &start, error)) return false;
        const Function *frames = &g_array_index(reader->frames, Function, start);
        for (size_t j = 0; j < frames[-1]; j++) *path = builder_call(reader->builder, *path, frames[j]);
        if ((reader->frames_read += frames[-1]) > MOST_FRAMES ||
            stacks_count(reader->builder->profile->stacks) > MOST_PROFILE_STACKS)
            return fail_input(error, "over the limit of %s frames or %s distinct stacks", count_text(MOST_FRAMES).text,
                              count_text(MOST_PROFILE_STACKS).text);
    }
    return true;
}

// Agents tag a row with its thread, and Datadog's can give each sample a row and a time.
static Thread *read_tags(const Reader *reader, const Pprof__Row *row, int64_t *time_ns, GError **error) {
    static const char *const TIDS[] = {"tid", "thread id", "thread_id", "thread.id", NULL};
    static const char *const PIDS[] = {"pid", "process_id", "process.pid", NULL};
    static const char *const NAMES[] = {"thread name", "thread_name", "thread.name", "comm", NULL};
    int64_t pid = NO_ID, tid = NO_ID;
    const char *name = NULL;
    *time_ns = NO_TIME;
    for (size_t i = 0; i < row->n_tags; i++) {
        const Pprof__Tag *tag = row->tags[i];
        const char *key = text_at(reader, tag->key_text), *value = text_at(reader, tag->value_text);
        int64_t number = *value ? thread_id_of(value) : MAX(tag->number, NO_ID);
        if (g_strv_contains(TIDS, key)) tid = number;
        if (g_strv_contains(PIDS, key)) pid = number;
        if (g_strv_contains(NAMES, key)) name = value;
        if (strcmp(key, "end_timestamp_ns") == 0 && number > 0) *time_ns = nanoseconds_of((double)number, 1);
    }
    return threads_find_named(reader->builder->threads, pid, tid, name, error);
}

static double stated_period(const Reader *reader) {
    return (double)reader->file->period * nanoseconds_in(reader, reader->file->period_column);
}

// Without a column of counts, times that are all multiples of the period give them.
static bool has_whole_periods(const Reader *reader) {
    double period = stated_period(reader);
    for (size_t i = 0; period > 0 && i < reader->file->n_rows; i++)
        if (fmod((double)reader->file->rows[i]->values[reader->weight_column] * reader->unit_ns, period) != 0)
            return false;
    return period > 0 && reader->unit_ns > 0;
}

static bool check_rows(const Reader *reader, bool *timed, GError **error) {
    *timed = reader->count_column != NO_COLUMN;
    for (size_t i = 0; i < reader->file->n_rows; i++) {
        const Pprof__Row *row = reader->file->rows[i];
        if (row->n_values != reader->file->n_columns)
            return fail_input(error, "sample %zu lacks a value for each type", i + 1);
        if ((reader->weight_column != NO_COLUMN && row->values[reader->weight_column] < 0) ||
            (reader->count_column != NO_COLUMN && row->values[reader->count_column] < 0))
            return fail_input(error,
                              "it has negative values, as a difference does; give both profiles to simprof compare");
        int64_t time_ns = NO_TIME;
        if (*timed && row->values[reader->count_column] == 0) continue;
        if (*timed && !read_tags(reader, row, &time_ns, error)) return false;
        *timed = *timed && time_ns != NO_TIME && row->values[reader->count_column] == 1;
    }
    return true;
}

static bool add_rows(Reader *reader, GError **error) {
    Builder *builder = reader->builder;
    bool timed;
    if (!check_rows(reader, &timed, error)) return false;
    bool has_counts = reader->count_column != NO_COLUMN;
    reader->counts.are_times = !has_counts && !has_whole_periods(reader);
    if (reader->counts.are_times && reader->unit_ns == 0)
        return fail_input(error, "it has neither counts of samples nor times");
    for (size_t i = 0; i < reader->file->n_rows; i++) {
        const Pprof__Row *row = reader->file->rows[i];
        double weight =
            (double)row->values[reader->weight_column == NO_COLUMN ? reader->count_column : reader->weight_column];
        if (reader->unit_ns > 0) weight *= reader->unit_ns;
        double count = has_counts ? (double)row->values[reader->count_column] : weight / fmax(stated_period(reader), 1);
        if (weight == 0 || count == 0) continue;
        CallPath path;
        int64_t time_ns;
        const Thread *thread = read_tags(reader, row, &time_ns, error);
        if (!thread || !read_path(reader, row, &path, error)) return false;
        bool added = true;
        if ((path.marks & MARK_CALLED) &&
            g_str_has_prefix(stacks_name(builder->profile->stacks, path.top), GO_LOST_SAMPLES))
            builder->profile->lost += count;
        else if (reader->counts.are_times)
            added = counts_add(&reader->counts, builder, path, fmin(weight, MOST_NUMBER), thread, error);
        else if (timed)
            added = builder_add_sample(builder, path, weight, thread, time_ns, error);
        else
            added = builder_add_mass(builder, path, (Mass){count, weight, weight * (weight / count)}, thread, error);
        if (!added) return false;
    }
    if (timed) builder_sort_by_time(builder);
    return true;
}

static bool read_message(Builder *builder, const Pprof__Profile *file, GError **error) {
    g_autoptr(GStringChunk) chunk = g_string_chunk_new(BLOCK_BYTES);
    g_autofree char **texts = g_new(char *, file->n_texts + 1);
    for (size_t i = 0; i < file->n_texts; i++)
        texts[i] = file->texts[i].len
                       ? g_string_chunk_insert_len(chunk, (char *)file->texts[i].data, (gssize)file->texts[i].len)
                       : "";
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL), functions = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < file->n_locations; i++)
        g_hash_table_insert(locations, GSIZE_TO_POINTER(file->locations[i]->id), file->locations[i]);
    for (size_t i = 0; i < file->n_functions; i++)
        g_hash_table_insert(functions, GSIZE_TO_POINTER(file->functions[i]->id), file->functions[i]);
    g_autoptr(GHashTable) frames_of_location = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Function));
    Reader reader = {
        builder, file, texts, locations, functions, frames_of_location, frames, NO_COLUMN, .weight_column = NO_COLUMN};
    Profile *profile = builder->profile;
    if (!choose_columns(&reader, error)) return false;
    if (!add_rows(&reader, error)) return fail_within(error, "%s: ", profile->name);
    profile->duration_ns = fmax((double)file->duration_ns, 0);
    // Agents that sample Go programs from outside have their own timers.
    if (g_strcmp0(profile->event, "cpu") != 0 || reader.count_column != 0) profile->profiler = NULL;
    if (reader.counts.are_times) return counts_finish(&reader.counts, builder, error);
    profile->period_ns =
        reader.unit_ns > 0 ? profile->total.weight / fmax(profile->total.samples, 1) : fmax(stated_period(&reader), 0);
    return true;
}

static bool read_pprof(Input *input, Builder *builder, GError **error) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (Window window; input_peek(input, 1, &window, error); input_consume(input, window.length)) {
        if (g_byte_array_append(bytes, (uint8_t *)window.bytes, window.length)->len > MOST_FILE_BYTES)
            return fail_input(error, "%s: over pprof's limit of %zu MiB, uncompressed", input_name(input),
                              MOST_FILE_BYTES >> 20);
        if (window.length > 0) continue;
        g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
        Arena arena = {.blocks = blocks};
        const Pprof__Profile *file =
            pprof__profile__unpack(&(ProtobufCAllocator){arena_take, arena_keep, &arena}, bytes->len, bytes->data);
        if (file && file->n_texts > 0) return read_message(builder, file, error);
        return fail_input(error, "%s: this pprof profile %s", input_name(input),
                          arena.total > MOST_DECODED_BYTES ? "is over the limit of 2 GiB, decoded"
                                                           : "is damaged or cut short");
    }
    return false;
}

// ---- Telling it

static uint64_t read_varint(Window window, size_t *at) {
    uint64_t value = 0;
    for (int shift = 0; *at < window.length && shift < 64; shift += 7) {
        unsigned char byte = window.bytes[(*at)++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return value;
}

// pprof has no signature: it is not text, and its fields are numbered from 1, each a number or a run of bytes.
static bool recognises_pprof(Window start) {
    size_t at = 0, looked_at = MIN(start.length, BYTES_LOOKED_AT), text = 0;
    while (text < looked_at && (unsigned char)start.bytes[text] > '\b') text++;
    for (int field = 0; field < FIELDS_LOOKED_AT && at < start.length; field++) {
        uint64_t key = read_varint(start, &at), value = read_varint(start, &at), type = key & 7;
        if (key >> 3 == 0 || key >> 3 > LAST_FIELD || (type != 0 && type != 2)) return false;
        if (type == 2) at += MIN(value, start.length);
    }
    return text < looked_at;
}

const ProfileFormat PPROF_FORMAT = {
    "a pprof profile", .has_events = true, .recognises = recognises_pprof, .read = read_pprof,
    .naming_advice = "To get names: go tool pprof -proto -output named.pb.gz PROGRAM FILE"};
