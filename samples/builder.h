// What every reader fills a profile through. It names the functions and keeps the samples that were asked for, so a
// reader only parses.
#pragma once

#include "samples/profile.h"
#include "samples/threads.h"

typedef struct {
    Profile *profile;
    const ProfileRequest *request;
    Threads *threads;
    bool needs_callers; // otherwise a reader may give the function on top alone
    bool keeps_callers;
    bool lines, saw_lines; // asked for, and found
    int64_t last_ns;       // of the last sample of any thread
    double longest_ns;     // gap between such samples, since the last that was put in order
    size_t order_room;     // samples that Profile.order has room for
    NameRules *rules;
    Stacks *spellings;   // frames as the file has them
    GArray *spelled;     // Function, by spelling
    GByteArray *marks;   // by Function
    GArray *idle_weight; // double, by Stack
    uint8_t timer;       // of the next sample, where a reader knows of several
    double unchosen;     // samples of the threads that were not asked for
} Builder;

Builder *builder_new(Profile *profile, const ProfileRequest *request);
void builder_free(Builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

// The function of a frame, as the file spells it.
Function builder_function(Builder *builder, const char *frame, size_t length);

// Where the file gives the place apart, it counts under --lines alone. Any of these may be NULL or 0.
Function builder_function_at(Builder *builder, const char *name, const char *file, int64_t line);

// For languages whose functions are known by their file too: "parse (app.py)". `file` may be NULL and `line` 0.
Function builder_function_in(Builder *builder, const char *name, const char *file, int64_t line);

// A stack on its way from the root to the top. Start one as (CallPath){0}.
typedef struct {
    Stack stack; // where callers are kept
    Function top;
    uint64_t marks; // wide, so that a path passes in two whole registers
} CallPath;

enum { MARK_CALLED = 1, MARK_FOCUS = 2, MARK_IGNORE = 4, MARK_IDLE = 8, MARK_HIDDEN = 16 };

static inline CallPath builder_call(Builder *builder, CallPath caller, Function function) {
    uint8_t marks = builder->marks->data[function];
    if (marks & MARK_HIDDEN) return caller;
    Stack stack = builder->keeps_callers ? stacks_push(builder->profile->stacks, caller.stack, function) : STACK_EMPTY;
    return (CallPath){stack, function, caller.marks | marks};
}

// `frames` go from the top down.
static inline CallPath builder_path(Builder *builder, const Function *frames, size_t depth) {
    CallPath path = {0};
    while (depth > 0) path = builder_call(builder, path, frames[--depth]);
    return path;
}

// These fail past a limit, and leave the place for the reader to add. A path with no call is UNKNOWN_NAME.
// Samples in no order:
bool builder_add_mass(Builder *builder, CallPath path, Mass mass, const Thread *thread, GError **error);
// The next in order:
bool builder_add_sample(Builder *builder, CallPath path, double weight, const Thread *thread, int64_t time_ns,
                        GError **error);
// The next `count`, alike and of weight 1, of which the last is at `time_ns`:
bool builder_add_repeats(Builder *builder, CallPath path, double count, const Thread *thread, int64_t time_ns,
                         GError **error);

// A turn of the timer that found nothing to sample.
void builder_add_blank(Builder *builder, const Thread *thread, int64_t time_ns);

// For a file that lists one thread after another.
void builder_sort_by_time(Builder *builder);

// Sets every sample's weight, or scales the weights to be the counts of this many samples.
void builder_weigh_equally(Builder *builder, double weight);
void builder_scale_to(Builder *builder, double samples);

// Refuses a result with no samples, and says why.
bool builder_finish(Builder *builder, GError **error);

// `time` in units of this many nanoseconds, or NO_TIME where it is NAN or over a century.
int64_t nanoseconds_of(double time, double unit_ns);

#define builder_warn(builder, ...) g_ptr_array_add((builder)->profile->warnings, g_strdup_printf(__VA_ARGS__))
