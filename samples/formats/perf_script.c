// The text of perf script: for each sample a header, then its frames from the leaf down, or one frame on the same line.
#include "samples/formats/format.h"

#include "base/choice.h"
#include "base/units.h"
#include "samples/formats/perf_line.h"

enum { MOST_SOURCES = 1 << 20, MOST_EVENTS = 1000, MOST_FRAMES = 1 << 20, RECENT_SEATS = 251 };
#define LEFT_OUT UINT32_MAX

// A thread on one CPU.
typedef struct {
    int64_t key; // first, for g_int64_hash
    char *comm;  // a thread can change its name, so this is the latest
    int32_t pid, tid;
    uint32_t source; // LEFT_OUT where --tid does not match
} Seat;

typedef struct {
    Profile *profile;
    const ProfileRequest *request;
    // What the first header and frame had, all must have. Otherwise a damaged line could pass for a shorter one.
    bool seen_header, has_times, has_events, seen_frame, has_libraries, has_frames_on_headers;
    GPtrArray *events; // the names of those left out
    GHashTable *seats;
    Seat *recent[RECENT_SEATS]; // by key, since the samples of a few busy threads take turns
    Seat *seat;                 // of the last sample
    // The sample being read.
    bool open, wanted, has_stack;
    int64_t time_ns;
    double period;
    Function *frames; // from the leaf down; there is room for MOST_FRAMES
    size_t depth;     // how many of them there are
} Reader;

static bool piece_is(Piece piece, const char *text) {
    return strlen(text) == piece.length && (piece.length == 0 || memcmp(text, piece.start, piece.length) == 0);
}

// --event cycles also picks cycles:u.
static bool event_answers_to(Piece event, const char *name) {
    size_t length = strlen(name);
    return piece_is(event, name) ||
           (event.length > length && memcmp(event.start, name, length) == 0 && strchr(":/", event.start[length]));
}

static bool wants_event(Reader *reader, Piece event) {
    Profile *profile = reader->profile;
    const char *asked = reader->request->event;
    if (event.length == 0) return !asked;
    if (!profile->event && (!asked || event_answers_to(event, asked)))
        profile->event = g_strndup(event.start, event.length);
    if (profile->event && piece_is(event, profile->event)) return true;
    for (size_t i = 0; i < reader->events->len; i++)
        if (piece_is(event, reader->events->pdata[i])) return false;
    if (reader->events->len < MOST_EVENTS) g_ptr_array_add(reader->events, g_strndup(event.start, event.length));
    return false;
}

static bool thread_answers_to(const Seat *seat, const char *asked) {
    g_autofree char *id = g_strdelimit(g_strdup(asked), "/", ':');
    g_autofree char *both = g_strdup_printf("%d:%d", seat->pid, seat->tid);
    return strcmp(asked, seat->comm) == 0 || strcmp(id, both) == 0 || strcmp(id, strchr(both, ':') + 1) == 0;
}

static void name_seat(Reader *reader, Seat *seat, const PerfHeader *header) {
    g_free(seat->comm);
    seat->comm = header->comm.length ? g_strndup(header->comm.start, header->comm.length) : g_strdup("");
    if (reader->request->tid && !thread_answers_to(seat, reader->request->tid))
        seat->source = LEFT_OUT;
    else if (seat->source == LEFT_OUT)
        seat->source = profile_add_source(reader->profile, header->source);
}

static bool find_seat(Reader *reader, const PerfHeader *header, GError **error) {
    // GLib hashes the low half of the key, so both ids are mixed into that.
    uint32_t tid = header->source.tid, cpu = header->source.cpu;
    int64_t key = (int64_t)((uint64_t)cpu << 32 | (tid ^ cpu << 22));
    Seat **recent = &reader->recent[(uint32_t)key % RECENT_SEATS];
    Seat *seat = *recent && (*recent)->key == key ? *recent : g_hash_table_lookup(reader->seats, &key);
    if (!seat) {
        seat = g_new(Seat, 1);
        *seat = (Seat){key, NULL, header->pid, header->source.tid, LEFT_OUT};
        g_hash_table_add(reader->seats, seat);
        if (g_hash_table_size(reader->seats) > MOST_SOURCES)
            return fail_input(error, "over the limit of %s pairs of thread and CPU", count_text(MOST_SOURCES).text);
    }
    if (!seat->comm || (reader->request->tid && !piece_is(header->comm, seat->comm))) name_seat(reader, seat, header);
    reader->seat = *recent = seat;
    return true;
}

