// The two kinds of line in perf script text: a sample's header, and a frame of its stack.
#pragma once

#include "base/lines.h"
#include "samples/profile.h"

// Part of a line, with no NUL after it.
typedef struct {
    char *start;
    size_t length;
} Piece;

// comm pid[/tid] [cpu] time: period event: rest
typedef struct {
    Piece comm, event; // empty where they are left out
    int32_t pid;
    Source source;
    int64_t time_ns; // or NO_TIME
    double period;   // 1 where it is left out
    Line rest;       // without stacks, the sample's one frame
} PerfHeader;

// Any field may be left out, but not all of the thread, the time and the event.
bool perf_parse_header(Line line, PerfHeader *header);

// The address, then the symbol with its offset and library, where `line` is a frame. Else NULL.
char *perf_skip_address(Line line);

// The name alone, from what follows the address.
Piece perf_symbol(Line frame, bool *has_library);

// What follows the sample's address in a line without a stack, where -F has put other fields before or after the frame.
// Empty where there is no address.
Line perf_find_frame(Line rest);

// The command of a line that has no other field before its frame.
Piece perf_bare_command(Line line);
