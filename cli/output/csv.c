#include "cli/output/csv.h"

#include "cli/output/lazy_rows.h"

#include <string.h>

// A later row may bring new columns, so the heading and the earlier rows' last commas are written at the end.
typedef struct {
    size_t length, cells;
} Line;

typedef struct {
    GPtrArray *names;
    GHashTable *column_of_name;
    GString *text; // of all the lines, with nothing between them
    GArray *lines;
} Sheet;

void csv_append_text(GString *out, const char *text) {
    g_autoptr(GString) cell = g_string_new(text);
    if (*text && strchr("=+-@\t\r", *text)) g_string_prepend_c(cell, '\'');
    if (!strpbrk(text, "\",;\t\r\n")) {
        g_string_append(out, cell->str);
        return;
    }
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(out, "\"%s\"", cell->str);
}

typedef struct {
    GPtrArray *cells;    // by column; NULL is empty
    GStringChunk *texts; // of the cells that it does not share with the row around it
} Row;

static const char *cell_text(Row row, json_object *value) {
    if (!value) return NULL;
    if (!json_object_is_type(value, json_type_string))
        return g_string_chunk_insert(row.texts, json_object_to_json_string(value));
    g_autoptr(GString) cell = g_string_new(NULL);
    csv_append_text(cell, json_object_get_string(value));
    return g_string_chunk_insert(row.texts, cell->str);
}

static void set_cell(Sheet *sheet, Row row, const char *name, json_object *value) {
    size_t column = GPOINTER_TO_SIZE(g_hash_table_lookup(sheet->column_of_name, name));
    if (column == 0) {
        char *copy = g_strdup(name);
        g_ptr_array_add(sheet->names, copy);
        column = sheet->names->len;
        g_hash_table_insert(sheet->column_of_name, copy, GSIZE_TO_POINTER(column));
    }
    if (row.cells->len < column) g_ptr_array_set_size(row.cells, (int)column);
    row.cells->pdata[column - 1] = (char *)cell_text(row, value);
}

static void set_cells(Sheet *sheet, Row row, json_object *object, const char *prefix) {
    json_object_object_foreach (object, key, value) {
        if (json_object_is_type(value, json_type_object)) {
            set_cells(sheet, row, value, key);
        } else if (!json_object_is_type(value, json_type_array)) {
            g_autofree char *name = prefix ? g_strconcat(prefix, "_", key, NULL) : NULL;
            set_cell(sheet, row, name ? name : key, value);
        }
    }
}

static void add_line(Sheet *sheet, const GPtrArray *row) {
    size_t start = sheet->text->len;
    for (size_t column = 0; column < row->len; column++) {
        if (column > 0) g_string_append_c(sheet->text, ',');
        if (row->pdata[column]) g_string_append(sheet->text, row->pdata[column]);
    }
    g_array_append_vals(sheet->lines, &(Line){sheet->text->len - start, row->len}, 1);
}

static void add_rows(Sheet *sheet, json_object *object, char **path, GPtrArray *outer) {
    json_object *inner = json_object_object_get(object, *path);
    bool is_array = json_object_is_type(inner, json_type_array);
    for (size_t i = 0; i < (is_array ? rows_count(inner) : inner != NULL); i++) {
        g_autoptr(json_object) element = is_array ? rows_get(inner, i) : json_object_get(inner);
        g_autoptr(GPtrArray) row = g_ptr_array_copy(outer, NULL, NULL);
        g_autoptr(GStringChunk) texts = g_string_chunk_new(512);
        set_cells(sheet, (Row){row, texts}, element, NULL);
        if (path[1])
            add_rows(sheet, element, path + 1, row);
        else
            add_line(sheet, row);
    }
}

void csv_write(FILE *file, json_object *document, const char *path) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    add_rows(&(Sheet){names, columns, text, lines}, document, keys, empty);
    g_autoptr(GString) heading = g_string_new(NULL);
    for (size_t column = 0; column < names->len; column++) {
        csv_append_text(heading, names->pdata[column]);
        g_string_append_c(heading, column + 1 < names->len ? ',' : '\n');
    }
    fputs(heading->str, file);
    for (size_t i = 0, start = 0; i < lines->len; i++) {
        Line line = g_array_index(lines, Line, i);
        fwrite(text->str + start, 1, line.length, file);
        for (size_t column = line.cells; column < names->len; column++) fputc(',', file);
        fputc('\n', file);
        start += line.length;
    }
}
