// An array of a document whose rows are made only when they are read, one at a time. As json-c objects, a simulated
// function takes some 5 kB, and a table shows a dozen of what may be 200,000.
#pragma once

#include "cli/output/document.h"

typedef struct {
    size_t count;
    void (*describe)(json_object *row, const void *source, size_t index);
    void *source; // the document owns it
    GDestroyNotify free_source;
} LazyRows;

// To json-c's own functions the array looks empty.
void put_lazy_rows(json_object *object, const char *key, LazyRows rows);

// These read any array, lazy or not. The caller frees the row with json_object_put.
size_t rows_count(json_object *array);
json_object *rows_get(json_object *array, size_t index);

// Gives a document the one thing that its lazy rows borrow from, to free when it is freed itself.
void document_keep(json_object *document, void *kept, GDestroyNotify free_kept);
