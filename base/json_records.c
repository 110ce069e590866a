#include "base/json_records.h"

#include <omp.h>
#include <string.h>
#include <yajl/yajl_parse.h>

// Records are handed over on one thread at a time, which more than this could not keep busier.
enum { MOST_PARSING_THREADS = 4, MOST_DEPTH = 64, NO_FIELD = -1 };

typedef struct {
    uint32_t begin, end;                // in the part
    uint32_t texts[MOST_RECORD_FIELDS]; // places in Parser.texts; 0 for none
} Record;

// What one thread has made of its part.
typedef struct {
    const JsonRecords *wanted;
    size_t key_lengths[MOST_RECORD_FIELDS];
    yajl_handle handle;
    int depth;          // 1 between objects
    int field;          // that the next value belongs to
    const char *within; // the object's member that is open, if a field lies in it
    Record record;
    GArray *records;
    GString *texts; // as long as the part, which its texts cannot outgrow
    size_t texts_end;
} Parser;

static int on_string(void *context, const unsigned char *text, size_t length) {
    Parser *parser = context;
    if (parser->field == NO_FIELD) return parser->depth > 1;
    char *copy = memcpy(parser->texts->str + parser->texts_end, text, length);
    copy[length] = '\0';
    parser->record.texts[parser->field] = parser->texts_end;
    parser->texts_end += length + 1;
    return true;
}

static int on_number(void *context, const char *text, size_t length) {
    return on_string(context, (const unsigned char *)text, length);
}

static int on_boolean(void *context, int value) {
    return on_number(context, value ? "true" : "false", value ? 4 : 5);
}

static int on_null(void *context) {
    Parser *parser = context;
    if (parser->field != NO_FIELD) parser->record.texts[parser->field] = 0;
    return parser->depth > 1;
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    Parser *parser = context;
    const JsonField *fields = parser->wanted->fields;
    parser->field = NO_FIELD;
    if (parser->depth == 2) parser->within = NULL;
    if (parser->depth > (parser->within ? 3 : 2)) return true;
    for (size_t i = 0; i < parser->wanted->field_count; i++) {
        const char *within = fields[i].within;
        if (within && parser->depth == 2) {
            if (*within == (char)*key && strlen(within) == length && memcmp(within, key, length) == 0)
                parser->within = within;
        } else if (length == parser->key_lengths[i] && *fields[i].key == (char)*key && within == parser->within &&
                   memcmp(fields[i].key, key, length) == 0) {
            parser->field = (int)i;
            break;
        }
    }
    return true;
}

// A field that is no plain value ends the quick way.
static int on_object(void *context) {
    Parser *parser = context;
    if (parser->depth == 1) parser->record = (Record){.begin = yajl_get_bytes_consumed(parser->handle) - 1};
    return parser->field == NO_FIELD && ++parser->depth < MOST_DEPTH;
}

static int on_array(void *context) {
    Parser *parser = context;
    return parser->depth != 1 && on_object(parser);
}

static int on_end(void *context) {
    Parser *parser = context;
    parser->field = NO_FIELD;
    if (--parser->depth != 1) return parser->depth > 0;
    parser->record.end = yajl_get_bytes_consumed(parser->handle);
    g_array_append_val(parser->records, parser->record);
    return true;
}

static const yajl_callbacks CALLBACKS = {.yajl_null = on_null,
                                         .yajl_boolean = on_boolean,
                                         .yajl_number = on_number,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_object,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_end,
                                         .yajl_start_array = on_array,
                                         .yajl_end_array = on_end};

// Keeps the objects that end before the part does, and before any fault.
static void parse_part(Parser *parser, const char *bytes, size_t length) {
    g_array_set_size(parser->records, 0);
    g_string_set_size(parser->texts, length + 1);
    parser->texts_end = 1;
    parser->depth = 0;
    parser->field = NO_FIELD;
    parser->handle = yajl_alloc(&CALLBACKS, NULL, parser);
    yajl_config(parser->handle, yajl_dont_validate_strings, 1);
    yajl_parse(parser->handle, (const unsigned char *)"[", 1);
    yajl_parse(parser->handle, (const unsigned char *)bytes, length);
    yajl_free(parser->handle);
}

typedef struct {
    size_t begin, end; // in the window
} Part;

