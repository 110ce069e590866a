// What a program does: a tree of steps, a flat timeline of one whole cycle, or both.
#pragma once

#include "base/distribution.h"
#include "base/stacks.h"

enum { MOST_FUNCTIONS = 200000, MOST_STEPS = 200000, MOST_DEPTH = 64 };

// The blocked function of the wait for a period, and of the gaps in a trace.
#define IDLE_NAME "(idle)"

// Crossing a constant repeat costs about as much as visiting its steps this often.
enum { STRIDE_VISITS = 10 };

// What the program is doing during a segment of its timeline.
typedef struct {
    Stack stack;
    Stack blamed; // what a sample reports: `stack`, but for an instruction loop
    bool blocked, uninterruptible;
    bool ends_pass;    // the wait for the next period, even where that takes no time
    Distribution skid; // of the samples that fall due here, beyond the sampler's own
    double *events;    // in one run, by index in Workload.event_names; it ends at event_count
    size_t event_count;
    Time run_time; // of one run of a constant step, else 0
} Activity;

typedef struct Step Step;
struct Step {
    uint32_t number; // counts from 0 over the workload
    Stack stack;
    uint64_t repeat, every;
    double chance;
    GPtrArray *steps;  // a caller's; NULL in a leaf
    Distribution time; // a leaf's
    uint32_t activity; // a leaf's
    // Set by workload_finish.
    bool random;      // it or a step in it has a chance or a random time
    double mean_runs; // in a pass, with its repeats
};

// Segment i runs from ends[i - 1], or 0, to ends[i].
typedef struct {
    GArray *ends;       // Time
    GArray *activities; // uint32_t
} Timeline;

// Lengthens the last segment where the activity is the same.
void timeline_append(Timeline *timeline, uint32_t activity, Time length);
Time timeline_length(const Timeline *timeline);

typedef struct {
    char *name;
    char *about; // a line of description, or NULL
    Stacks *stacks;
    GArray *activities;     // Activity
    GPtrArray *event_names; // char *
    GPtrArray *steps;       // every Step by number; the first is the pass itself. Empty for a trace
    Time period;            // 0 where passes follow each other at once
    uint32_t idle;          // with a period, the activity that waits for it
    Timeline timeline;      // empty where the steps are random, or a cycle is too long to write out
    GArray *calls;          // double, by Stack: calls in a mean pass. A trace is one pass
    GPtrArray *warnings;    // char *: what a reader had to pass over
    // An instruction loop's activities are its instructions, in the order in which they retire.
    Time cpu_cycle;                // 0 for any other workload
    Distribution instruction_skid; // a random count of instructions; a constant one is part of Activity.blamed
    // Set by workload_finish.
    double *mean_time;     // by activity, in a mean pass. The wait is rough where random passes can be late
    double mean_pass;      // their sum
    double longest_pass;   // the mean busy time of a pass in which every optional step runs
    double pass_visits;    // the steps that a walker looks at in a mean pass
    double pass_strides;   // the same, where it may cross constant repeats in strides
    uint64_t cycle_passes; // after which every `every` comes round; 0 if that is beyond counting
} Workload;

Workload *workload_new(const char *name);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

// Takes over `activity.events`. A `blamed` left empty becomes `stack`.
uint32_t workload_add_activity(Workload *workload, Activity activity);

// A step that runs once each time that it is reached. Make it a leaf with step_make_leaf, or add steps under it.
// A NULL caller is the pass itself.
Step *workload_add_step(Workload *workload, Step *caller, const char *name);
void step_make_leaf(Workload *workload, Step *step, Distribution time, Activity activity);

// A reader's last call: checks the whole, and works out means and the timeline.
bool workload_finish(Workload *workload, GError **error);

// About how many segments it goes through in so many picoseconds.
double workload_segments_in(const Workload *workload, double time);

static inline const Activity *workload_activity(const Workload *workload, uint32_t activity) {
    return &g_array_index(workload->activities, Activity, activity);
}

static inline const Step *workload_pass(const Workload *workload) {
    return g_ptr_array_index(workload->steps, 0);
}

static inline Step *step_in(const Step *caller, size_t index) {
    return g_ptr_array_index(caller->steps, index);
}

// How many runs of a leaf make one segment: a constant one's repeats are joined.
static inline double step_runs_joined(const Step *leaf) {
    return distribution_is_random(&leaf->time) ? 1 : (double)leaf->repeat;
}

static inline bool workload_is_trace(const Workload *workload) {
    return workload->steps->len == 0;
}

static inline bool workload_has_timeline(const Workload *workload) {
    return workload->timeline.ends->len > 0;
}

static inline bool workload_is_instructions(const Workload *workload) {
    return workload->cpu_cycle > 0;
}

// The stack of a program that waits. The first call adds it.
static inline Stack workload_idle_stack(Workload *workload) {
    return stacks_push(workload->stacks, STACK_EMPTY, stacks_intern(workload->stacks, IDLE_NAME));
}
