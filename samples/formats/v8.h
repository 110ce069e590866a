// One thread's profile as V8 gives it, in a .cpuprofile or within a trace: a tree of nodes, then each sample's node and
// time.
#pragma once

#include "samples/builder.h"

#include <json-c/json.h>

typedef struct V8Profile V8Profile;

V8Profile *v8_profile_new(void);
void v8_profile_free(V8Profile *v8);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V8Profile, v8_profile_free)

// Each takes one element of the list of that name, and is a JsonValueReader for a V8Profile.
bool v8_read_node(json_object *value, void *v8, GError **error);
bool v8_read_sample(json_object *value, void *v8, GError **error);
bool v8_read_line(json_object *value, void *v8, GError **error);
bool v8_read_delta(json_object *value, void *v8, GError **error);
bool v8_read_timestamp(json_object *value, void *v8, GError **error);

bool v8_has_nodes(const V8Profile *v8);

// The first sample comes its delta after `start_us`.
bool v8_add_samples(V8Profile *v8, Builder *builder, const Thread *thread, double start_us, GError **error);

// All that is left where the profiler was told not to record samples.
bool v8_add_hit_counts(V8Profile *v8, Builder *builder, const Thread *thread, GError **error);
