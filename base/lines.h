// An input a line at a time.
#pragma once

#include "base/input.h"

#include <string.h>

// Start one as (Lines){input}.
typedef struct {
    Input *input;
    size_t number; // of the line last read
    Window window;
    size_t used; // of the window
} Lines;

// Without its ending or blanks before that. It ends in a NUL, may be changed, and lasts until the next is read.
typedef struct {
    char *start, *end; // NULL after the last line
} Line;

static inline bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

// Puts the file and the line's number before an error that is already set.
bool lines_fail(const Lines *lines, GError **error);

// For lines_next: brings a whole line into the window, and returns its end. NULL is an error.
char *lines_refill(Lines *lines, GError **error);

static inline bool lines_next(Lines *lines, Line *line, GError **error) {
    char *end = lines->used < lines->window.length ? strchr(lines->window.bytes + lines->used, '\n') : NULL;
    lines->number++;
    if (!end && !(end = lines_refill(lines, error))) return false;
    char *start = lines->window.bytes + lines->used;
    lines->used += end - start + (*end == '\n');
    while (end > start && (end[-1] == '\r' || is_blank(end[-1]))) end--;
    *end = '\0';
    *line = lines->window.length ? (Line){start, end} : (Line){0};
    return true;
}

// Hands each line to `read`, and puts the place before its errors.
bool lines_read_all(Input *input, bool (*read)(void *context, Line line, GError **error), void *context,
                    GError **error);
