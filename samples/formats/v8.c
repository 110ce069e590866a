#include "samples/formats/v8.h"

#include "base/json_stream.h"
#include "base/units.h"

#include <string.h>

enum { MOST_NODE_DEPTH = 2000, MOST_LISTED_SAMPLES = 100000000 };
#define MOST_MICROSECONDS 4e15

typedef struct Node Node;
struct Node {
    Node *parent;
    const char *name; // NULL while it is only known from another's mention
    const char *url;
    int64_t line, hits;
    CallPath caller, path;
    size_t depth; // 0 until a sample needs its path
};

struct V8Profile {
    GHashTable *nodes; // by id
    GStringChunk *names;
    GArray *samples, *lines; // int32_t: each sample's node, and its line where the file has that
    GArray *gaps;            // float: microseconds before each sample
    double first_us, last_timestamp;
};

V8Profile *v8_profile_new(void) {
    V8Profile *v8 = g_new(V8Profile, 1);
    *v8 = (V8Profile){.nodes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                      .names = g_string_chunk_new(1 << 10),
                      .samples = g_array_new(false, false, sizeof(int32_t)),
                      .lines = g_array_new(false, false, sizeof(int32_t)),
                      .gaps = g_array_new(false, false, sizeof(float))};
    return v8;
}

void v8_profile_free(V8Profile *v8) {
    if (!v8) return;
    g_hash_table_unref(v8->nodes);
    g_string_chunk_free(v8->names);
    g_array_unref(v8->samples);
    g_array_unref(v8->lines);
    g_array_unref(v8->gaps);
    g_free(v8);
}

static Node *node_with_id(V8Profile *profile, json_object *id, GError **error) {
    if (!json_object_is_type(id, json_type_int)) {
        fail_input(error, "a node's id should be a whole number");
        return NULL;
    }
    gpointer key = GINT_TO_POINTER(json_object_get_int(id));
    Node *node = g_hash_table_lookup(profile->nodes, key);
    if (!node) g_hash_table_insert(profile->nodes, key, node = g_new0(Node, 1));
    return node;
}

// The older layout nests whole nodes where the newer lists ids.
static bool read_children(V8Profile *profile, Node *node, json_object *children, GError **error) {
    for (size_t i = 0; json_object_is_type(children, json_type_array) && i < json_object_array_length(children); i++) {
        json_object *value = json_object_array_get_idx(children, i);
        bool nested = json_object_is_type(value, json_type_object);
        Node *child = node_with_id(profile, nested ? json_object_object_get(value, "id") : value, error);
        if (!child || (nested && !v8_read_node(value, profile, error))) return false;
        child->parent = node;
    }
    return true;
}

bool v8_read_node(json_object *value, void *v8, GError **error) {
    V8Profile *profile = v8;
    json_object *id = json_object_object_get(value, "id"), *parent = json_object_object_get(value, "parent");
    json_object *frame = json_object_object_get(value, "callFrame");
    Node *node = node_with_id(profile, id, error);
    if (!node) return false;
    if (node->name) return fail_input(error, "two nodes have the id %s", json_object_get_string(id));
    if (g_hash_table_size(profile->nodes) > MOST_PROFILE_STACKS)
        return fail_input(error, "over the limit of %s nodes", count_text(MOST_PROFILE_STACKS).text);
    const char *name = json_object_get_string(json_object_object_get(frame ? frame : value, "functionName"));
    node->name = g_string_chunk_insert_const(profile->names, name && *name ? name : "(anonymous)");
    const char *url = json_text(frame ? frame : value, "url");
    node->url = url ? g_string_chunk_insert_const(profile->names, url) : NULL;
    // The newer layout counts lines from 0.
    json_object *line = json_member(frame ? frame : value, "lineNumber");
    node->line = line ? (int64_t)json_object_get_int(line) + (frame != NULL) : 0;
    node->hits = json_object_get_int64(json_object_object_get(value, "hitCount"));
    if (parent && !(node->parent = node_with_id(profile, parent, error))) return false;
    return read_children(profile, node, json_object_object_get(value, "children"), error);
}

static bool append_listed(GArray *list, const void *value, GError **error) {
    g_array_append_vals(list, value, 1);
    return list->len <= MOST_LISTED_SAMPLES ||
           fail_input(error, "over the limit of %s samples", count_text(MOST_LISTED_SAMPLES).text);
}

