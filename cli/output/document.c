#include "cli/output/document.h"

#include <math.h>

static json_object *new_number(double number, const char *format) {
    if (!isfinite(number)) return NULL;
    json_object *value = json_object_new_double(number + 0.0); // never -0
    json_object_set_serializer(value, json_object_double_to_json_string, (void *)format, NULL);
    return value;
}

// Twelve digits are more than any figure here means, and hide the last bits in which maths libraries differ.
static json_object *new_figure(double number) {
    return new_number(number, "%.12g");
}

static json_object *new_text(const char *text) {
    if (!text) return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

static json_object *put(json_object *object, const char *key, json_object *value) {
    json_object_object_add(object, key, value);
    return value;
}

void put_number(json_object *object, const char *key, double number) {
    put(object, key, new_figure(number));
}

void put_count(json_object *object, const char *key, uint64_t count) {
    put(object, key, json_object_new_uint64(count));
}

void put_time(json_object *object, const char *key, Time time) {
    put(object, key, new_number(to_seconds(time), "%.15g"));
}

void put_text(json_object *object, const char *key, const char *text) {
    put(object, key, new_text(text));
}

void put_texts(json_object *object, const char *key, const char *const *texts) {
    for (json_object *list = put_array(object, key); texts && *texts; texts++) append_text(list, *texts);
}

void put_flag(json_object *object, const char *key, bool flag) {
    put(object, key, json_object_new_boolean(flag));
}

void put_distribution(json_object *object, const char *key, const Distribution *distribution) {
    g_autofree char *text = distribution_text(distribution);
    put_text(object, key, text);
}

json_object *put_object(json_object *object, const char *key) {
    return put(object, key, json_object_new_object());
}

json_object *put_array(json_object *object, const char *key) {
    return put(object, key, json_object_new_array());
}

json_object *append_object(json_object *array) {
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

void append_number(json_object *array, double number) {
    json_object_array_add(array, new_figure(number));
}

void append_text(json_object *array, const char *text) {
    json_object_array_add(array, new_text(text));
}
