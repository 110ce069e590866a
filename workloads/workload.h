// What a program does: a tree of steps, a flat timeline of one whole cycle, or both; or several threads of these.
#pragma once

#include "base/distribution.h"
#include "base/stacks.h"

enum { MOST_FUNCTIONS = 200000, MOST_STEPS = 200000, MOST_DEPTH = 64, MOST_WORKLOAD_THREADS = 10000 };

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
    uint32_t threads;  // each run is done by so many other threads at once; 0 for none
    bool fresh;        // they are new threads, and not a pool's
    // Set by workload_finish.
    bool random;      // it or a step in it has a chance or a random time
    double mean_runs; // in a pass, with its repeats and threads
};

// Segment i runs from ends[i - 1], or 0, to ends[i].
typedef struct {
    GArray *ends;       // Time
    GArray *activities; // uint32_t
} Timeline;

// Lengthens the last segment where the activity is the same.
void timeline_append(Timeline *timeline, uint32_t activity, Time length);
Time timeline_length(const Timeline *timeline);

static inline uint32_t timeline_activity(const Timeline *timeline, size_t index) {
    return g_array_index(timeline->activities, uint32_t, index);
}

static inline Time timeline_segment_length(const Timeline *timeline, size_t index) {
    const Time *ends = &g_array_index(timeline->ends, Time, 0);
    return ends[index] - (index ? ends[index - 1] : 0);
}

// What `count` threads each do over and over, beside the other loops.
typedef struct {
    char *name;
    uint32_t count;
    Step *pass;        // NULL in a trace
    Time period;       // 0 where passes follow each other at once; a trace's is its length
    Timeline timeline; // a trace's thread, from its first span to its last
    Time begin;        // of that, in the trace
    // Set by workload_finish, as if no thread ever waited for a CPU, or for a slower one of its step.
    double mean_pass, longest_pass, pass_visits;
} ThreadLoop;

// A place for one thread at a time. Those that run its parallel steps come together: a pool, and then fresh ones.
typedef struct {
    const ThreadLoop *loop;
    uint32_t parent; // NO_THREAD for a loop's own
    bool fresh;      // each run of a step, or of a trace, gets a new thread here
    uint32_t first_pooled, first_fresh;
} WorkloadThread;

#define NO_THREAD UINT32_MAX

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
    Time resolution;        // a recording's period, or NEVER where it has only shares. 0 for any other workload
    bool only_busy;         // a recording whose profiler passed over its waits
    // Both are empty for one thread. Otherwise there is no `timeline`, and a "pass" is that of the slowest loop.
    GPtrArray *loops;         // ThreadLoop
    GArray *threads;          // WorkloadThread; set by workload_finish
    double mean_busy_threads; // not blocked, with a CPU for each; likewise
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
// A NULL caller is the pass itself, and a NULL name adds nothing to the stack.
Step *workload_add_step(Workload *workload, Step *caller, const char *name);
void step_make_leaf(Workload *workload, Step *step, Distribution time, Activity activity);

// One thread's loop, with no steps yet. Its `pass` is the caller for those.
ThreadLoop *workload_add_loop(Workload *workload, const char *name);

// The same for a thread of a trace. It takes over the workload's timeline, which is left empty.
ThreadLoop *workload_add_traced_loop(Workload *workload, const char *name);

// A reader's last call: checks the whole, and works out means and the timeline.
bool workload_finish(Workload *workload, GError **error);

// About how many segments it goes through in so many picoseconds.
double workload_segments_in(const Workload *workload, double time);

// By then every step has had its turn, so a sample that still waits to be read never will be.
static inline double workload_longest_wait(const Workload *workload) {
    return 2 * (workload->longest_pass + workload->mean_pass);
}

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

// It is a trace too: a timeline with no steps.
static inline bool workload_is_recording(const Workload *workload) {
    return workload->resolution > 0;
}

static inline bool workload_has_timeline(const Workload *workload) {
    return workload->timeline.ends->len > 0;
}

static inline bool workload_has_threads(const Workload *workload) {
    return workload->loops->len > 0;
}

static inline const WorkloadThread *workload_thread(const Workload *workload, size_t index) {
    return &g_array_index(workload->threads, WorkloadThread, index);
}

static inline Time trace_length(const Workload *trace) {
    return workload_has_threads(trace) ? workload_thread(trace, 0)->loop->period : timeline_length(&trace->timeline);
}

static inline bool workload_is_instructions(const Workload *workload) {
    return workload->cpu_cycle > 0;
}

// The stack of a program that waits. The first call adds it.
static inline Stack workload_idle_stack(Workload *workload) {
    return stacks_push(workload->stacks, STACK_EMPTY, stacks_intern(workload->stacks, IDLE_NAME));
}
