// Folded stacks: "root;...;leaf COUNT", in no order.
#include "samples/formats/format.h"

#include "base/lines.h"
#include "samples/formats/counts.h"

#include <math.h>

typedef struct {
    Builder *builder;
    Counts counts;
    size_t numbered_leaves; // which end in a number of their own
    GRegex *library;
} Reader;

// Where perf has [unknown], stackcollapse-perf puts the program or library in brackets. The exceptions are marks of
// async-profiler and bcc, and JavaScript's symbols.
#define LIBRARY                                                                                                        \
    "^\\[(?!idle\\]|truncated\\]|\\w*Java|GC_active|deopt\\]|Symbol\\.|nodejs\\.|k[A-Z])\\S+\\](_\\[[kj]\\])?$"

// Cuts the number that ends a line off it. NAN where there is none.
static double take_number(Line *line) {
    char *start = line->end, *end;
    while (start > line->start && !is_blank(start[-1])) start--;
    if (start == line->start || !g_ascii_isdigit(*start) || start[1] == 'x') return NAN;
    double number = g_ascii_strtod(start, &end);
    if (*end || number > MOST_NUMBER) return NAN;
    while (start > line->start && is_blank(start[-1])) start--;
    line->end = start;
    return number;
}

// py-spy starts a stack with 'process 12:"python app.py"' and "thread (13): name", where it is asked to. Their ids
// differ from run to run, so they are no functions.
static char *take_thread(char *stack, ThreadKey *key) {
    for (char *command_end; g_str_has_prefix(stack, "process ") && (command_end = strstr(stack, "\";"));
         stack = command_end + 2)
        key->pid = thread_id_of(stack + strlen("process "));
    char *end = g_str_has_prefix(stack, "thread (") ? strchr(stack, ';') : NULL;
    if (!end || (key->tid = thread_id_of(stack + strlen("thread ("))) == NO_ID) return stack;
    char *name = g_strstr_len(stack, end - stack, "): ");
    if (name) *key = (ThreadKey){key->pid, key->tid, NO_ID, name + 3, end - name - 3};
    return end + 1;
}

static Function function_of(const Reader *reader, const char *frame) {
    bool is_library = *frame == '[' && !reader->builder->lines && g_regex_match(reader->library, frame, 0, NULL);
    return builder_function(reader->builder, frame, is_library ? 0 : strlen(frame));
}

static CallPath read_stack(Reader *reader, char *stack) {
    Builder *builder = reader->builder;
    GHashTable *commands = builder->request->perf_commands;
    CallPath path = {0};
    for (char *rest = stack, *frame; (frame = strsep(&rest, ";")); reader->counts.frames++) {
        bool is_root = frame == stack && rest;
        if (is_root && *frame == 's' && function_is_idle(frame)) path.marks |= MARK_IDLE;
        if (is_root && commands && g_hash_table_contains(commands, frame)) continue;
        // bcc can put a dash between the user's frames and the kernel's.
        if (rest && (!builder->needs_callers || !*frame || strcmp(frame, "-") == 0)) continue;
        path = builder_call(builder, path, function_of(reader, g_strstrip(frame)));
    }
    return path;
}

static bool read_line(void *context, Line line, GError **error) {
    Reader *reader = context;
    const char *first = line.start + strspn(line.start, " \t");
    if (!*first || (*first == '#' && (is_blank(first[1]) || !g_ascii_isdigit(line.end[-1])))) return true;
    double number = take_number(&line);
    if (isnan(number) && reader->counts.stacks == 0)
        return fail_input(error,
                          "'%.60s' is not perf script text, folded stacks (main;work 12) or any other profile that "
                          "simprof analyze --help lists",
                          first);
    if (isnan(number))
        return fail_input(error,
                          "a folded stack ends in a space and a count, as in 'main;work 12', but this line "
                          "ends in '%s'",
                          MAX(first, line.end - MIN(line.end - line.start, 40)));
    if (number == 0) return true;
    *line.end = '\0';
    reader->numbered_leaves += !isnan(take_number(&(Line){line.start, line.end}));
    while (line.end > line.start && line.end[-1] == ';') *--line.end = '\0';
    ThreadKey key = {NO_ID, NO_ID, NO_ID, NULL, 0};
    char *stack = take_thread(line.start, &key);
    const Thread *thread = threads_find(reader->builder->threads, &key, error);
    return thread && counts_add(&reader->counts, reader->builder, read_stack(reader, stack), number, thread, error);
}

static bool read_stacks(Input *input, Builder *builder, Counts *counts, GError **error) {
    g_autoptr(GRegex) library = g_regex_new(LIBRARY, G_REGEX_RAW, 0, NULL);
    Reader reader = {.builder = builder, .library = library};
    if (!lines_read_all(input, read_line, &reader, error)) return false;
    *counts = reader.counts;
    if (reader.numbered_leaves > 0 && reader.numbered_leaves == reader.counts.stacks)
        builder_warn(builder, "every line ends in two numbers, and the first was read as part of a name; if this is a "
                              "differential file, give the two profiles to simprof compare");
    return true;
}

bool folded_read_counts(Input *input, Builder *builder, GError **error) {
    builder->lines = false;
    return read_stacks(input, builder, &(Counts){0}, error);
}

static bool read_folded(Input *input, Builder *builder, GError **error) {
    Counts counts;
    return read_stacks(input, builder, &counts, error) && counts_finish(&counts, builder, error);
}

const ProfileFormat FOLDED_FORMAT = {"folded stacks", FAMILY_FOLDED, .read = read_folded};
