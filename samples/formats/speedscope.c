// speedscope's JSON, as py-spy and rbspy write it: shared frames, and each thread's stacks in order, with weights.
#include "samples/formats/format.h"

#include "base/units.h"
#include "samples/formats/call_tree.h"
#include "samples/formats/counts.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum { MOST_TRACKS = 100000 };

// One of its "profiles".
typedef struct {
    json_object *name, *type, *unit;
    GArray *nodes;   // uint32_t: each sample's, in the call tree
    GArray *weights; // double
} Track;

typedef struct {
    Builder *builder;
    CallTree *tree;
    GArray *functions; // by frame
    GPtrArray *tracks;
    json_object *exporter;
    Counts counts;
    size_t samples;
} Reader;

static void free_track(void *data) {
    Track *track = data;
    json_object_put(track->name);
    json_object_put(track->type);
    json_object_put(track->unit);
    g_array_unref(track->nodes);
    g_array_unref(track->weights);
    g_free(track);
}

static Track *last_track(const Reader *reader) {
    return reader->tracks->pdata[reader->tracks->len - 1];
}

static bool read_frame(json_object *frame, void *context, GError **error) {
    Reader *reader = context;
    const char *name = json_text(frame, "name"), *file = json_text(frame, "file");
    int line = json_object_get_int(json_member(frame, "line"));
    if (!name) return fail_input(error, "a frame needs a \"name\"");
    g_array_append_vals(reader->functions, &(Function){builder_function_in(reader->builder, name, file, line)}, 1);
    return reader->functions->len <= MOST_PROFILE_STACKS ||
           fail_input(error, "over the limit of %s frames", count_text(MOST_PROFILE_STACKS).text);
}

static bool read_sample(const double *frames, size_t depth, void *context, GError **error) {
    Reader *reader = context;
    if (!frames) return fail_input(error, "a sample should be a list of frames");
    uint32_t node = CALL_TREE_ROOT;
    for (size_t i = reader->builder->needs_callers || depth == 0 ? 0 : depth - 1; i < depth; i++) {
        if (frames[i] != floor(frames[i])) return fail_input(error, "a frame should be a whole number");
        uint32_t frame = frames[i] >= 0 && frames[i] < UINT32_MAX ? (uint32_t)frames[i] : UINT32_MAX;
        if (!call_tree_push(reader->tree, &node, frame, error)) return false;
    }
    reader->counts.frames += depth;
    g_array_append_val(last_track(reader)->nodes, node);
    return ++reader->samples <= MOST_JSON_NUMBERS ||
           fail_input(error, "over the limit of %s samples", count_text(MOST_JSON_NUMBERS).text);
}

static bool read_track_member(JsonStream *stream, const char *key, void *reader, GError **error) {
    Track *track = last_track(reader);
    if (strcmp(key, "samples") == 0) return json_stream_rows(stream, read_sample, reader, error);
    if (strcmp(key, "weights") == 0) return json_stream_numbers(stream, track->weights, error);
    if (strcmp(key, "name") == 0) return json_stream_keep(stream, &track->name, error);
    if (strcmp(key, "type") == 0) return json_stream_keep(stream, &track->type, error);
    return strcmp(key, "unit") == 0 ? json_stream_keep(stream, &track->unit, error) : json_stream_skip(stream, error);
}

static bool read_track(JsonStream *stream, G_GNUC_UNUSED const char *key, void *context, GError **error) {
    Reader *reader = context;
    if (reader->tracks->len == MOST_TRACKS)
        return fail_input(error, "%s: over the limit of %s profiles", reader->builder->profile->name,
                          count_text(MOST_TRACKS).text);
    Track track = {.nodes = g_array_new(false, false, sizeof(uint32_t)),
                   .weights = g_array_new(false, false, sizeof(double))};
    g_ptr_array_add(reader->tracks, g_memdup2(&track, sizeof track));
    return json_stream_members(stream, read_track_member, reader, error);
}

static bool read_member(JsonStream *stream, const char *key, void *context, GError **error) {
    Reader *reader = context;
    if (strcmp(key, "shared") == 0) return json_stream_members(stream, read_member, reader, error);
    if (strcmp(key, "frames") == 0) return json_stream_elements(stream, read_frame, reader, error);
    if (strcmp(key, "profiles") == 0) return json_stream_items(stream, read_track, reader, error);
    return strcmp(key, "exporter") == 0 ? json_stream_keep(stream, &reader->exporter, error)
                                        : json_stream_skip(stream, error);
}

// Nanoseconds in the track's unit; 0 where it has none.
static double unit_of(const Track *track) {
    return nanoseconds_in_unit(json_object_get_string(track->unit));
}

