// The text of perf script: for each sample a header, then its frames from the leaf down, or one frame on the same line.
#include "samples/formats/format.h"

#include "base/units.h"
#include "samples/formats/perf_events.h"

enum { MOST_FRAMES = 1 << 20 };

typedef struct {
    Builder *builder;
    PerfEvents *events;
    // What the first header and frame had, all must have. Otherwise a damaged line could pass for a shorter one.
    bool seen_header, has_times, has_events, seen_frame, has_libraries, has_frames_on_headers;
    bool is_bare;          // headers have a command at most
    bool has_extra_fields; // before the frame on a header's line
    bool has_cpus, in_record;
    bool starts_at_zero;
    size_t timed, backward; // samples, and those of them that are no later than their thread's last
    // The sample being read.
    bool open, wanted, has_stack, kept_frame;
    Thread *thread; // NULL for a sample of another event
    int64_t time_ns;
    double period;
    Function *frames; // from the leaf down; there is room for MOST_FRAMES
    size_t depth;     // how many of them there are
} Reader;

static bool close_sample(Reader *reader, GError **error) {
    if (reader->wanted) reader->has_frames_on_headers = !reader->has_stack && reader->depth > 0;
    const Thread *thread = g_steal_pointer(&reader->thread);
    size_t depth = reader->depth;
    reader->open = reader->wanted = reader->has_stack = reader->kept_frame = false;
    reader->depth = 0;
    return !thread || builder_add_sample(reader->builder, builder_path(reader->builder, reader->frames, depth),
                                         reader->period, thread, reader->time_ns, error);
}

// `frame` starts after the address. False where it lacks the library that other frames have.
static bool read_frame(Reader *reader, Line frame) {
    Builder *builder = reader->builder;
    bool has_library;
    reader->kept_frame = reader->wanted && (reader->depth == 0 || builder->needs_callers);
    if (!reader->kept_frame && reader->has_libraries && frame.end[-1] == ')') return true;
    char *instruction = frame.end[-1] == ')' ? NULL : g_strstr_len(frame.start, frame.end - frame.start, " insn: ");
    if (instruction) frame.end = instruction;
    Piece name = perf_symbol(frame, &has_library);
    bool has_offset = !has_library && name.start + name.length < frame.end;
    if (!reader->seen_frame) reader->has_libraries = has_library && strpbrk(name.start + name.length, "/[");
    reader->seen_frame = true;
    if (reader->has_libraries && frame.end[-1] != ')' && !has_offset) return false;
    if (!reader->kept_frame) return true;
    if (builder->lines) name.length += strspn(name.start + name.length, "+x0123456789abcdef");
    reader->frames[reader->depth++] = builder_function(builder, name.start, name.length);
    return true;
}

static bool refuse_line(Line line, GError **error) {
    return fail_input(error, "this line is damaged: '%.60s' is not a sample or a frame as perf script writes them",
                      line.start + strspn(line.start, " \t"));
}

static bool read_stack_frame(Reader *reader, Line line, char *symbol, GError **error) {
    // What looked like a frame on the header's line was something else, such as a data address.
    if (!reader->has_stack) reader->depth = 0;
    reader->has_stack = true;
    if (reader->depth >= MOST_FRAMES)
        return fail_input(error, "a stack is over the limit of %s frames", count_text(MOST_FRAMES).text);
    return read_frame(reader, (Line){symbol, line.end}) || refuse_line(line, error);
}

// What --show-task-events and its like add. Only a loss matters.
static bool read_record(Reader *reader, const char *name) {
    if (*name != 'P' || !g_str_has_prefix(name, "PERF_RECORD_")) return false;
    const char *lost = g_str_has_prefix(name, "PERF_RECORD_LOST") ? strstr(name, " lost ") : NULL;
    if (lost) reader->builder->profile->lost += (double)g_ascii_strtoull(lost + strlen(" lost "), NULL, 10);
    return reader->in_record = true;
}

static bool has_usual_fields(const Reader *reader, const PerfHeader *header) {
    return !reader->seen_header ||
           (reader->has_times == (header->time_ns != NO_TIME) && reader->has_events == (header->event.length > 0));
}

// Most files have the frame straight after the event and nothing after that, which is quick to read.
static Line frame_on_header(Reader *reader, Line rest) {
    char *symbol = perf_skip_address(rest);
    if (rest.start == rest.end || (symbol && reader->seen_frame && !reader->has_extra_fields && rest.end[-1] == ')'))
        return (Line){symbol ? symbol : rest.end, rest.end};
    Line frame = perf_find_frame(rest);
    reader->has_extra_fields |= frame.start != symbol;
    return frame;
}

