// The quick way through a long array of numbers, or of short lists of them: yajl builds no object for each. It takes
// only strict JSON, and leaves anything else to base/json_stream.h.
#pragma once

#include "base/input.h"

#include <json-c/json.h>

// Borrows a value, which is NULL for null. The stream adds the place to its errors.
typedef bool JsonValueReader(json_object *value, void *context, GError **error);

// Borrows a list, with NAN for each thing in it that is no number. `cells` is NULL for what is no list.
typedef bool JsonRowReader(const double *cells, size_t count, void *context, GError **error);

// One reader is set. With neither, elements of every kind are passed over.
typedef struct {
    JsonValueReader *read_value;
    JsonRowReader *read_row;
    void *context;
} JsonElements;

// Reads elements, and the commas between them, from the start of `window` for as long as they are numbers, or rows.
// Sets `*taken` to the end of the last, which may be 0, or to the start of one that the reader refused.
bool json_numbers_read(const JsonElements *elements, Window window, size_t *taken, GError **error);
