#include "cli/output/json_text.h"

#include "cli/output/lazy_rows.h"

#include <string.h>

enum { INDENT = 2, FLUSHED_BYTES = 1 << 16 };

typedef struct {
    FILE *file;
    GString *text;      // not yet written
    json_object *plain; // a string, through which keys are escaped
} Writer;

static void append_plain(const Writer *writer, json_object *value) {
    g_string_append(writer->text, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
}

// Ends the line with `mark`, unless that is NUL.
static void start_line(const Writer *writer, char mark, size_t level) {
    if (mark) g_string_append_c(writer->text, mark);
    size_t start = g_string_append_c(writer->text, '\n')->len;
    memset(g_string_set_size(writer->text, start + INDENT * level)->str + start, ' ', INDENT * level);
}

static void flush(const Writer *writer) {
    fwrite(writer->text->str, 1, writer->text->len, writer->file);
    g_string_truncate(writer->text, 0);
}

static void append_value(const Writer *writer, json_object *value, size_t level);

static void append_members(const Writer *writer, json_object *object, size_t level) {
    char mark = '\0';
    g_string_append_c(writer->text, '{');
    json_object_object_foreach (object, key, value) {
        start_line(writer, mark, level + 1);
        json_object_set_string(writer->plain, key);
        append_plain(writer, writer->plain);
        g_string_append(writer->text, ": ");
        append_value(writer, value, level + 1);
        mark = ',';
    }
    start_line(writer, '\0', level);
    g_string_append_c(writer->text, '}');
}

// A reader such as `head` may go before the rows are all made.
static void append_rows(const Writer *writer, json_object *array, size_t level) {
    g_string_append_c(writer->text, '[');
    for (size_t i = 0; i < rows_count(array) && !ferror(writer->file); i++) {
        g_autoptr(json_object) row = rows_get(array, i);
        start_line(writer, i > 0 ? ',' : '\0', level + 1);
        append_value(writer, row, level + 1);
        if (writer->text->len >= FLUSHED_BYTES) flush(writer);
    }
    start_line(writer, '\0', level);
    g_string_append_c(writer->text, ']');
}

static void append_value(const Writer *writer, json_object *value, size_t level) {
    if (json_object_is_type(value, json_type_object))
        append_members(writer, value, level);
    else if (json_object_is_type(value, json_type_array))
        append_rows(writer, value, level);
    else
        append_plain(writer, value);
}

void json_write(FILE *file, json_object *document) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_object) plain = json_object_new_string("");
    Writer writer = {file, text, plain};
    append_value(&writer, document, 0);
    g_string_append_c(text, '\n');
    flush(&writer);
}
