#include "base/lines.h"

bool lines_fail(const Lines *lines, GError **error) {
    return fail_within(error, "%s:%zu: ", input_name(lines->input), lines->number);
}

char *lines_refill(Lines *lines, GError **error) {
    input_consume(lines->input, lines->used);
    lines->used = 0;
    for (size_t wanted = 1; input_peek(lines->input, wanted, &lines->window, error);) {
        char *end = strchrnul(lines->window.bytes, '\n');
        size_t length = end - lines->window.bytes;
        if (!*end && length < lines->window.length) {
            fail_input(error, "this line is damaged: it holds a NUL byte");
            lines_fail(lines, error);
            return NULL;
        }
        if (*end || length < wanted) return end;
        wanted = MAX(MIN(2 * length, MOST_WINDOW_BYTES), length + 1);
    }
    return NULL;
}

bool lines_read_all(Input *input, bool (*read)(void *context, Line line, GError **error), void *context,
                    GError **error) {
    Lines lines = {.input = input};
    for (Line line; lines_next(&lines, &line, error);) {
        if (!line.start) return true;
        if (!read(context, line, error)) return lines_fail(&lines, error);
    }
    return false;
}
