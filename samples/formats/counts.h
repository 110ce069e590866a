// For formats that give a number for each stack, and do not say whether it is a count of samples.
#pragma once

#include "samples/builder.h"

enum { MOST_DISTINCT = 12 };
#define MOST_NUMBER 1e19

// What shows whether a file's numbers are counts. Start one as (Counts){0}.
typedef struct {
    size_t stacks, small_stacks;
    size_t frames; // for the reader to add up
    double total;
    bool fractional;
    bool are_times; // in nanoseconds, as the file says
    uint64_t divisor;
    double distinct[MOST_DISTINCT];
    size_t distinct_count;
} Counts;

// `number` is from 0 to MOST_NUMBER.
bool counts_add(Counts *counts, Builder *builder, CallPath path, double number, const Thread *thread, GError **error);

// Scales the profile to --samples, or else refuses numbers that look like periods or times.
bool counts_finish(const Counts *counts, Builder *builder, GError **error);
