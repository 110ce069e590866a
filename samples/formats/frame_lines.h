// Stacks as tracers print them: a frame a line from the top down, then a count.
#pragma once

#include "base/lines.h"
#include "samples/formats/counts.h"

typedef struct {
    Builder *builder;
    GArray *frames; // Function: those of the stack being read
    Counts counts;
} FrameLines;

bool frame_lines_add(FrameLines *stack, Line line, GError **error);

// Adds the stack, and starts the next. `pid` may be NO_ID and `command` NULL.
bool frame_lines_close(FrameLines *stack, const char *count, int64_t pid, const char *command, GError **error);
