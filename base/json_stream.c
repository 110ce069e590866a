#include "base/json_stream.h"

#include "base/units.h"

#include <stdio.h>
#include <string.h>

// json-c takes most of a kilobyte for each object, so one value's objects are limited as well as its bytes.
enum { MOST_NESTING = 4096, MOST_SKIPPED_LEVELS = 4, MOST_VALUE_OBJECTS = 500000, LOOK_AHEAD = 4096 };

typedef struct {
    size_t line, column;
} Place;

struct JsonStream {
    Input *input;
    json_tokener *tokener;
    Place place;
    bool unclosed;
};

JsonStream *json_stream_new(Input *input) {
    JsonStream *stream = g_new(JsonStream, 1);
    *stream = (JsonStream){input, json_tokener_new_ex(MOST_NESTING), {1, 1}, false};
    return stream;
}

void json_stream_free(JsonStream *stream) {
    if (!stream) return;
    json_tokener_free(stream->tokener);
    g_free(stream);
}

// Many of these files are one line, so the column matters.
static bool fail_at(const JsonStream *stream, Place place, GError **error) {
    return fail_within(error, "%s:%zu:%zu: ", input_name(stream->input), place.line, place.column);
}

static bool refuse(const JsonStream *stream, const char *fault, GError **error) {
    fail_input(error, "%s", fault);
    return fail_at(stream, stream->place, error);
}

static void advance(JsonStream *stream, Window window, size_t length) {
    const char *from = window.bytes, *end = window.bytes + length;
    for (const char *newline; (newline = memchr(from, '\n', end - from)); from = newline + 1)
        stream->place = (Place){stream->place.line + 1, 1};
    stream->place.column += end - from;
    input_consume(stream->input, length);
}

bool json_stream_peek(JsonStream *stream, int *next, GError **error) {
    for (Window window; input_peek(stream->input, 1, &window, error);) {
        size_t blanks = strspn(window.bytes, " \t\r\n");
        if (blanks > 0) advance(stream, window, blanks);
        *next = window.length ? (unsigned char)window.bytes[blanks] : EOF;
        if (blanks < window.length || window.length == 0) return true;
    }
    return false;
}

// Passes over the character that a peek has just shown.
static void step(JsonStream *stream) {
    stream->place.column++;
    input_consume(stream->input, 1);
}

static bool expect(JsonStream *stream, char wanted, const char *fault, GError **error) {
    int next;
    if (!json_stream_peek(stream, &next, error)) return false;
    if (next != wanted) return refuse(stream, next == EOF ? "the file is cut short" : fault, error);
    step(stream);
    return true;
}

static size_t count_objects(Window window) {
    size_t count = 0;
    for (size_t i = 0; i < window.length; i++) count += window.bytes[i] == '{' || window.bytes[i] == '[';
    return count;
}

static bool parse(JsonStream *stream, json_object **value, GError **error) {
    json_tokener_reset(stream->tokener);
    for (size_t bytes = 0, objects = 0; bytes <= MOST_WINDOW_BYTES && objects <= MOST_VALUE_OBJECTS;) {
        Window window;
        if (!input_peek(stream->input, LOOK_AHEAD, &window, error)) return false;
        if (window.length == 0)
            return refuse(stream, "the file is cut short within a value; remove the unfinished one", error);
        *value = json_tokener_parse_ex(stream->tokener, window.bytes, (int)window.length);
        enum json_tokener_error status = json_tokener_get_error(stream->tokener);
        advance(stream, window, json_tokener_get_parse_end(stream->tokener));
        if (status == json_tokener_success) return true;
        if (status != json_tokener_continue) {
            fail_input(error, "not valid JSON: %s", json_tokener_error_desc(status));
            return fail_at(stream, stream->place, error);
        }
        bytes += window.length;
        objects += count_objects(window);
    }
    fail_input(error, "a single value is over the limit of %zu MiB or %d objects", MOST_WINDOW_BYTES >> 20,
               MOST_VALUE_OBJECTS);
    return fail_at(stream, stream->place, error);
}