bool v8_read_sample(json_object *value, void *v8, GError **error) {
    V8Profile *profile = v8;
    if (!json_object_is_type(value, json_type_int)) return fail_input(error, "a sample should be a node's id");
    return append_listed(profile->samples, &(int32_t){json_object_get_int(value)}, error);
}

static bool append_gap(V8Profile *profile, json_object *value, double since, GError **error) {
    bool is_number = json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    if (!is_number || !(fabs(json_object_get_double(value)) <= MOST_MICROSECONDS))
        return fail_input(error, "a sample's time should be a number of microseconds");
    // The first gap says nothing of the rate, and may be from a distant origin.
    if (profile->gaps->len == 0) profile->first_us = json_object_get_double(value);
    float gap = profile->gaps->len ? (float)(json_object_get_double(value) - since) : 0;
    profile->last_timestamp = json_object_get_double(value);
    return append_listed(profile->gaps, &gap, error);
}

bool v8_read_delta(json_object *value, void *v8, GError **error) {
    return append_gap(v8, value, 0, error);
}

bool v8_read_timestamp(json_object *value, void *v8, GError **error) {
    return append_gap(v8, value, ((V8Profile *)v8)->last_timestamp, error);
}

bool v8_read_line(json_object *value, void *v8, GError **error) {
    return append_listed(((V8Profile *)v8)->lines, &(int32_t){json_object_get_int(value)}, error);
}

bool v8_has_nodes(const V8Profile *v8) {
    return g_hash_table_size(v8->nodes) > 0;
}

static CallPath path_at(Builder *builder, const Node *node, int64_t line) {
    return builder_call(builder, node->caller, builder_function_at(builder, node->name, node->url, line));
}

// `callees` is how far up from a sample the search has come.
static bool find_path(Builder *builder, Node *node, size_t callees, GError **error) {
    if (!node->name) return fail_input(error, "a node names a parent that is not in the file");
    if (callees + node->depth > MOST_NODE_DEPTH)
        return fail_input(error, "its nodes form a loop, or nest over the limit of %d deep", MOST_NODE_DEPTH);
    if (node->depth > 0) return true;
    Node *caller = builder->needs_callers ? node->parent : NULL;
    if (caller && !caller->parent && g_strcmp0(caller->name, "(root)") == 0) caller = NULL;
    if (caller && !find_path(builder, caller, callees + 1, error)) return false;
    if (caller) node->caller = caller->path;
    node->path = path_at(builder, node, node->line);
    node->depth = caller ? caller->depth + 1 : 1;
    return true;
}

bool v8_add_samples(V8Profile *v8, Builder *builder, const Thread *thread, double start_us, GError **error) {
    bool timed = v8->gaps->len >= v8->samples->len, has_lines = v8->lines->len == v8->samples->len;
    if (!timed && v8->gaps->len > 0) builder_warn(builder, "it has fewer times than samples, so none was used");
    double microseconds = start_us + v8->first_us;
    builder->profile->always_samples = true;
    builder->profile->profiler = "v8";
    for (size_t i = 0; i < v8->samples->len; i++) {
        int32_t id = g_array_index(v8->samples, int32_t, i),
                line = has_lines ? g_array_index(v8->lines, int32_t, i) : 0;
        Node *node = g_hash_table_lookup(v8->nodes, GINT_TO_POINTER(id));
        if (!node || !node->name)
            return fail_input(error, "sample %zu is of node %d, which is not in the file", i + 1, id);
        if (timed) microseconds += g_array_index(v8->gaps, float, i);
        if (!(fabs(microseconds) <= MOST_MICROSECONDS)) return fail_input(error, "its times add up to over a century");
        if (!find_path(builder, node, 0, error) ||
            !builder_add_sample(builder, line > 0 ? path_at(builder, node, line) : node->path, 1, thread,
                                timed ? nanoseconds_of(microseconds, 1e3) : NO_TIME, error))
            return false;
    }
    return true;
}

bool v8_add_hit_counts(V8Profile *v8, Builder *builder, const Thread *thread, GError **error) {
    g_autoptr(GList) nodes = g_hash_table_get_values(v8->nodes);
    builder->profile->profiler = "v8";
    for (GList *link = nodes; link; link = link->next) {
        Node *node = link->data;
        double hits = (double)node->hits;
        if (hits > 0 && !(find_path(builder, node, 0, error) &&
                          builder_add_mass(builder, node->path, (Mass){hits, hits, hits}, thread, error)))
            return false;
    }
    return true;
}