static void note_time(Reader *reader, Thread *thread, int64_t time_ns) {
    if (reader->timed++ == 0) reader->starts_at_zero = time_ns == 0;
    reader->backward += (double)time_ns <= thread->clock && reader->timed > 1;
    thread->clock = (double)time_ns;
}

static bool open_sample(Reader *reader, Line line, const PerfHeader *header, GError **error) {
    ThreadKey key = {header->pid, header->source.tid, header->source.cpu, header->comm.start, header->comm.length};
    Thread *thread = close_sample(reader, error) ? threads_find(reader->builder->threads, &key, error) : NULL;
    if (!thread) return false;
    thread->is_idle_task = key.tid <= 0 && g_str_has_prefix(thread->name, "swapper");
    reader->seen_header = reader->open = true;
    reader->in_record = false;
    reader->has_times = header->time_ns != NO_TIME;
    reader->has_events = header->event.length > 0;
    reader->has_cpus = key.cpu != NO_ID;
    // A thread that is left out has no say in which event comes first.
    bool may_choose = thread->chosen || reader->events->family;
    reader->thread = !may_choose || perf_events_take(reader->events, header->event, header->period) ? thread : NULL;
    reader->wanted = reader->thread && thread->chosen;
    reader->time_ns = header->time_ns;
    reader->period = header->period;
    if (reader->wanted && reader->has_times) note_time(reader, thread, header->time_ns);
    // What ends the line may instead be a tracepoint's fields.
    Line frame = frame_on_header(reader, header->rest);
    bool has_frame = frame.start < frame.end && read_frame(reader, frame);
    return has_frame || !reader->wanted || !reader->has_frames_on_headers || refuse_line(line, error);
}

// -F comm,ip,sym leaves a command for a header, and -F ip,sym an empty line.
static bool open_bare_sample(Reader *reader, Line line, GError **error) {
    Piece comm = perf_bare_command(line);
    PerfHeader header = {comm,
                         .pid = NO_ID,
                         .source = {NO_ID, NO_ID},
                         .time_ns = NO_TIME,
                         .period = 1,
                         .rest = {comm.length ? comm.start + comm.length : line.start, line.end}};
    reader->is_bare = true;
    return open_sample(reader, line, &header, error);
}

// What -F +srcline puts under a frame: "  main.c:12", or "  libc.so.6[2724a]" where it has no line.
static bool read_source_line(Reader *reader, Line line) {
    if (!g_str_has_prefix(line.start, "  ") || is_blank(line.start[2])) return false;
    if (line.end[-1] == ']') return true;
    char *colon = strrchr(line.start, ':'), *after = colon ? colon + 1 + strspn(colon + 1, "0123456789?") : NULL;
    if (!colon || after == colon + 1 || (*after && strcmp(after, " (inlined)") != 0)) return false;
    Builder *builder = reader->builder;
    if (!builder->lines || !reader->kept_frame || reader->depth == 0) return true;
    Function *frame = &reader->frames[reader->depth - 1];
    g_autofree char *name = function_name(builder->rules, stacks_name(builder->profile->stacks, *frame));
    *colon = '\0';
    *frame = builder_function_at(builder, name, line.start + 2, g_ascii_strtoll(colon + 1, NULL, 10));
    reader->kept_frame = false;
    return true;
}

// What -F +insn, +iregs and +srccode put under a sample.
static bool is_annotation(Line line) {
    return g_str_has_prefix(line.start, " insn: ") || g_str_has_prefix(line.start, " ilen: ") ||
           g_str_has_prefix(line.start, " ABI:") || (line.start[0] == '|' && g_ascii_isdigit(line.start[1]));
}

static bool read_other_line(Reader *reader, Line line, GError **error) {
    if (*line.start == '#' || read_record(reader, line.start) || (reader->seen_header && is_annotation(line)) ||
        (reader->in_record && g_str_has_prefix(line.start, "\t\t")) || (reader->open && read_source_line(reader, line)))
        return true;
    char *symbol = perf_skip_address(line);
    if (reader->is_bare || !reader->seen_header) {
        if (*line.start != '\t') return open_bare_sample(reader, line, error);
        if (!symbol) return refuse_line(line, error);
        if (!reader->is_bare && strstr(symbol, "+0x"))
            return fail_input(error,
                              "a frame comes before any sample's header; run perf script with its default fields");
        return open_bare_sample(reader, (Line){line.end, line.end}, error) &&
               read_stack_frame(reader, line, symbol, error);
    }
    // Pasted text can have lost its indents.
    bool may_be_frame =
        is_blank(*line.start) || ((reader->has_stack || reader->depth == 0) && !reader->has_frames_on_headers);
    return reader->open && symbol && may_be_frame ? read_stack_frame(reader, line, symbol, error)
                                                  : refuse_line(line, error);
}