static bool close_sample(Reader *reader, GError **error) {
    bool wanted = reader->wanted;
    if (wanted) reader->has_frames_on_headers = !reader->has_stack && reader->depth > 0;
    reader->open = reader->wanted = reader->has_stack = false;
    if (!wanted) return true;
    Profile *profile = reader->profile;
    Stack stack = reader->depth ? STACK_EMPTY : profile_push(profile, STACK_EMPTY, "");
    while (reader->depth > 0) stack = stacks_push(profile->stacks, stack, reader->frames[--reader->depth]);
    return profile_add_sample(profile, stack, reader->period, reader->seat->source, reader->time_ns, error);
}

// `frame` starts after the address. False where it lacks the library that other frames have.
static bool read_frame(Reader *reader, Line frame) {
    bool keeps = reader->wanted && (reader->depth == 0 || reader->profile->inclusive), has_library;
    if (!keeps && reader->has_libraries && frame.end[-1] == ')') return true;
    char *instruction = frame.end[-1] == ')' ? NULL : strstr(frame.start, " insn: ");
    if (instruction) frame.end = instruction;
    Piece name = perf_symbol(frame, &has_library);
    bool has_offset = !has_library && name.start + name.length < frame.end;
    if (!reader->seen_frame) reader->has_libraries = has_library && strpbrk(name.start + name.length, "/[");
    reader->seen_frame = true;
    if (reader->has_libraries && frame.end[-1] != ')' && !has_offset) return false;
    if (!keeps) return true;
    Stacks *stacks = reader->profile->stacks;
    reader->frames[reader->depth++] =
        name.length ? stacks_intern_bytes(stacks, name.start, name.length) : stacks_intern(stacks, UNKNOWN_NAME);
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
static bool read_record(Reader *reader, const PerfHeader *header) {
    const char *name = header->event.length ? header->event.start : header->rest.start + is_blank(*header->rest.start);
    if (*name != 'P' || !g_str_has_prefix(name, "PERF_RECORD_")) return false;
    const char *lost = g_str_has_prefix(name, "PERF_RECORD_LOST") ? strstr(name, " lost ") : NULL;
    if (lost) reader->profile->lost += (double)g_ascii_strtoull(lost + strlen(" lost "), NULL, 10);
    return true;
}

static bool has_usual_fields(const Reader *reader, const PerfHeader *header) {
    return !reader->seen_header ||
           (reader->has_times == (header->time_ns != NO_TIME) && reader->has_events == (header->event.length > 0));
}

static bool open_sample(Reader *reader, Line line, const PerfHeader *header, GError **error) {
    if (!close_sample(reader, error) || !find_seat(reader, header, error)) return false;
    reader->seen_header = reader->open = true;
    reader->has_times = header->time_ns != NO_TIME;
    reader->has_events = header->event.length > 0;
    reader->wanted = reader->seat->source != LEFT_OUT && wants_event(reader, header->event);
    reader->time_ns = header->time_ns;
    reader->period = header->period;
    char *symbol = perf_skip_address(header->rest);
    // What ends the line may instead be a tracepoint's fields.
    bool has_frame = symbol && symbol < line.end && read_frame(reader, (Line){symbol, line.end});
    return has_frame || !reader->wanted || !reader->has_frames_on_headers || refuse_line(line, error);
}

// What -F +srcline and +insn put under a frame: "  main.c:12", "  libc.so.6[2724a]", " insn: 8b 45 dc".
static bool is_annotation(Line line) {
    if (g_str_has_prefix(line.start, " insn: ") || g_str_has_prefix(line.start, " ilen: ")) return true;
    if (!g_str_has_prefix(line.start, "  ") || is_blank(line.start[2])) return false;
    const char *colon = strrchr(line.start, ':'), *after = colon ? colon + 1 + strspn(colon + 1, "0123456789?") : NULL;
    return line.end[-1] == ']' || (colon && after > colon + 1 && (!*after || strcmp(after, " (inlined)") == 0));
}

static bool read_line(Reader *reader, Line line, GError **error) {
    if (line.start == line.end) return reader->has_stack ? close_sample(reader, error) : true;
    // Without stacks a header is indented too, and its command can look like an address.
    bool expects_frame = reader->open && (*line.start == '\t' || (reader->has_stack && *line.start == ' '));
    char *symbol = expects_frame ? perf_skip_address(line) : NULL;
    if (symbol) return read_stack_frame(reader, line, symbol, error);
    if (*line.start == '#' && (!line.start[1] || is_blank(line.start[1]))) return true;
    PerfHeader header;
    bool is_header = perf_parse_header(line, &header);
    if (is_header && read_record(reader, &header)) return true;
    if (is_header && has_usual_fields(reader, &header)) return open_sample(reader, line, &header, error);
    if (*line.start == '#' || (reader->open && is_annotation(line))) return true;
    symbol = reader->open && is_blank(*line.start) ? perf_skip_address(line) : NULL;
    if (symbol) return read_stack_frame(reader, line, symbol, error);
    if (reader->seen_header || !perf_skip_address(line)) return refuse_line(line, error);
    return fail_input(error, "a frame comes before any sample's header; run perf script with its default fields");
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *list_threads(const Reader *reader) {
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) seats = g_hash_table_get_keys(reader->seats);
    for (GList *link = seats; link; link = link->next) {
        const Seat *seat = link->data;
        g_hash_table_add(texts, g_strdup_printf("%d (%s)", seat->tid, seat->comm));
    }
    guint count;
    g_autofree gpointer *sorted = g_hash_table_get_keys_as_array(texts, &count);
    qsort(sorted, count, sizeof *sorted, by_text);
    return choices_listed(&(Choices){sorted, count, sizeof *sorted});
}

static bool finish(Reader *reader, GError **error) {
    Profile *profile = reader->profile;
    g_autofree char *events = choices_listed(&(Choices){reader->events->pdata, reader->events->len, sizeof(char *)});
    if (reader->request->tid && profile->sources->len == 0) {
        g_autofree char *threads = list_threads(reader);
        return fail_input(error, "--tid: %s has no thread '%s'. Use %s", profile->name, reader->request->tid, threads);
    }
    if (reader->request->event && !profile->event)
        return fail_input(error, "--event: %s has no event '%s'. %s%s", profile->name, reader->request->event,
                          *events ? "Use " : "It names none", events);
    if (!reader->seen_frame && reader->seen_header)
        return fail_input(error, "%s: its samples name no functions; run perf script with the fields ip and sym",
                          profile->name);
    if (*events && !reader->request->event)
        profile_warn(profile, "only its first event, %s, was read; --event picks %s", profile->event, events);
    // The periods of cpu-clock and task-clock are nanoseconds. A line without one weighs 1.
    if (profile->event && strstr(profile->event, "-clock") && profile->total.weight > profile->total.samples)
        profile->period_ns = profile->total.weight / profile->total.samples;
    return true;
}

static void free_seat(void *seat) {
    g_free(((Seat *)seat)->comm);
    g_free(seat);
}

static bool read_perf_script(Input *input, const ProfileRequest *request, Profile *profile, GError **error) {
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seats = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_seat, NULL);
    g_autofree Function *frames = g_new(Function, MOST_FRAMES);
    Reader reader = {.profile = profile, .request = request, .events = events, .seats = seats, .frames = frames};
    Lines lines = {.input = input};
    for (Line line; lines_next(&lines, &line, error);) {
        if (!(line.start ? read_line(&reader, line, error) : close_sample(&reader, error)))
            return lines_fail(&lines, error);
        if (!line.start) return finish(&reader, error);
    }
    return false;
}

// A time and a colon, an event after a number, an indented frame on this line or the next, or a library at the end.
static bool recognises_perf_script(const char *text) {
    return g_regex_match_simple("\\A([^;\\n]*\\s)?\\d+\\.\\d+:\\s|"
                                "\\A[^;\\n]*[]\\d][ \\t]+\\S+:(\\s*\\n|[ \\t]+[[:xdigit:]]+ \\S)|"
                                "\\A([^\\n]*\\n)?(\\t *| {4,})[[:xdigit:]]+[ \\t]+[^\\s\\d]|"
                                "\\A[^;\\n]* \\d+ +[[:xdigit:]]{4,} [^\\n]*[^\\s\\d]\\s*\\n",
                                text, G_REGEX_RAW, 0);
}

const ProfileFormat PERF_SCRIPT_FORMAT = {"perf script text", .has_threads = true, .counts_exact = true,
                                          .recognises = recognises_perf_script, .read = read_perf_script};
