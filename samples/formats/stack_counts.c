// What bcc's profile and DTrace's @[stack()] = count() print: indented frames from the top down, then a count on a line
// of its own. bcc ends a stack with "-  command (pid)"; DTrace puts other keys first, less indented.
#include "samples/formats/format.h"

#include "samples/formats/frame_lines.h"

enum { KEY_INDENT = 2 };

typedef struct {
    FrameLines stack;
    GString *command;
    int64_t pid;
} Reader;

static bool read_heading(Reader *reader, const char *text, GError **error) {
    Profile *profile = reader->stack.builder->profile;
    if (g_str_has_prefix(text, "Tracing ") && strstr(text, " time (us)"))
        return fail_input(error, "this is bcc's trace of time off the CPU, " NOT_SAMPLES);
    if (g_str_has_prefix(text, "Sampling at ") && strstr(text, " Hertz")) {
        profile->profiler = "bcc";
        profile->period_ns = 1e9 / (double)MAX(thread_id_of(text + strlen("Sampling at ")), 1);
    }
    if (g_str_has_prefix(text, "WARNING: "))
        builder_warn(reader->stack.builder, "bcc says: %.200s", text + strlen("WARNING: "));
    return true;
}

static void read_owner(Reader *reader, char *text) {
    char *pid = strrchr(text, '(');
    reader->pid = pid ? thread_id_of(pid + 1) : NO_ID;
    if (pid) *pid = '\0';
    g_string_assign(reader->command, g_strstrip(text));
}

static bool read_line(void *context, Line line, GError **error) {
    Reader *reader = context;
    size_t indent = strspn(line.start, " \t");
    char *text = line.start + indent;
    bool in_stack = reader->stack.frames->len > 0;
    if (!*text || *text == '#' || strcmp(text, "--") == 0) return true;
    if (!text[strspn(text, "0123456789")]) {
        bool closed = frame_lines_close(&reader->stack, text, reader->pid, reader->command->str, error);
        g_string_truncate(reader->command, 0);
        reader->pid = NO_ID;
        return closed;
    }
    if (indent == 0)
        return in_stack ? fail_input(error, "this line is damaged: '%.60s' is not an indented frame or a count", text)
                        : read_heading(reader, text, error);
    // DTrace's line for the probe that printed: CPU, id and FUNCTION:NAME.
    if (!in_stack && g_ascii_isdigit(*text) && text_matches("^\\d+ +\\d+ +\\S*:\\S+", text)) return true;
    if (g_str_has_prefix(text, "- "))
        read_owner(reader, text + 1);
    else if (indent == KEY_INDENT && *line.start == ' ' && !in_stack && !strchr(text, '`'))
        g_string_assign(reader->command, text);
    else
        return frame_lines_add(&reader->stack, line, error);
    return true;
}

static bool read_stack_counts(Input *input, Builder *builder, GError **error) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Function));
    g_autoptr(GString) command = g_string_new(NULL);
    Reader reader = {{.builder = builder, .frames = frames}, command, NO_ID};
    if (!lines_read_all(input, read_line, &reader, error)) return false;
    if (frames->len > 0) return fail_input(error, "%s: the file is cut short within a stack", input_name(input));
    return g_strcmp0(builder->profile->profiler, "bcc") == 0 || counts_finish(&reader.stack.counts, builder, error);
}

// Their headings, or indented lines up to one that is a number alone. Folded stacks end each line in a number.
static bool recognises_stack_counts(Window start) {
    if (text_matches(
            "\\A\\s*(Sampling (at|every) \\d|Tracing [^\\n;]* by [^\\n;]*stack|dtrace: |CPU +ID +FUNCTION:NAME)",
            start.bytes))
        return true;
    bool has_frame = false;
    for (const char *line = start.bytes, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        const char *text = line + strspn(line, " \t\r"), *last = end;
        if (text == end || *text == '#') continue;
        if (text == line) return false;
        while (g_ascii_isspace(last[-1])) last--;
        while (g_ascii_isdigit(last[-1])) last--;
        if (last == text && has_frame) return true;
        has_frame |= !is_blank(last[-1]);
    }
    return false;
}

const ProfileFormat STACK_COUNTS_FORMAT = {
    "the output of bcc or DTrace", .recognises = recognises_stack_counts, .read = read_stack_counts,
    .naming_advice = "The program must still be running when the stacks are printed, and have its symbols"};
