// Austin's binary format, MOJO: "MOJ", a version, then events. A sample is a STACK event and those up to the next.
// Strings and frames are given once, with a key that holds within their process.
#include "samples/formats/format.h"

#include "base/units.h"
#include "samples/formats/austin.h"

#include <string.h>

enum {
    METADATA = 1,
    STACK,
    FRAME,
    INVALID_FRAME,
    FRAME_KEY,
    KERNEL_FRAME,
    COLLECTING,
    IDLE,
    TIME,
    MEMORY,
    STRING,
    STRING_KEY,
    SAME_STACK
};
enum { NEWEST_VERSION = 4, MOST_EVENT_BYTES = 1 << 16, MOST_KEYS = 10000000 };

typedef struct {
    Austin *austin;
    int64_t version;
    const char *at, *end; // within the event being read
    bool cut_short;
    GHashTable *strings, *frames; // by process and key
    GHashTable *last_paths;       // by Thread
    // The sample being read.
    Thread *thread;
    CallPath path;
    bool idle;
    double gap_us; // NAN until it is given
} Reader;

static uint8_t take_byte(Reader *reader) {
    reader->cut_short |= reader->at == reader->end;
    return reader->cut_short ? 0 : *reader->at++;
}

// The first byte has a sign and six bits, and each further one seven.
static int64_t take_number(Reader *reader) {
    uint8_t first = take_byte(reader), byte = first;
    uint64_t number = first & 0x3f;
    for (int shift = 6; byte & 0x80; shift = MIN(shift + 7, 63))
        number |= (uint64_t)((byte = take_byte(reader)) & 0x7f) << shift;
    return (first & 0x40 ? -1 : 1) * (int64_t)(number & INT64_MAX);
}

static const char *take_string(Reader *reader) {
    const char *text = reader->at;
    while (take_byte(reader)) continue;
    return text;
}

// Keys are addresses of up to 48 bits, or parts of them.
static void *take_key(Reader *reader) {
    return GSIZE_TO_POINTER((uint64_t)take_number(reader) ^ (uint64_t)reader->thread->pid * 0x9e3779b97f4a7c15);
}

static void call(Reader *reader, const char *frame) {
    Builder *builder = reader->austin->builder;
    reader->path = builder_call(builder, reader->path, builder_function(builder, frame, strlen(frame)));
}

static bool close_sample(Reader *reader, GError **error) {
    if (!reader->thread || isnan(reader->gap_us)) return true;
    CallPath path = reader->path;
    g_hash_table_insert(reader->last_paths, reader->thread, g_memdup2(&path, sizeof path));
    if (reader->idle) path.marks |= MARK_IDLE;
    return austin_add_sample(reader->austin, path, reader->thread, reader->gap_us, error);
}

static bool open_sample(Reader *reader, GError **error) {
    if (!close_sample(reader, error)) return false;
    int64_t pid = take_number(reader);
    if (reader->version >= 3) take_number(reader); // the interpreter
    const char *id = take_string(reader);
    char *end;
    int64_t tid = (int64_t)(g_ascii_strtoull(id, &end, 16) & INT64_MAX);
    reader->thread =
        threads_find_named(reader->austin->builder->threads, pid, *end ? NO_ID : tid, *end ? id : NULL, error);
    reader->path = (CallPath){0};
    reader->idle = false;
    reader->gap_us = NAN;
    return reader->thread != NULL;
}

static void read_frame(Reader *reader) {
    void *key = take_key(reader);
    const char *file = g_hash_table_lookup(reader->strings, take_key(reader));
    const char *name = g_hash_table_lookup(reader->strings, take_key(reader));
    g_autofree char *frame = g_strdup_printf("%s:%s:%" G_GINT64_FORMAT, file ? file : "<unknown>",
                                             name ? name : "<unknown>", take_number(reader));
    for (int i = 0; reader->version >= 2 && i < 3; i++) take_number(reader); // its last line, and its columns
    g_hash_table_insert(reader->frames, key,
                        GSIZE_TO_POINTER(1 + (size_t)builder_function(reader->austin->builder, frame, strlen(frame))));
}

static bool read_within_sample(Reader *reader, uint8_t event, GError **error) {
    if (event == FRAME_KEY) {
        size_t function = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->frames, take_key(reader)));
        if (function) reader->path = builder_call(reader->austin->builder, reader->path, function - 1);
        return function || reader->cut_short || fail_input(error, "a sample has a frame that is not in the file");
    }
    const CallPath *last = g_hash_table_lookup(reader->last_paths, reader->thread);
    void *key = event == STRING ? take_key(reader) : NULL;
    switch (event) {
    case STRING:
        g_hash_table_insert(reader->strings, key, g_strdup(take_string(reader)));
        return true;
    case FRAME:
        read_frame(reader);
        return true;
    case INVALID_FRAME:
        call(reader, ":INVALID:");
        return true;
    case KERNEL_FRAME:
        call(reader, take_string(reader));
        return true;
    case COLLECTING:
        call(reader, ":GC:");
        return true;
    case IDLE:
        return reader->idle = true;
    case TIME:
        reader->gap_us = (double)take_number(reader);
        return true;
    case MEMORY:
    case STRING_KEY:
        take_number(reader);
        return true;
    default:
        if (event != SAME_STACK || !last || reader->path.marks)
            return fail_input(
                error, "it is damaged, or has tasks or partial stacks. Convert it: mojo2austin FILE profile.txt");
        reader->path = *last;
        return true;
    }
}

static bool read_event(Reader *reader, GError **error) {
    uint8_t event = take_byte(reader);
    if (g_hash_table_size(reader->strings) + g_hash_table_size(reader->frames) > MOST_KEYS)
        return fail_input(error, "over the limit of %s strings and frames", count_text(MOST_KEYS).text);
    if (event == STACK) return open_sample(reader, error);
    if (event != METADATA)
        return reader->thread ? read_within_sample(reader, event, error)
                              : fail_input(error, "it is damaged before its first sample");
    const char *key = take_string(reader);
    return austin_read_setting(reader->austin, key, take_string(reader), error);
}

static bool read_mojo(Input *input, Builder *builder, GError **error) {
    g_auto(Austin) austin = austin_start(builder);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          frames = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) last_paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Reader reader = {&austin, .strings = strings, .frames = frames, .last_paths = last_paths};
    for (Window window; input_peek(input, MOST_EVENT_BYTES, &window, error);
         input_consume(input, reader.at - window.bytes)) {
        reader.at = window.bytes;
        reader.end = window.bytes + window.length;
        if (reader.version == 0) {
            reader.at += strlen("MOJ");
            reader.version = take_number(&reader);
        } else if (!(window.length ? read_event(&reader, error) : close_sample(&reader, error))) {
            return fail_within(error, "%s: ", input_name(input));
        }
        if (reader.cut_short) return fail_input(error, "%s: the file is cut short within a sample", input_name(input));
        if (window.length > 0) continue;
        austin_finish(&austin);
        return true;
    }
    return false;
}

static bool recognises_mojo(Window start) {
    return g_str_has_prefix(start.bytes, "MOJ") && start.bytes[3] >= 1 && start.bytes[3] <= NEWEST_VERSION;
}

const ProfileFormat MOJO_FORMAT = {"Austin's MOJO", .recognises = recognises_mojo, .read = read_mojo};
