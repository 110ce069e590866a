#include "cli/output/lazy_rows.h"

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

static void free_rows(json_object *owner G_GNUC_UNUSED, void *rows) {
    LazyRows *lazy = rows;
    lazy->free_source(lazy->source);
    g_free(lazy);
}

void put_lazy_rows(json_object *object, const char *key, LazyRows rows) {
    json_object_set_userdata(put_array(object, key), g_memdup2(&rows, sizeof rows), free_rows);
}

void document_keep(json_object *document, void *kept, GDestroyNotify free_kept) {
    json_object_set_userdata(
        document, g_memdup2(&(LazyRows){.source = kept, .free_source = free_kept}, sizeof(LazyRows)), free_rows);
}
