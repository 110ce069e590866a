// The quick way through a long array of small objects, of which a few members are wanted. yajl builds no tree, and the
// array is parsed in parts side by side. It takes only strict JSON, and leaves anything else to base/json_stream.h.
#pragma once

#include "base/json_numbers.h"

enum { MOST_RECORD_FIELDS = 8, RECORD_PART_BYTES = 1 << 17, MOST_RECORD_PARTS = 32 };

// A member of each object, or of the object that is its member `within`.
typedef struct {
    const char *key, *within;
} JsonField;

// Borrows each field's text: a string's contents, or any other value as it was written. NULL is absent, or null.
// Objects come one at a time and in order, but on any thread.
typedef bool JsonRecordReader(const char *const *texts, void *context, GError **error);

typedef struct {
    const JsonField *fields;
    size_t field_count;
    JsonRecordReader *read; // NULL passes over them
    void *context;
    // Where these are set, the objects that the first picks by their fields go to the second instead.
    bool (*wants_whole)(const char *const *texts);
    JsonValueReader *read_whole;
} JsonRecords;

// Reads objects, and the commas between them, from the start of `window` for as long as it can. Sets `*taken` to the
// end of the last, which may be 0, or to the start of one that the reader refused.
bool json_records_read(const JsonRecords *records, Window window, size_t *taken, GError **error);