bool json_stream_value(JsonStream *stream, JsonValueReader *read, void *context, GError **error) {
    Place start = stream->place;
    json_object *value;
    if (!parse(stream, &value, error)) return false;
    bool done = !read || read(value, context, error);
    json_object_put(value);
    return done || fail_at(stream, start, error);
}

// Moves to a container's next item, or past its end. Writers that append items leave spare commas, so those pass.
static bool find_item(JsonStream *stream, char closer, bool first, bool *found, GError **error) {
    for (bool parted = first;; parted = true) {
        int next;
        if (!json_stream_peek(stream, &next, error)) return false;
        *found = next != closer && next != EOF;
        stream->unclosed |= next == EOF;
        if (next == ',' || next == closer) step(stream);
        if (next == ',') continue;
        return !*found || parted || refuse(stream, "not valid JSON: a comma or a closing bracket is missing", error);
    }
}

bool json_stream_items(JsonStream *stream, JsonMemberReader *read, void *context, GError **error) {
    if (!expect(stream, '[', "an array should start here", error)) return false;
    for (bool first = true, found; find_item(stream, ']', first, &found, error); first = false) {
        if (!found) return true;
        if (!read(stream, NULL, context, error)) return false;
    }
    return false;
}

static bool read_row(json_object *row, void *context, GError **error) {
    const JsonElements *elements = context;
    size_t count = json_length(row);
    g_autofree double *cells = json_object_is_type(row, json_type_array) ? g_new(double, count + 1) : NULL;
    for (size_t i = 0; cells && i < count; i++) cells[i] = json_as_number(json_element(row, i));
    return elements->read_row(cells, count, elements->context, error);
}

// json-c takes an element that the quick way will not, and either tolerates it or names its fault.
static bool read_elements(JsonStream *stream, G_GNUC_UNUSED const char *key, void *context, GError **error) {
    JsonElements *elements = context;
    Window window;
    size_t taken = 0;
    if (!input_peek(stream->input, LOOK_AHEAD, &window, error)) return false;
    bool may_be_quick = !elements->read_value || !strchr("{[\"", *window.bytes);
    bool accepted = !may_be_quick || json_numbers_read(elements, window, &taken, error);
    advance(stream, window, taken);
    if (!accepted) return fail_at(stream, stream->place, error);
    return taken > 0 ||
           (elements->read_row ? json_stream_value(stream, read_row, elements, error)
                               : json_stream_value(stream, elements->read_value, elements->context, error));
}

bool json_stream_elements(JsonStream *stream, JsonValueReader *read, void *context, GError **error) {
    return json_stream_items(stream, read_elements, &(JsonElements){.read_value = read, .context = context}, error);
}

bool json_stream_rows(JsonStream *stream, JsonRowReader *read, void *context, GError **error) {
    return json_stream_items(stream, read_elements, &(JsonElements){.read_row = read, .context = context}, error);
}

typedef struct {
    const JsonRecords *records;
    const char *not_object;
    size_t reach; // grows while the quick way gets through, so that a file on which it keeps failing wastes little
} RecordReader;

static bool read_record(json_object *value, void *context, GError **error) {
    const RecordReader *reader = context;
    const JsonRecords *records = reader->records;
    if (!json_object_is_type(value, json_type_object))
        return !reader->not_object || fail_input(error, "%s", reader->not_object);
    const char *texts[MOST_RECORD_FIELDS];
    for (size_t i = 0; i < records->field_count; i++) {
        JsonField field = records->fields[i];
        texts[i] = json_text(field.within ? json_member(value, field.within) : value, field.key);
    }
    if (records->wants_whole && records->wants_whole(texts)) return records->read_whole(value, records->context, error);
    return !records->read || records->read(texts, records->context, error);
}

static bool read_records(JsonStream *stream, G_GNUC_UNUSED const char *key, void *context, GError **error) {
    RecordReader *reader = context;
    Window window;
    size_t taken;
    if (!input_peek(stream->input, reader->reach, &window, error)) return false;
    window.length = MIN(window.length, reader->reach);
    bool accepted = json_records_read(reader->records, window, &taken, error);
    advance(stream, window, taken);
    if (!accepted) return fail_at(stream, stream->place, error);
    reader->reach = CLAMP(2 * taken, RECORD_PART_BYTES, (size_t)MOST_RECORD_PARTS * RECORD_PART_BYTES);
    return taken > 0 || json_stream_value(stream, read_record, reader, error);
}

