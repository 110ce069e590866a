// JSON too big to hold, read an element or a member at a time. Errors start with the file and line.
#pragma once

#include "base/json_records.h"

enum { MOST_JSON_NUMBERS = 100000000 }; // in one list

typedef struct JsonStream JsonStream;

JsonStream *json_stream_new(Input *input);
void json_stream_free(JsonStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonStream, json_stream_free)

// The first character of the next value, or EOF.
bool json_stream_peek(JsonStream *stream, int *next, GError **error);

// Reads or skips the value of one member.
typedef bool JsonMemberReader(JsonStream *stream, const char *key, void *context, GError **error);

// Each takes the next value: whole, as an array, as an object, or not at all.
bool json_stream_value(JsonStream *stream, JsonValueReader *read, void *context, GError **error);
bool json_stream_elements(JsonStream *stream, JsonValueReader *read, void *context, GError **error);
bool json_stream_members(JsonStream *stream, JsonMemberReader *read, void *context, GError **error);
bool json_stream_skip(JsonStream *stream, GError **error);

// An array of lists of numbers.
bool json_stream_rows(JsonStream *stream, JsonRowReader *read, void *context, GError **error);

// An array of objects, of which only some fields are wanted. `not_object` is the fault of any other element, or NULL
// where those are passed over.
bool json_stream_records(JsonStream *stream, const JsonRecords *records, const char *not_object, GError **error);

// An array whose elements are themselves too big to hold. Their keys are NULL.
bool json_stream_items(JsonStream *stream, JsonMemberReader *read, void *context, GError **error);

// Appends an array of numbers to a GArray of double, with NAN for each null. A null array has none.
bool json_stream_numbers(JsonStream *stream, GArray *numbers, GError **error);

// Keeps the next value, in place of any that `*kept` held.
bool json_stream_keep(JsonStream *stream, json_object **kept, GError **error);

// A whole input that is one object.
bool json_read_object(Input *input, JsonMemberReader *read, void *context, GError **error);

// A member's value. These take NULL, or any other value, for an object, and give NULL or NAN for what is not there.
json_object *json_member(json_object *object, const char *key);
const char *json_text(json_object *object, const char *key);
double json_number(json_object *object, const char *key);

// These take any other value for an empty array.
size_t json_length(json_object *array);
json_object *json_element(json_object *array, size_t index);
double json_as_number(json_object *value);

// Refuses anything more. `unclosed` says that the file ended between two values, short of a closing bracket.
bool json_stream_finish(JsonStream *stream, bool *unclosed, GError **error);
