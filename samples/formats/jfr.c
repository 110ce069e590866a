// Java Flight Recorder's file, read through jfr print, or the JSON that that writes.
#include "samples/formats/format.h"

#include "base/converter.h"
#include "base/json_stream.h"
#include "base/lines.h"

// The first is the default. The JVM records at most 2,048 frames.
static const char *const EVENTS[] = {"jdk.ExecutionSample", "jdk.NativeMethodSample", "jdk.CPUTimeSample"};
#define DATA_LOSS "jdk.DataLoss"
#define ALL_FRAMES "2048"

typedef struct {
    Builder *builder;
    Lines *text; // of the same samples, where their callers come from that
    GArray *frames;
    GString *name;
    bool lost_data;
} Reader;

static bool choose_event(Builder *builder, GError **error) {
    const char *asked = builder->request->event;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(EVENTS); i++) {
        g_ptr_array_add(names, (char *)EVENTS[i]);
        if (asked && strcmp(asked, EVENTS[i]) != 0 && strcmp(asked, EVENTS[i] + strlen("jdk.")) != 0) continue;
        builder->profile->event = g_strdup(EVENTS[i]);
        builder->profile->profiler = i < 2 ? "jfr" : NULL;
        return true;
    }
    return refuse_event(builder, names, error);
}

static void add_frame(Reader *reader, const char *name, int64_t line) {
    // The source file is not recorded, and is named after the outermost class.
    g_autofree char *class = reader->builder->lines ? g_strndup(name, strcspn(name, "$")) : NULL, *file = NULL;
    if (class) {
        char *method = strchr(name, '$') ? NULL : strrchr(class, '.');
        if (method) *method = '\0';
        file = g_strconcat(strrchr(class, '.') ? strrchr(class, '.') + 1 : class, ".java", NULL);
    }
    g_array_append_vals(reader->frames, &(Function){builder_function_at(reader->builder, name, file, line)}, 1);
}

static void read_frame(Reader *reader, json_object *frame) {
    json_object *method = json_member(frame, "method");
    // The text leaves out callers that the JVM made, such as a lambda's adapter, and both must agree.
    if (reader->frames->len > 0 && json_object_get_boolean(json_member(method, "hidden"))) return;
    const char *class = json_text(json_member(method, "type"), "name"), *name = json_text(method, "name");
    g_string_printf(reader->name, "%s%s%s", class ? class : "", class && *class ? "." : "", name ? name : "");
    add_frame(reader, g_strdelimit(reader->name->str, "/", '.'), json_object_get_int(json_member(frame, "lineNumber")));
}

// The next sample's lines "    Spin.heavy(int) line: 6". The top frame is known, and the text hides it if the JVM made
// it.
static bool read_callers(Reader *reader, GError **error) {
    bool in_stack = false, first = true;
    for (Line line; lines_next(reader->text, &line, error);) {
        if (!line.start) return fail_input(error, "jfr print gave fewer samples as text than as JSON");
        if (strcmp(line.start, "}") == 0) return true;
        if (!g_str_has_prefix(line.start, "    ")) in_stack = strcmp(line.start, "  stackTrace = [") == 0;
        char *arguments = in_stack ? strchr(line.start, '(') : NULL;
        if (!arguments) continue;
        const char *number = strstr(arguments, " line: "), *name = line.start + strspn(line.start, " ");
        *arguments = '\0';
        add_frame(reader, name, number ? g_ascii_strtoll(number + strlen(" line: "), NULL, 10) : 0);
        const Function *frames = &g_array_index(reader->frames, Function, 0);
        if (first && reader->frames->len == 2 && frames[0] == frames[1]) g_array_set_size(reader->frames, 1);
        first = false;
    }
    return false;
}

// GLib's dates stop at microseconds.
static int64_t time_of(const char *text) {
    g_autoptr(GDateTime) date = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    int64_t whole = date ? nanoseconds_of((double)g_date_time_to_unix(date), 1) : NO_TIME;
    return whole > 0 && whole < 4000000000 ? whole * 1000000000 + 1000 * (int64_t)g_date_time_get_microsecond(date)
                                           : NO_TIME;
}