static bool check_track(const Reader *reader, const Track *track, GError **error) {
    if (g_strcmp0(json_object_get_string(track->type), "evented") == 0)
        return fail_input(error, "this speedscope profile is \"evented\": it holds spans, and not how many samples are "
                                 "behind them. Export folded stacks with counts");
    if (g_strcmp0(json_object_get_string(track->unit), "bytes") == 0)
        return fail_input(error, "this is a heap profile, " NOT_SAMPLES);
    if ((unit_of(track) > 0) != (unit_of(reader->tracks->pdata[0]) > 0))
        return fail_input(error, "some of its profiles are of time and some are not; export them apart");
    if (track->weights->len != track->nodes->len)
        return fail_input(error, "a profile has %u samples but %u weights", track->nodes->len, track->weights->len);
    for (size_t i = 0; i < track->weights->len; i++) {
        double weight = g_array_index(track->weights, double, i);
        if (!(weight >= 0 && weight * fmax(unit_of(track), 1) <= MOST_NUMBER))
            return fail_input(error, "sample %zu has a weight of %g", i + 1, weight);
    }
    return true;
}

// py-spy's are 'Process 12 Thread 13 "name"' or the same from "Thread", and rbspy's end in "pid 12".
static Thread *thread_of(Builder *builder, const Track *track, size_t index, GError **error) {
    const char *title = track->name ? json_object_get_string(track->name) : "";
    g_autoptr(GRegex) regex =
        g_regex_new("^(?|(?:Process (\\d+) )?Thread (\\w+) \"(.*)\"|.* pid (\\d+))$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, title, 0, &match))
        return threads_find_named(builder->threads, NO_ID, (int64_t)index + 1, title, error);
    g_autofree char *pid = g_match_info_fetch(match, 1), *tid = g_match_info_fetch(match, 2),
                    *name = g_match_info_fetch(match, 3);
    return threads_find_named(builder->threads, thread_id_of(pid), thread_id_of(tid && *tid ? tid : pid), name, error);
}

// A weight with no unit is a count. rbspy's is the time since the sample before. Any other time is a sample's period;
// if it is really that of many merged, the intervals come out too wide and never too narrow.
static bool add_track(Reader *reader, size_t index, const CallPath *paths, GError **error) {
    Builder *builder = reader->builder;
    Profile *profile = builder->profile;
    Track *track = reader->tracks->pdata[index];
    const Thread *thread = check_track(reader, track, error) ? thread_of(builder, track, index, error) : NULL;
    if (!thread) return false;
    bool has_gaps = g_strcmp0(profile->profiler, "rbspy") == 0;
    double unit = unit_of(track), elapsed = 0, *weights = (double *)(void *)track->weights->data;
    for (size_t i = 0; i < track->nodes->len; i++) {
        CallPath path = paths[g_array_index(track->nodes, uint32_t, i)];
        elapsed += weights[i] * unit;
        bool added =
            unit == 0 ? counts_add(&reader->counts, builder, path, weights[i], thread, error)
            : has_gaps
                ? builder_add_sample(builder, path, 1, thread, nanoseconds_of(fmin(elapsed, 1e18), 1), error)
                : weights[i] == 0 || builder_add_sample(builder, path, weights[i] * unit, thread, NO_TIME, error);
        if (!added) return false;
    }
    if (has_gaps && track->nodes->len > 1 && profile->period_ns == 0)
        profile->period_ns = unit * gsl_stats_median(weights + 1, 1, track->nodes->len - 1);
    if (!has_gaps && unit > 0 && profile->total.samples > 0)
        profile->period_ns = profile->total.weight / profile->total.samples;
    if (thread->chosen) profile->duration_ns = fmax(profile->duration_ns, elapsed);
    return true;
}

static bool add_tracks(Reader *reader, GError **error) {
    Builder *builder = reader->builder;
    const char *exporter = reader->exporter ? json_object_get_string(reader->exporter) : "";
    builder->profile->profiler = g_str_has_prefix(exporter, "py-spy")  ? "py-spy"
                                 : g_str_has_prefix(exporter, "rbspy") ? "rbspy"
                                                                       : NULL;
    g_autofree CallPath *paths = call_tree_paths(reader->tree, builder, reader->functions, error);
    bool added = paths != NULL;
    for (size_t i = 0; added && i < reader->tracks->len; i++) added = add_track(reader, i, paths, error);
    if (!added) return fail_within(error, "%s: ", builder->profile->name);
    if (reader->tracks->len > 1 && profile_has_times(builder->profile)) builder_sort_by_time(builder);
    return reader->counts.stacks == 0 || counts_finish(&reader->counts, builder, error);
}

static bool read_speedscope(Input *input, Builder *builder, GError **error) {
    g_autoptr(CallTree) tree = call_tree_new();
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Function));
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track);
    Reader reader = {.builder = builder, .tree = tree, .functions = functions, .tracks = tracks};
    bool read = json_read_object(input, read_member, &reader, error) && add_tracks(&reader, error);
    json_object_put(reader.exporter);
    return read;
}

const ProfileFormat SPEEDSCOPE_FORMAT = {
    "speedscope's JSON",
    .pattern =
        "(?s)\\A\\s*\\{\\s*(?=\").*?(\"\\$schema\"\\s*:\\s*\"[^\"]*speedscope|\"type\"\\s*:\\s*\"(sampled|evented)\"|"
        "\"shared\"\\s*:\\s*\\{\\s*\"frames\")",
    .read = read_speedscope, .naming_advice = "Record again where the program has its symbols"};
