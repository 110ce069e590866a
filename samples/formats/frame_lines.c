#include "samples/formats/frame_lines.h"

#include "base/units.h"
#include "samples/formats/perf_line.h"

enum { MOST_FRAMES = 1 << 20, SHORTEST_ADDRESS = 6 };

// A frame is "leaf+12", or in perf's style "4011d6 leaf+12 (/bin/app)".
bool frame_lines_add(FrameLines *stack, Line line, GError **error) {
    if (stack->frames->len == MOST_FRAMES)
        return fail_input(error, "a stack is over the limit of %s frames", count_text(MOST_FRAMES).text);
    line.start += strspn(line.start, " \t");
    size_t address = strspn(line.start, "0123456789abcdef");
    Piece name = {line.start, line.end - line.start};
    if (address >= SHORTEST_ADDRESS && line.start[address] == ' ')
        name = perf_symbol((Line){perf_skip_address(line), line.end}, &(bool){0});
    size_t digits = name.length;
    while (digits > 0 && g_ascii_isdigit(name.start[digits - 1])) digits--;
    if (digits > 1 && digits < name.length && name.start[digits - 1] == '+' && !stack->builder->lines)
        name.length = digits - 1;
    Function function = builder_function(stack->builder, name.start, name.length);
    g_array_append_val(stack->frames, function);
    return true;
}

bool frame_lines_close(FrameLines *stack, const char *count, int64_t pid, const char *command, GError **error) {
    char *end;
    count += strspn(count, " \t");
    double number = (double)g_ascii_strtoull(count, &end, 10);
    if (!g_ascii_isdigit(*count) || *end || number > MOST_NUMBER)
        return fail_input(error, "a stack ends in a count, but this one ends in '%.40s'", count);
    Builder *builder = stack->builder;
    Thread *thread = threads_find_named(builder->threads, pid, NO_ID, command, error);
    if (!thread) return false;
    thread->is_idle_task = g_str_has_prefix(thread->name, "swapper/");
    CallPath path = builder_path(builder, (Function *)(void *)stack->frames->data, stack->frames->len);
    stack->counts.frames += stack->frames->len;
    g_array_set_size(stack->frames, 0);
    return counts_add(&stack->counts, builder, path, number, thread, error);
}