static bool read_event(json_object *event, void *context, GError **error) {
    Reader *reader = context;
    Builder *builder = reader->builder;
    reader->lost_data |= g_strcmp0(json_text(event, "type"), DATA_LOSS) == 0;
    if (g_strcmp0(json_text(event, "type"), builder->profile->event) != 0) return true;
    json_object *values = json_member(event, "values"),
                *frames = json_member(json_member(values, "stackTrace"), "frames");
    json_object *owner = json_member(values, json_member(values, "sampledThread") ? "sampledThread" : "eventThread");
    const Thread *thread = threads_find_named(builder->threads, NO_ID, thread_id_of(json_text(owner, "osThreadId")),
                                              json_text(owner, "javaName"), error);
    if (!thread) return false;
    int64_t time_ns = time_of(json_text(values, "startTime"));
    if (time_ns == NO_TIME) return fail_input(error, "a sample's \"startTime\" should be a date and a time");
    g_array_set_size(reader->frames, 0);
    for (size_t i = 0; i < json_length(frames) && (i == 0 || builder->needs_callers); i++)
        read_frame(reader, json_element(frames, i));
    if (reader->text && !read_callers(reader, error)) return false;
    CallPath path = builder_path(builder, (Function *)(void *)reader->frames->data, reader->frames->len);
    return builder_add_sample(builder, path, 1, thread, time_ns, error);
}

static bool read_member(JsonStream *stream, const char *key, void *reader, GError **error) {
    if (strcmp(key, "recording") == 0) return json_stream_members(stream, read_member, reader, error);
    return strcmp(key, "events") == 0 ? json_stream_elements(stream, read_event, reader, error)
                                      : json_stream_skip(stream, error);
}

static bool read_samples(Input *json, Lines *text, Builder *builder, GError **error) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Function));
    g_autoptr(GString) name = g_string_new(NULL);
    Reader reader = {builder, text, frames, name, false};
    if (!json_read_object(json, read_member, &reader, error)) return false;
    if (reader.lost_data)
        builder_warn(builder,
                     "the recorder's buffers overflowed, and it lost some events, which may have been samples");
    builder_sort_by_time(builder);
    return true;
}

static bool read_jfr_json(Input *input, Builder *builder, GError **error) {
    return choose_event(builder, error) && read_samples(input, NULL, builder, error);
}

// The JSON has exact times but takes kilobytes a frame, and the text has neither. So callers come from the text.
static bool read_jfr(Input *input, Builder *builder, GError **error) {
    g_autoptr(PlainFile) file = choose_event(builder, error) ? plain_file_new(input, ".jfr", error) : NULL;
    if (!file) return false;
    const char *event = builder->profile->event, *package = "default-jdk-headless";
    g_autofree char *events = g_strconcat(event, "," DATA_LOSS, NULL);
    const char *as_json[] = {"jfr", "print", "--json", "--events", events, "--stack-depth", "1", file->path, NULL};
    const char *as_text[] = {"jfr", "print", "--events", event, "--stack-depth", ALL_FRAMES, file->path, NULL};
    g_autoptr(Converter) json = converter_start(as_json, package, input, error);
    g_autoptr(Converter) text = json && builder->needs_callers ? converter_start(as_text, package, input, error) : NULL;
    if (!json || (builder->needs_callers && !text)) return false;
    Lines *lines = text ? &(Lines){.input = converter_output(text)} : NULL;
    return converter_finish(json, read_samples(converter_output(json), lines, builder, error), error);
}

static bool recognises_jfr(Window start) {
    return start.length > strlen("FLR") && strcmp(start.bytes, "FLR") == 0;
}

const ProfileFormat JFR_FORMAT = {"a Java Flight Recorder file", .has_events = true, .recognises = recognises_jfr,
                                  .read = read_jfr};
const ProfileFormat JFR_JSON_FORMAT = {"the JSON of jfr print", .has_events = true,
                                       .pattern = "\\A\\s*\\{\\s*\"recording\"\\s*:", .read = read_jfr_json};
