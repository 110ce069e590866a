// A result as a JSON document, which is also flattened into CSV. Pages and plots never read it.
#pragma once

#include "base/distribution.h"

#include <json-c/json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

// Each adds a key. NAN and NULL become null.
void put_number(json_object *object, const char *key, double number);
void put_count(json_object *object, const char *key, uint64_t count);
void put_time(json_object *object, const char *key, Time time); // in seconds; the key ends in _s
void put_text(json_object *object, const char *key, const char *text);
void put_texts(json_object *object, const char *key, const char *const *texts); // ends with NULL, or is NULL for none
void put_flag(json_object *object, const char *key, bool flag);
void put_distribution(json_object *object, const char *key, const Distribution *distribution);
json_object *put_object(json_object *object, const char *key);
json_object *put_array(json_object *object, const char *key);

json_object *append_object(json_object *array);
void append_number(json_object *array, double number);
void append_text(json_object *array, const char *text);
