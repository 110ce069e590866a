// V8's .cpuprofile: a tree of nodes, then the node and the time of each sample.
#include "samples/formats/format.h"

#include "base/json_stream.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

enum { MOST_NODE_DEPTH = 2000, MOST_LISTED_SAMPLES = 100000000 };
#define MOST_MICROSECONDS 4e15

typedef struct Node Node;
struct Node {
    Node *parent;
    const char *name; // NULL while it is only known from another's mention
    int64_t hits;
    Stack stack; // empty until a sample needs it
    size_t depth;
};

typedef struct {
    Profile *profile;
    GHashTable *nodes; // by id
    GStringChunk *names;
    GArray *samples; // int32_t: ids
    GArray *gaps;    // float: microseconds before each sample
    double last_timestamp;
    bool has_samples, is_trace;
} Reader;

static Node *node_with_id(Reader *reader, json_object *id, GError **error) {
    if (!json_object_is_type(id, json_type_int)) {
        fail_input(error, "a node's id should be a whole number");
        return NULL;
    }
    gpointer key = GINT_TO_POINTER(json_object_get_int(id));
    Node *node = g_hash_table_lookup(reader->nodes, key);
    if (!node) g_hash_table_insert(reader->nodes, key, node = g_new0(Node, 1));
    return node;
}

static bool read_node(json_object *value, void *context, GError **error);

// The older layout nests whole nodes where the newer lists ids.
static bool read_children(Reader *reader, Node *node, json_object *children, GError **error) {
    for (size_t i = 0; json_object_is_type(children, json_type_array) && i < json_object_array_length(children); i++) {
        json_object *value = json_object_array_get_idx(children, i);
        bool nested = json_object_is_type(value, json_type_object);
        Node *child = node_with_id(reader, nested ? json_object_object_get(value, "id") : value, error);
        if (!child || (nested && !read_node(value, reader, error))) return false;
        child->parent = node;
    }
    return true;
}

static bool read_node(json_object *value, void *context, GError **error) {
    Reader *reader = context;
    json_object *id = json_object_object_get(value, "id"), *parent = json_object_object_get(value, "parent");
    json_object *frame = json_object_object_get(value, "callFrame");
    Node *node = node_with_id(reader, id, error);
    if (!node) return false;
    if (node->name) return fail_input(error, "two nodes have the id %s", json_object_get_string(id));
    if (g_hash_table_size(reader->nodes) > MOST_PROFILE_STACKS)
        return fail_input(error, "over the limit of %s nodes", count_text(MOST_PROFILE_STACKS).text);
    const char *name = json_object_get_string(json_object_object_get(frame ? frame : value, "functionName"));
    node->name = g_string_chunk_insert_const(reader->names, name && *name ? name : "(anonymous)");
    node->hits = json_object_get_int64(json_object_object_get(value, "hitCount"));
    if (parent && !(node->parent = node_with_id(reader, parent, error))) return false;
    return read_children(reader, node, json_object_object_get(value, "children"), error);
}

static bool append_listed(GArray *list, const void *value, GError **error) {
    g_array_append_vals(list, value, 1);
    return list->len <= MOST_LISTED_SAMPLES ||
           fail_input(error, "over the limit of %s samples", count_text(MOST_LISTED_SAMPLES).text);
}

static bool read_sample(json_object *value, void *context, GError **error) {
    Reader *reader = context;
    if (!json_object_is_type(value, json_type_int)) return fail_input(error, "a sample should be a node's id");
    return append_listed(reader->samples, &(int32_t){json_object_get_int(value)}, error);
}

static bool append_gap(Reader *reader, json_object *value, double since, GError **error) {
    bool is_number = json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    if (!is_number || !(fabs(json_object_get_double(value)) <= MOST_MICROSECONDS))
        return fail_input(error, "a sample's time should be a number of microseconds");
    // The first gap says nothing of the rate, and may be from a distant origin.
    float gap = reader->gaps->len ? (float)(json_object_get_double(value) - since) : 0;
    reader->last_timestamp = json_object_get_double(value);
    return append_listed(reader->gaps, &gap, error);
}

static bool read_delta(json_object *value, void *reader, GError **error) {
    return append_gap(reader, value, 0, error);
}

static bool read_timestamp(json_object *value, void *reader, GError **error) {
    return append_gap(reader, value, ((Reader *)reader)->last_timestamp, error);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    reader->is_trace |= strcmp(key, "traceEvents") == 0;
    if (reader->is_trace) return json_stream_skip(stream, error);
    reader->has_samples |= strcmp(key, "samples") == 0;
    if (strcmp(key, "nodes") == 0) return json_stream_elements(stream, read_node, reader, error);
    if (strcmp(key, "head") == 0) return json_stream_value(stream, read_node, reader, error);
    if (strcmp(key, "samples") == 0) return json_stream_elements(stream, read_sample, reader, error);
    if (strcmp(key, "timeDeltas") == 0) return json_stream_elements(stream, read_delta, reader, error);
    if (strcmp(key, "timestamps") == 0) return json_stream_elements(stream, read_timestamp, reader, error);
    // The reply of the inspector's Profiler.stop, saved whole.
    if (strcmp(key, "profile") == 0) return json_stream_members(stream, read_member, reader, error);
    return json_stream_skip(stream, error);
}