static void read_comment(const Reader *reader, const char *text) {
    const ProfileRequest *request = reader->builder->request;
    if (g_str_has_prefix(text, THREADS_TIME_COMMENT) && !request->tid && !request->pids)
        reader->builder->profile->cpu_time_ns = (double)g_ascii_strtoull(text + strlen(THREADS_TIME_COMMENT), NULL, 10);
}

static bool read_line(Reader *reader, Line line, GError **error) {
    if (line.start == line.end) return reader->has_stack ? close_sample(reader, error) : true;
    // Without stacks a header is indented too, and its command can look like an address.
    bool expects_frame = reader->open && (*line.start == '\t' || (reader->has_stack && *line.start == ' '));
    char *symbol = expects_frame ? perf_skip_address(line) : NULL;
    if (symbol) return read_stack_frame(reader, line, symbol, error);
    if (*line.start == '#' && (!line.start[1] || is_blank(line.start[1]))) {
        read_comment(reader, line.start);
        return true;
    }
    PerfHeader header;
    bool is_source_code = *line.start == '|' && is_annotation(line);
    if (reader->is_bare || is_source_code || *line.start == '\t' || !perf_parse_header(line, &header))
        return read_other_line(reader, line, error);
    if (read_record(reader,
                    header.event.length ? header.event.start : header.rest.start + is_blank(*header.rest.start)))
        return true;
    return has_usual_fields(reader, &header) ? open_sample(reader, line, &header, error)
                                             : read_other_line(reader, line, error);
}

static bool finish(Reader *reader, GError **error) {
    Profile *profile = reader->builder->profile;
    if (!reader->seen_frame && reader->seen_header)
        return fail_input(error, "%s: its samples name no functions; run perf script with the fields ip and sym",
                          profile->name);
    if (reader->starts_at_zero && reader->backward > 1 && 4 * reader->backward > reader->timed)
        return fail_input(error, "%s: its times are gaps between samples; run perf script without --deltatime",
                          profile->name);
    // perf records the CPU where it samples whole CPUs. simprof writes this format too, for any sampler.
    if (!g_hash_table_contains(profile->thread_names, "simprof") || g_hash_table_size(profile->thread_names) > 1)
        profile->profiler = reader->has_cpus ? "perf-system" : "perf";
    return perf_events_finish(reader->events, error);
}

static bool read_perf_script(Input *input, Builder *builder, GError **error) {
    g_auto(PerfEvents) events = perf_events_start(builder);
    g_autofree Function *frames = g_new(Function, MOST_FRAMES);
    Reader reader = {.builder = builder, .events = &events, .frames = frames};
    Lines lines = {.input = input};
    for (Line line; lines_next(&lines, &line, error);) {
        if (!(line.start ? read_line(&reader, line, error) : close_sample(&reader, error)))
            return lines_fail(&lines, error);
        if (!line.start) return finish(&reader, error);
    }
    return false;
}

// A time and a colon, an event after a number, an indented frame on this line or the next, a library at the end, a
// padded address with no count after it, or one of perf's records.
const ProfileFormat PERF_SCRIPT_FORMAT = {
    "perf script text", FAMILY_PERF, .has_events = true,
    .pattern = "\\A([^;\\n]*\\s)?\\d+\\.\\d+:\\s|"
               "\\A[^;\\n]*[]\\d][ \\t]+\\S+:(\\s*\\n|[ \\t]+[[:xdigit:]]+ \\S)|"
               "\\A([^\\n]*\\n)?(\\t *| {4,})[[:xdigit:]]+[ \\t]+[^\\s\\d]|"
               "\\A[^;\\n]* \\d+ +[[:xdigit:]]{4,} [^\\n]*[^\\s\\d]\\s*\\n|"
               "\\A(?![^\\n]* [\\d.]+\\s*(\\n|\\z))([^;\\n]* )? [ 0-9a-f]{12}[0-9a-f]{4} \\S|"
               "\\APERF_RECORD_",
    .read = read_perf_script};
