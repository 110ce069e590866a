#include "cli/output/lazy_rows.h"

#include <string.h>

enum { INDENT = 2 }; // json-c's

size_t rows_count(json_object *array) {
    const LazyRows *lazy = json_object_get_userdata(array);
    return lazy ? lazy->count : json_object_array_length(array);
}

json_object *rows_get(json_object *array, size_t index) {
    const LazyRows *lazy = json_object_get_userdata(array);
    if (!lazy) return json_object_get(json_object_array_get_idx(array, index));
    json_object *row = json_object_new_object();
    lazy->describe(row, lazy->source, index);
    return row;
}

// Each line of `text` goes on a new one. json-c escapes the newlines within strings.
static bool append_lines(struct printbuf *out, const char *text, int level) {
    for (const char *end; text; text = *end ? end + 1 : NULL) {
        end = strchrnul(text, '\n');
        if (printbuf_strappend(out, "\n") < 0 || printbuf_memset(out, -1, ' ', INDENT * level) < 0 ||
            printbuf_memappend(out, text, (int)(end - text)) < 0)
            return false;
    }
    return true;
}

static int write_rows(json_object *array, struct printbuf *out, int level, int style) {
    for (size_t i = 0; i < rows_count(array); i++) {
        g_autoptr(json_object) row = rows_get(array, i);
        if (printbuf_memappend(out, i == 0 ? "[" : ",", 1) < 0 ||
            !append_lines(out, json_object_to_json_string_ext(row, style), level + 1))
            return -1;
    }
    if (rows_count(array) == 0) return printbuf_strappend(out, "[]");
    return append_lines(out, "]", level) ? 0 : -1;
}

static void free_rows(json_object *array G_GNUC_UNUSED, void *rows) {
    LazyRows *lazy = rows;
    lazy->free_source(lazy->source);
    g_free(lazy);
}

void put_lazy_rows(json_object *object, const char *key, LazyRows rows) {
    json_object_set_serializer(put_array(object, key), write_rows, g_memdup2(&rows, sizeof rows), free_rows);
}