// `callees` is how far up from a sample the search has come.
static bool find_stack(Profile *profile, Node *node, size_t callees, GError **error) {
    if (!node->name) return fail_input(error, "a node names a parent that is not in the file");
    if (callees + node->depth > MOST_NODE_DEPTH)
        return fail_input(error, "its nodes form a loop, or nest over the limit of %d deep", MOST_NODE_DEPTH);
    if (node->stack != STACK_EMPTY) return true;
    Node *caller = profile->inclusive ? node->parent : NULL;
    if (caller && !caller->parent && g_strcmp0(caller->name, "(root)") == 0) caller = NULL;
    if (caller && !find_stack(profile, caller, callees + 1, error)) return false;
    node->stack = profile_push(profile, caller ? caller->stack : STACK_EMPTY, node->name);
    node->depth = caller ? caller->depth + 1 : 1;
    return true;
}

static bool add_samples(Reader *reader, GError **error) {
    Profile *profile = reader->profile;
    bool timed = reader->gaps->len >= reader->samples->len;
    if (!timed && reader->gaps->len > 0) profile_warn(profile, "it has fewer times than samples, so none was used");
    uint32_t source = profile_add_source(profile, (Source){NO_ID, NO_ID});
    double microseconds = 0;
    profile->always_samples = true;
    for (size_t i = 0; i < reader->samples->len; i++) {
        int32_t id = g_array_index(reader->samples, int32_t, i);
        Node *node = g_hash_table_lookup(reader->nodes, GINT_TO_POINTER(id));
        if (!node || !node->name)
            return fail_input(error, "sample %zu is of node %d, which is not in the file", i + 1, id);
        if (timed) microseconds += g_array_index(reader->gaps, float, i);
        if (fabs(microseconds) > MOST_MICROSECONDS) return fail_input(error, "its times add up to over a century");
        if (!find_stack(profile, node, 0, error) ||
            !profile_add_sample(profile, node->stack, 1, source, timed ? llround(1e3 * microseconds) : NO_TIME, error))
            return false;
    }
    return true;
}

// All that is left where the profiler was told not to record samples.
static bool add_hit_counts(Reader *reader, GError **error) {
    g_autoptr(GList) nodes = g_hash_table_get_values(reader->nodes);
    for (GList *link = nodes; link; link = link->next) {
        Node *node = link->data;
        double hits = (double)node->hits;
        if (hits > 0 && !(find_stack(reader->profile, node, 0, error) &&
                          profile_add_mass(reader->profile, node->stack, (Mass){hits, hits, hits}, error)))
            return false;
    }
    return true;
}

static bool add_all(Reader *reader, bool unclosed, GError **error) {
    if (reader->is_trace)
        return fail_input(error, "this looks like a Chrome trace, which holds spans and not samples; to see how a "
                                 "sampler would do on it, use simprof --workload FILE");
    if (unclosed) return fail_input(error, "the file is cut short");
    if (g_hash_table_size(reader->nodes) == 0)
        return fail_input(error, "this JSON has no \"nodes\", so it is not a V8 .cpuprofile; export folded stacks");
    return reader->has_samples ? add_samples(reader, error) : add_hit_counts(reader, error);
}

static bool read_cpuprofile(Input *input, G_GNUC_UNUSED const ProfileRequest *request, Profile *profile,
                            GError **error) {
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(int32_t));
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(float));
    g_autoptr(JsonStream) stream = json_stream_new(input);
    Reader reader = {.profile = profile, .nodes = nodes, .names = names, .samples = samples, .gaps = gaps};
    int first;
    bool unclosed = false;
    if (!json_stream_peek(stream, &first, error)) return false;
    reader.is_trace = first == '[';
    if (!reader.is_trace &&
        !(json_stream_members(stream, read_member, &reader, error) && json_stream_finish(stream, &unclosed, error)))
        return false;
    return add_all(&reader, unclosed, error) || fail_within(error, "%s: ", profile->name);
}

// A folded stack can start with {main} or [unknown].
static bool recognises_json(const char *text) {
    return g_regex_match_simple("\\A\\s*(\\{\\s*[\"}]|\\[\\s*[]{])", text, G_REGEX_RAW, 0);
}

const ProfileFormat CPUPROFILE_FORMAT = {"a V8 .cpuprofile", .counts_exact = true, .recognises = recognises_json,
                                         .read = read_cpuprofile};
