// The threads that a profile's samples come from, and which of them --tid and --pid choose.
#pragma once

#include "samples/profile.h"

// As a file describes one. What it leaves out is NO_ID, or a name of length 0.
typedef struct {
    int64_t pid, tid;
    int32_t cpu;
    const char *name; // need not end in a NUL
    size_t name_length;
} ThreadKey;

// A thread on one CPU.
typedef struct {
    int64_t pid, tid;
    int32_t cpu;
    char *name; // a thread can change its name, so under --tid this is the latest
    bool chosen;
    bool is_idle_task; // for the reader to set
    uint32_t source;   // in Profile.sources, once it has been chosen
    double clock;      // for the reader's own use
} Thread;

typedef struct Threads Threads;

Threads *threads_new(Profile *profile, const ProfileRequest *request);
void threads_free(Threads *threads);

// NULL past a limit.
Thread *threads_find(Threads *threads, const ThreadKey *key, GError **error);
Thread *threads_find_named(Threads *threads, int64_t pid, int64_t tid, const char *name, GError **error);

// The one thread of a file that names none.
Thread *threads_unnamed(Threads *threads);

// The number that `text` starts with, or NO_ID. It may be NULL.
int64_t thread_id_of(const char *text);

// Refuses a choice that no thread meets, and lists those that there are.
bool threads_check(const Threads *threads, GError **error);
