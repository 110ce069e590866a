// A map that bpftrace prints, such as @[kstack, ustack, comm] = count(): each key runs from "@name[" to "]: COUNT",
// with a frame on each indented line, from the top down.
#include "samples/formats/format.h"

#include "samples/formats/counts.h"
#include "samples/formats/frame_lines.h"

enum { MOST_MAPS = 1000, MOST_KEY_BYTES = 1 << 16 };

typedef struct {
    FrameLines stack;
    GPtrArray *others; // the names of the maps that are left out
    GString *keys;     // those that are no stacks
    char *map;         // of the key being read; NULL between keys
} Reader;

// A map with no stacks, such as a count by command, is no profile unless it is asked for.
static bool wants_map(Reader *reader) {
    Builder *builder = reader->stack.builder;
    const char *asked = builder->request->event;
    bool is_candidate = asked ? strcmp(asked + (*asked == '@'), reader->map + 1) == 0
                              : reader->stack.frames->len > 0 || strchr(reader->keys->str, ',') || !*reader->keys->str;
    if (!builder->profile->event && is_candidate) builder->profile->event = g_strdup(reader->map);
    if (g_strcmp0(builder->profile->event, reader->map) == 0) return true;
    if (reader->others->len < MOST_MAPS &&
        !g_ptr_array_find_with_equal_func(reader->others, reader->map, g_str_equal, NULL))
        g_ptr_array_add(reader->others, g_strdup(reader->map));
    return false;
}

// Of the other keys, a number is taken for the process and a word for the thread's name. A word alone is a function.
static bool close_key(Reader *reader, const char *count, GError **error) {
    bool wanted = wants_map(reader);
    g_clear_pointer(&reader->map, g_free);
    g_auto(GStrv) keys = g_strsplit(reader->keys->str, ",", -1);
    int64_t pid = NO_ID;
    const char *name = NULL;
    for (char **key = keys; *key; key++) {
        if (!*g_strstrip(*key)) continue;
        if ((*key)[strspn(*key, "0123456789")])
            name = *key;
        else if (pid == NO_ID)
            pid = thread_id_of(*key);
    }
    if (wanted && name && !keys[1] && reader->stack.frames->len == 0) {
        Function function = builder_function(reader->stack.builder, name, strlen(name));
        g_array_append_val(reader->stack.frames, function);
    }
    if (wanted) return frame_lines_close(&reader->stack, count, pid, name, error);
    g_array_set_size(reader->stack.frames, 0);
    return true;
}

static bool read_line(void *context, Line line, GError **error) {
    Reader *reader = context;
    char *rest = line.start, *open = *rest == '@' ? strchr(rest, '[') : NULL;
    if (open && reader->map) return fail_input(error, "this line is damaged: the key before it has no count");
    if (open) {
        reader->map = g_strndup(rest, open - rest);
        g_string_truncate(reader->keys, 0);
        rest = open + 1;
    }
    // Between keys are bpftrace's own messages, and whatever the script or the program printed.
    if (!reader->map || !*rest) return true;
    if (!open && *rest != ',' && *rest != ']') return frame_lines_add(&reader->stack, line, error);
    char *close = g_strrstr(rest, "]:");
    if (reader->keys->len < MOST_KEY_BYTES) g_string_append_len(reader->keys, rest, close ? close - rest : -1);
    // A histogram follows a key that has no number.
    if (close && !close[2]) return fail_input(error, "this map holds histograms, " NOT_SAMPLES);
    return !close || close_key(reader, close + 2, error);
}

static bool read_bpftrace(Input *input, Builder *builder, GError **error) {
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) keys = g_string_new(NULL);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Function));
    Reader reader = {{.builder = builder, .frames = frames}, others, keys, NULL};
    bool read = lines_read_all(input, read_line, &reader, error);
    g_autofree char *unclosed = reader.map;
    if (!read) return false;
    if (unclosed) return fail_input(error, "%s: the file is cut short within a stack", input_name(input));
    if (builder->request->event && !builder->profile->event) return refuse_event(builder, others, error);
    if (!builder->profile->event && others->len > 0)
        return fail_input(error, "%s: its map %.40s has no stacks; if its keys are functions, give --event %.40s",
                          input_name(input), (char *)others->pdata[0], (char *)others->pdata[0]);
    warn_of_events(builder, others);
    // A map's name tells a reader nothing of what was sampled.
    if (others->len == 0) g_clear_pointer(&builder->profile->event, g_free);
    return counts_finish(&reader.stack.counts, builder, error);
}

// As one pattern, these would be tried at every byte.
static bool recognises_bpftrace(Window start) {
    return text_matches("\\A([ \\t\\r]*(#.*)?\\n)*+Attach(ing|ed) \\d+ probe", start.bytes) ||
           text_matches("(?m)^@\\w*\\[([^;\\n]*, ?)?\\r?$", start.bytes);
}

const ProfileFormat BPFTRACE_FORMAT = {
    "bpftrace's output", .has_events = true, .recognises = recognises_bpftrace, .read = read_bpftrace,
    .naming_advice =
        "bpftrace names addresses as it prints, so the program must still be running then, and have its symbols"};