// Cuts where one object seems to end and another to start. That may be within an object or a string, but then the part
// before the cut is found to end short of it.
static size_t cut_into_parts(Window window, Part *parts) {
    size_t count = 0, begin = 0;
    for (size_t from = RECORD_PART_BYTES;
         from + RECORD_PART_BYTES / 2 < window.length && count + 1 < MOST_RECORD_PARTS;) {
        const char *brace = memchr(window.bytes + from, '}', window.length - from);
        if (!brace) break;
        const char *comma = brace + 1 + strspn(brace + 1, " \t\r\n");
        const char *next = *comma == ',' ? comma + 1 + strspn(comma + 1, " \t\r\n") : "";
        from = brace + 1 - window.bytes;
        if (*next != '{' || next >= window.bytes + window.length) continue;
        parts[count++] = (Part){begin, from};
        begin = next - window.bytes;
        from = begin + RECORD_PART_BYTES;
    }
    parts[count] = (Part){begin, window.length};
    return count + 1;
}

// json-c refuses a little that yajl takes, such as a form feed for a space.
static bool hand_over_whole(const JsonRecords *wanted, const char *bytes, size_t length, GError **error) {
    json_tokener *tokener = json_tokener_new_ex(MOST_DEPTH);
    json_object *value = json_tokener_parse_ex(tokener, bytes, (int)length);
    bool accepted =
        value ? wanted->read_whole(value, wanted->context, error)
              : fail_input(error, "not valid JSON: %s", json_tokener_error_desc(json_tokener_get_error(tokener)));
    json_tokener_free(tokener);
    json_object_put(value);
    return accepted;
}

static bool hand_over(const Parser *parser, Window window, Part part, size_t *taken, GError **error) {
    const JsonRecords *wanted = parser->wanted;
    for (size_t i = 0; i < parser->records->len; i++) {
        const Record *record = &g_array_index(parser->records, Record, i);
        const char *texts[MOST_RECORD_FIELDS];
        for (size_t field = 0; field < wanted->field_count; field++)
            texts[field] = record->texts[field] ? parser->texts->str + record->texts[field] : NULL;
        *taken = part.begin + record->begin;
        bool accepted = wanted->wants_whole && wanted->wants_whole(texts)
                            ? hand_over_whole(wanted, window.bytes + *taken, record->end - record->begin, error)
                            : !wanted->read || wanted->read(texts, wanted->context, error);
        if (!accepted) return false;
        *taken = part.begin + record->end;
    }
    return true;
}

// Threads take turns to hand over their parts. OpenMP's `ordered` would spin, which on a busy machine takes the CPU
// from the thread that it waits for.
typedef struct {
    GMutex lock;
    GCond changed;
    size_t next;  // the part whose turn it is
    gint stopped; // a part ended short, so the later ones count for nothing
} Turns;

static void await_turn(Turns *turns, size_t part) {
    g_mutex_lock(&turns->lock);
    while (turns->next != part) g_cond_wait(&turns->changed, &turns->lock);
    g_mutex_unlock(&turns->lock);
}

static void end_turn(Turns *turns) {
    g_mutex_lock(&turns->lock);
    turns->next++;
    g_cond_broadcast(&turns->changed);
    g_mutex_unlock(&turns->lock);
}

bool json_records_read(const JsonRecords *records, Window window, size_t *taken, GError **error) {
    Part parts[MOST_RECORD_PARTS];
    size_t count = cut_into_parts(window, parts);
    bool accepted = true;
    Turns turns = {0};
    g_mutex_init(&turns.lock);
    g_cond_init(&turns.changed);
    *taken = 0;
#pragma omp parallel num_threads(MIN(omp_get_max_threads(), MOST_PARSING_THREADS)) if (count > 1)
    {
        Parser parser = {records, .records = g_array_new(false, false, sizeof(Record)), .texts = g_string_new(NULL)};
        for (size_t i = 0; i < records->field_count; i++) parser.key_lengths[i] = strlen(records->fields[i].key);
#pragma omp for schedule(monotonic : dynamic) nowait
        for (size_t i = 0; i < count; i++) {
            if (!g_atomic_int_get(&turns.stopped))
                parse_part(&parser, window.bytes + parts[i].begin, parts[i].end - parts[i].begin);
            await_turn(&turns, i);
            if (!g_atomic_int_get(&turns.stopped)) {
                accepted = hand_over(&parser, window, parts[i], taken, error);
                g_atomic_int_set(&turns.stopped, *taken != parts[i].end);
            }
            end_turn(&turns);
        }
        g_array_unref(parser.records);
        g_string_free(parser.texts, true);
    }
    g_mutex_clear(&turns.lock);
    g_cond_clear(&turns.changed);
    return accepted;
}
