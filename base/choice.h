// Picking a name from a table, with a helpful refusal.
#pragma once

#include "base/error.h"

// The names of a table of records, each of which starts with its name.
typedef struct {
    const void *records;
    size_t count;
    size_t record_size; // 0 where the table holds pointers to its records
} Choices;

#define CHOICES(table)                                                                                                 \
    { (table), G_N_ELEMENTS(table), sizeof *(table) }
#define CHOICES_BY_POINTER(table)                                                                                      \
    { (table), G_N_ELEMENTS(table), 0 }

const char *choice_name(const Choices *choices, size_t index);

// The name that `given` is probably a slip for, or NULL.
const char *choice_nearest(const Choices *choices, const char *given);

// "a, b or c". The caller frees it.
char *choices_listed(const Choices *choices);

// `noun` is what the table holds, such as "sampler".
bool choose(const Choices *choices, const char *noun, const char *given, size_t *index, GError **error);