bool json_stream_records(JsonStream *stream, const JsonRecords *records, const char *not_object, GError **error) {
    return json_stream_items(stream, read_records, &(RecordReader){records, not_object, RECORD_PART_BYTES}, error);
}

static bool append_number(json_object *value, void *context, GError **error) {
    GArray *numbers = context;
    double number = json_as_number(value);
    if (value && !isfinite(number))
        return fail_input(error, "a number should be here, not %.40s", json_object_to_json_string(value));
    return g_array_append_val(numbers, number)->len <= MOST_JSON_NUMBERS ||
           fail_input(error, "a list is over the limit of %s numbers", count_text(MOST_JSON_NUMBERS).text);
}

bool json_stream_numbers(JsonStream *stream, GArray *numbers, GError **error) {
    int next;
    if (!json_stream_peek(stream, &next, error)) return false;
    return next == 'n' ? json_stream_skip(stream, error) : json_stream_elements(stream, append_number, numbers, error);
}

static bool keep_value(json_object *value, void *context, G_GNUC_UNUSED GError **error) {
    json_object **kept = context;
    json_object_put(*kept);
    *kept = json_object_get(value);
    return true;
}

bool json_stream_keep(JsonStream *stream, json_object **kept, GError **error) {
    return json_stream_value(stream, keep_value, kept, error);
}

static bool copy_key(json_object *value, void *key, GError **error) {
    if (!json_object_is_type(value, json_type_string)) return fail_input(error, "not valid JSON: a key needs quotes");
    *(char **)key = g_strdup(json_object_get_string(value));
    return true;
}

bool json_stream_members(JsonStream *stream, JsonMemberReader *read, void *context, GError **error) {
    if (!expect(stream, '{', "an object should start here", error)) return false;
    for (bool first = true, found; find_item(stream, '}', first, &found, error); first = false) {
        if (!found) return true;
        g_autofree char *key = NULL;
        if (!json_stream_value(stream, copy_key, &key, error) ||
            !expect(stream, ':', "not valid JSON: a colon should follow the key", error) ||
            !read(stream, key, context, error))
            return false;
    }
    return false;
}

// The outer levels are streamed, since what is skipped can be most of the file.
static bool skip_member(JsonStream *stream, G_GNUC_UNUSED const char *key, void *level, GError **error) {
    int next;
    if (!json_stream_peek(stream, &next, error)) return false;
    if (next == '[') return json_stream_elements(stream, NULL, NULL, error);
    if (next != '{' || *(int *)level == MOST_SKIPPED_LEVELS) return json_stream_value(stream, NULL, NULL, error);
    return json_stream_members(stream, skip_member, &(int){*(int *)level + 1}, error);
}

bool json_stream_skip(JsonStream *stream, GError **error) {
    return skip_member(stream, NULL, &(int){0}, error);
}

bool json_stream_finish(JsonStream *stream, bool *unclosed, GError **error) {
    int next;
    if (!json_stream_peek(stream, &next, error)) return false;
    *unclosed = stream->unclosed;
    return next == EOF || refuse(stream, "more follows the end of the JSON; a file holds one array or object", error);
}

bool json_read_object(Input *input, JsonMemberReader *read, void *context, GError **error) {
    g_autoptr(JsonStream) stream = json_stream_new(input);
    bool unclosed;
    if (!json_stream_members(stream, read, context, error) || !json_stream_finish(stream, &unclosed, error))
        return false;
    return !unclosed || fail_input(error, "%s: the file is cut short", input_name(input));
}

json_object *json_member(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

const char *json_text(json_object *object, const char *key) {
    return json_object_get_string(json_member(object, key));
}

double json_as_number(json_object *value) {
    bool is_number = json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return is_number && isfinite(json_object_get_double(value)) ? json_object_get_double(value) : NAN;
}

double json_number(json_object *object, const char *key) {
    return json_as_number(json_member(object, key));
}

size_t json_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_element(json_object *array, size_t index) {
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}
