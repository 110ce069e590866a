// V8's .cpuprofile, as Node, Deno and Chrome write it. Any JSON that no other reader knows comes here.
#include "samples/formats/format.h"

#include "samples/formats/v8.h"

#include <string.h>

typedef struct {
    Builder *builder;
    V8Profile *v8;
    bool has_samples, is_trace;
} Reader;

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    int next;
    if (!json_stream_peek(stream, &next, error)) return false;
    if (strcmp(key, "traceEvents") == 0) {
        reader->is_trace = true;
        return chrome_trace_read_events(stream, reader->builder, error);
    }
    // The reply of the inspector's Profiler.stop, saved whole.
    if (next == '{' && strcmp(key, "profile") == 0) return json_stream_members(stream, read_member, reader, error);
    if (strcmp(key, "head") == 0) return json_stream_value(stream, v8_read_node, reader->v8, error);
    reader->has_samples |= strcmp(key, "samples") == 0;
    JsonValueReader *read = strcmp(key, "nodes") == 0        ? v8_read_node
                            : strcmp(key, "samples") == 0    ? v8_read_sample
                            : strcmp(key, "timeDeltas") == 0 ? v8_read_delta
                            : strcmp(key, "timestamps") == 0 ? v8_read_timestamp
                                                             : NULL;
    return read && !reader->is_trace ? json_stream_elements(stream, read, reader->v8, error)
                                     : json_stream_skip(stream, error);
}

static bool read_cpuprofile(Input *input, Builder *builder, GError **error) {
    g_autoptr(V8Profile) v8 = v8_profile_new();
    Reader reader = {.builder = builder, .v8 = v8};
    if (!json_read_object(input, read_member, &reader, error)) return false;
    if (reader.is_trace) return true;
    if (!v8_has_nodes(v8))
        return fail_input(error,
                          "%s: this JSON has no \"nodes\", so it is not a V8 .cpuprofile, and nor is it another "
                          "profile that simprof analyze --help lists; export folded stacks",
                          input_name(input));
    const Thread *thread = threads_unnamed(builder->threads);
    return (reader.has_samples ? v8_add_samples(v8, builder, thread, 0, error)
                               : v8_add_hit_counts(v8, builder, thread, error)) ||
           fail_within(error, "%s: ", input_name(input));
}

// A folded stack can start with {main}.
const ProfileFormat CPUPROFILE_FORMAT = {"a V8 .cpuprofile", .pattern = "\\A\\s*\\{\\s*[\"}]", .read = read_cpuprofile};
