// A format of profile is one file and one record. These are the records, and what their readers share.
#pragma once

#include "samples/profile.h"

typedef struct {
    const char *name;
    bool has_threads;  // and events
    bool counts_exact; // no --samples is needed
    // `text` is the file's start, from its first line that is neither blank nor a comment.
    bool (*recognises)(const char *text);
    bool (*read)(Input *input, const ProfileRequest *request, Profile *profile, GError **error);
} ProfileFormat;

extern const ProfileFormat CPUPROFILE_FORMAT, PERF_SCRIPT_FORMAT, FOLDED_FORMAT;

// Refuses a file that is not text, and says what it is and how to convert it.
bool profile_check_text(const char *file, Window start, GError **error);

// The stack of a function called from `caller`. An empty name is UNKNOWN_NAME.
Stack profile_push(Profile *profile, Stack caller, const char *name);

// These fail past a limit, and leave the place for the reader to add.
bool profile_add_mass(Profile *profile, Stack stack, Mass mass, GError **error);
bool profile_add_sample(Profile *profile, Stack stack, double weight, uint32_t source, int64_t time_ns, GError **error);

uint32_t profile_add_source(Profile *profile, Source source);

#define profile_warn(profile, ...) g_ptr_array_add((profile)->warnings, g_strdup_printf(__VA_ARGS__))
