// py-spy's chrometrace. It merges like samples into spans and keeps neither their number nor their rate, so only the
// samples at which a stack changed are known. Each of those weighs the time until the next.
#include "samples/formats/format.h"

#include <string.h>

enum { FIELD_PH, FIELD_NAME, FIELD_TS, FIELD_PID, FIELD_TID, FIELD_FILE, FIELD_LINE, FIELD_COUNT };

static const JsonField FIELDS[FIELD_COUNT] = {{"ph", NULL},  {"name", NULL},       {"ts", NULL},    {"pid", NULL},
                                              {"tid", NULL}, {"filename", "args"}, {"line", "args"}};

typedef struct {
    Builder *builder;
    GHashTable *open; // by Thread: a GArray of the CallPath of each open span
} Reader;

static GArray *open_spans(Reader *reader, Thread *thread) {
    GArray *spans = g_hash_table_lookup(reader->open, thread);
    if (!spans)
        g_hash_table_insert(reader->open, thread,
                            spans = g_array_set_size(g_array_new(false, true, sizeof(CallPath)), 1));
    return spans;
}

static double number_of(const char *text) {
    if (!text) return NAN;
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

static bool read_event(const char *const *event, void *context, GError **error) {
    Reader *reader = context;
    Builder *builder = reader->builder;
    bool begins = g_strcmp0(event[FIELD_PH], "B") == 0;
    if (!begins && g_strcmp0(event[FIELD_PH], "E") != 0) return true;
    Thread *thread = threads_find_named(builder->threads, thread_id_of(event[FIELD_PID]),
                                        thread_id_of(event[FIELD_TID]), NULL, error);
    if (!thread) return false;
    GArray *spans = open_spans(reader, thread);
    double now_ns = (double)nanoseconds_of(number_of(event[FIELD_TS]), 1e3), length = now_ns - thread->clock;
    const char *name = event[FIELD_NAME];
    if (length < 0 || (begins ? !name : spans->len == 1) || spans->len > MOST_PROFILE_STACKS)
        return fail_input(error, "this event is not as py-spy writes them: named, nested and in order of time");
    CallPath top = g_array_index(spans, CallPath, spans->len - 1);
    if (length > 0 && spans->len > 1 &&
        !builder_add_mass(builder, top, (Mass){1, length, length * length}, thread, error))
        return false;
    builder->profile->duration_ns = MAX(builder->profile->duration_ns, thread->clock = now_ns);
    if (begins)
        top = builder_call(builder, top,
                           builder_function_in(builder, name, event[FIELD_FILE], thread_id_of(event[FIELD_LINE])));
    return begins ? g_array_append_val(spans, top) : g_array_set_size(spans, spans->len - 1);
}

static bool read_py_spy_trace(Input *input, Builder *builder, GError **error) {
    g_autoptr(GHashTable) open = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(JsonStream) stream = json_stream_new(input);
    JsonRecords events = {FIELDS, FIELD_COUNT, read_event, .context = &(Reader){builder, open}};
    if (!json_stream_records(stream, &events, NULL, error) || !json_stream_finish(stream, &(bool){0}, error))
        return false;
    builder->profile->profiler = "py-spy";
    builder_warn(
        builder,
        "py-spy's chrometrace merges like samples, so each run of them counts as one, and the intervals are wider "
        "than they need be; --format speedscope keeps them all");
    return true;
}

const ProfileFormat PY_SPY_TRACE_FORMAT = {"py-spy's chrometrace",
                                           .pattern = "(?s)\\A\\s*\\[\\s*\\{.{0,4096}?\"cat\"\\s*:\\s*\"py-spy\"",
                                           .read = read_py_spy_trace};
