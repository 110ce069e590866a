// What a real profiler recorded: the weight of each stack and, where the file has them, the samples' order and times.
#pragma once

#include "base/input.h"
#include "base/stacks.h"
#include "samples/names.h"

enum { MOST_PROFILE_FUNCTIONS = 500000, MOST_PROFILE_STACKS = 20000000, MOST_ORDERED_SAMPLES = 1 << 21 };
enum { MOST_FILTER_NAMES = 64 };

// In perf script text, this comment and a count of nanoseconds give the time that all samples should account for.
#define THREADS_TIME_COMMENT "# time of all threads : "
// How profile_read's error ends for a file that is whole, but empty.
#define NO_SAMPLES_IN_IT "there are no samples in it"

#define NO_ID (-1)
#define NO_TIME INT64_MIN

// Some samples. Each weighs its period, or 1.
typedef struct {
    double samples, weight;
    double squares; // the sum of each one's weight squared
} Mass;

static inline void mass_add(Mass *sum, Mass more) {
    *sum = (Mass){sum->samples + more.samples, sum->weight + more.weight, sum->squares + more.squares};
}

// Where a sample was taken. Thread 0 is Linux's idle task.
typedef struct {
    int32_t tid, cpu; // or NO_ID
} Source;

typedef struct {
    Stack stack;             // STACK_EMPTY for a blank: a sample that was taken, and that the request leaves out
    Stack whole;             // the same with its callers, where the request keeps them
    uint32_t source : 26;    // in Profile.sources
    uint32_t others_ran : 1; // threads that are left out were sampled through most of its gap
    uint32_t timer : 5;      // under Profile.staggered_timers
    float gap_ns;            // since the sample before it in the file
} OrderedSample;

typedef struct {
    bool inclusive;                // otherwise only the function on top is kept
    const char *tid;               // TID, PID:TID or a thread's name; NULL for all
    const char *event;             // NULL for the file's first
    uint64_t samples;              // how many there are behind numbers that are periods or times; 0 if they are counts
    double period_ns, cpu_time_ns; // for a file that does not give them; 0 where unknown
    // Each of these ends with NULL, or is NULL for no condition.
    const char *const *pids;
    const char *const *focus, *const *ignore; // functions, of which a stack must have one, and none
    bool drops_idle;
    bool lines;        // frames keep their source lines, offsets and marks
    bool whole_stacks; // fills Profile.whole_masses
    // Where perf's recordings meet folded stacks, both are read as stackcollapse-perf leaves them: names end at their
    // first bracket, and a root that is one of these commands is no function. Otherwise NULL.
    GHashTable *perf_commands;
} ProfileRequest;

typedef struct {
    char *name;
    bool inclusive;
    bool counts_exact; // the file lists its samples, so a requested count was not used
    char *event;       // NULL where the file names none
    Stacks *stacks;
    GArray *masses; // Mass, by Stack
    Mass total;
    GArray *whole_masses;           // Mass, by Stack, with callers even for self shares. Empty unless asked for
    Mass left_out;                  // by the request's focus, ignore and drops_idle. No part of the total
    Mass idle;                      // the part of the total in which there was nothing to do
    GHashTable *idle_functions;     // the names of those that are mostly in such samples
    GHashTable *thread_names;       // of all threads, chosen or not
    uint64_t met_focus, met_ignore; // a bit for each of the request's names that some function answers to
    const char *profiler;           // the preset of the profiler that wrote it; NULL where the file does not tell
    GArray *order;                  // OrderedSample: the first MOST_ORDERED_SAMPLES. Empty where the file has no order
    GArray *sources;                // Source
    int64_t earliest_ns, latest_ns, previous_ns; // NO_TIME where the file has no times
    double period_ns;                            // the time that a sample stands for; 0 where the file does not say
    size_t fixed_timers;                         // how many, where several ran at once. Else 0
    double duration_ns;                          // as the file states it, where it has no times; 0 if it does not
    double cpu_time_ns;                          // that the program really used; 0 likewise
    double cpu_time_error_ns;                    // its standard error
    double kernel_time_ns;     // that it used beyond that, where simprof record could sample user code alone
    unsigned staggered_timers; // how many there are at most; 0 under any other sampler
    double lost;               // samples that the profiler owns up to losing
    bool always_samples;       // it samples a waiting program too, so a long gap is a stall
    GPtrArray *warnings;       // char *
} Profile;

typedef enum { FAMILY_OTHER, FAMILY_PERF, FAMILY_FOLDED } ProfileFamily;

// Both tell the format by content. The first consumes nothing.
bool profile_family(Input *input, ProfileFamily *family, GError **error);
Profile *profile_read(Input *input, const ProfileRequest *request, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

static inline bool profile_has_times(const Profile *profile) {
    return profile->previous_ns != NO_TIME && profile->latest_ns > profile->earliest_ns;
}

// With those that the request leaves out of the total.
static inline double profile_samples_taken(const Profile *profile) {
    return profile->total.samples + profile->left_out.samples;
}
