// Every stack keeps the share that it has in the recording. Threads follow each other, so that each keeps its rhythm.
#include "workloads/recording.h"

#include "base/random.h"
#include "samples/profile.h"

#include <gsl/gsl_statistics_double.h>

// Shares that have no order are cut into about this many pieces of this length, and shuffled. Samples at any likely
// period are then as good as independent.
enum { SHUFFLED_PIECES = 1 << 15 };
#define PIECE_LENGTH 137039.0
// Samples that account for less of the time than this have missed something.
#define MOSTLY 0.8

typedef struct {
    const Profile *profile;
    Workload *workload;
    uint32_t *activities; // by Stack
} Layout;

typedef struct {
    int32_t tid;
    Stack stack;
    double time_ns;
} ThreadSample;

typedef struct {
    uint32_t activity;
    Time length;
} Piece;

static Mass mass_of(const Layout *layout, Stack stack) {
    return g_array_index(layout->profile->masses, Mass, stack);
}

// Callers come before their callees, so each stack can be built on one that is already copied.
static void add_activities(const Layout *layout) {
    const Stacks *from = layout->profile->stacks;
    Stacks *to = layout->workload->stacks;
    g_autofree Stack *copies = g_new0(Stack, stacks_count(from));
    for (Stack stack = 1; stack < layout->profile->masses->len; stack++) {
        const char *name = stacks_name(from, stacks_top(from, stack));
        copies[stack] = stacks_push(to, copies[stacks_caller(from, stack)], stacks_intern(to, name));
        Activity activity = {.stack = copies[stack],
                             .blocked = g_hash_table_contains(layout->profile->idle_functions, name)};
        if (mass_of(layout, stack).weight > 0)
            layout->activities[stack] = workload_add_activity(layout->workload, activity);
    }
}

static int by_thread(const void *a, const void *b) {
    const ThreadSample *first = a, *second = b;
    return (first->tid > second->tid) - (first->tid < second->tid);
}

// Thread by thread, and otherwise in the file's order. Empty unless every sample has a time.
static GArray *timed_samples(const Layout *layout) {
    const Profile *profile = layout->profile;
    GArray *samples = g_array_new(false, false, sizeof(ThreadSample));
    if (!profile_has_times(profile) || profile->order->len >= MOST_ORDERED_SAMPLES) return samples;
    double time_ns = 0;
    for (size_t i = 0; i < profile->order->len; i++) {
        OrderedSample sample = g_array_index(profile->order, OrderedSample, i);
        int32_t tid =
            sample.source < profile->sources->len ? g_array_index(profile->sources, Source, sample.source).tid : NO_ID;
        time_ns += sample.gap_ns;
        if (mass_of(layout, sample.stack).weight > 0)
            g_array_append_vals(samples, &(ThreadSample){tid, sample.stack, time_ns}, 1);
    }
    g_array_sort(samples, by_thread); // which is stable
    return samples;
}

static double median_gap_ns(const ThreadSample *samples, size_t count) {
    g_autofree double *gaps = g_new(double, count);
    size_t found = 0;
    for (size_t i = 1; i < count; i++)
        if (samples[i].tid == samples[i - 1].tid) gaps[found++] = samples[i].time_ns - samples[i - 1].time_ns;
    return found ? gsl_stats_median(gaps, 1, found) : 0;
}

// Where a lone thread's samples fall behind their timestamps, it was waiting.
static void lay_out_in_order(const Layout *layout, const ThreadSample *samples, size_t count, double period_ns) {
    Workload *workload = layout->workload;
    const Profile *profile = layout->profile;
    size_t threads = 1;
    for (size_t i = 1; i < count; i++) threads += samples[i].tid != samples[i - 1].tid;
    g_autofree double *seen = g_new0(double, profile->masses->len);
    for (size_t i = 0; i < count; i++) seen[samples[i].stack]++;
    double ns_per_weight = period_ns * (double)count / profile->total.weight, now_ns = 0;
    workload->only_busy = !profile->always_samples && profile->idle.weight == 0;
    bool keeps_waits = threads == 1 && workload->only_busy;
    uint32_t idle = 0;
    for (size_t i = 0; i < count; i++) {
        double wait_ns = samples[i].time_ns - samples[0].time_ns - now_ns;
        if (keeps_waits && wait_ns > period_ns / 2) {
            if (!idle)
                idle = workload_add_activity(workload,
                                             (Activity){.stack = workload_idle_stack(workload), .blocked = true});
            timeline_append(&workload->timeline, idle, llround(wait_ns) * NANOSECOND);
            now_ns += round(wait_ns);
        }
        double length_ns = ns_per_weight * mass_of(layout, samples[i].stack).weight / seen[samples[i].stack];
        timeline_append(&workload->timeline, layout->activities[samples[i].stack],
                        MAX(llround(length_ns * NANOSECOND), 1));
        now_ns += length_ns;
    }
    double span_ns = samples[count - 1].time_ns - samples[0].time_ns;
    if (profile->always_samples && threads == 1 && now_ns < MOSTLY * span_ns)
        g_ptr_array_add(workload->warnings,
                        g_strdup_printf("%s of the recording's time has no samples, and is left out of the workload",
                                        percent_text(1 - now_ns / span_ns).text));
    workload->resolution = MAX(llround(period_ns * NANOSECOND), 1);
    g_autofree char *of_threads = g_strdup_printf(", with its %zu threads end to end", threads);
    workload->about = g_strdup_printf("a recording of %s samples%s, which knows nothing faster than its period of %s",
                                      count_text(profile->total.samples).text, threads > 1 ? of_threads : "",
                                      time_text(workload->resolution).text);
}

static void lay_out_shuffled(const Layout *layout) {
    const Profile *profile = layout->profile;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    for (Stack stack = 1; stack < profile->masses->len; stack++) {
        double share = SHUFFLED_PIECES * mass_of(layout, stack).weight / profile->total.weight;
        for (size_t i = 0; i < (size_t)ceil(share); i++)
            g_array_append_vals(
                pieces, &(Piece){layout->activities[stack], MAX(llround(PIECE_LENGTH * share / ceil(share)), 1)}, 1);
    }
    Random random = {0};
    while (pieces->len > 0) {
        uint64_t pick = random_below(&random, pieces->len);
        Piece piece = g_array_index(pieces, Piece, pick);
        timeline_append(&layout->workload->timeline, piece.activity, piece.length);
        g_array_remove_index_fast(pieces, pick);
    }
    layout->workload->resolution = NEVER;
    layout->workload->about =
        g_strdup("a recording that gives its shares, and knows nothing of when each function ran");
}

Workload *recording_read(Input *input, const char *tid, bool inclusive, GError **error) {
    if (g_strcmp0(tid, "all") == 0) tid = NULL;
    g_autoptr(Profile) profile = profile_read(input, &(ProfileRequest){.inclusive = inclusive, .tid = tid}, error);
    if (!profile) return NULL;
    g_autofree char *name = g_path_get_basename(input_name(input));
    g_autoptr(Workload) workload = workload_new(name);
    g_autofree uint32_t *activities = g_new0(uint32_t, stacks_count(profile->stacks));
    Layout layout = {profile, workload, activities};
    add_activities(&layout);
    g_autoptr(GArray) samples = timed_samples(&layout);
    const ThreadSample *first = (const void *)samples->data;
    double period_ns = profile->period_ns > 0 ? profile->period_ns : median_gap_ns(first, samples->len);
    double longest_ns = period_ns * samples->len + (double)profile->latest_ns - (double)profile->earliest_ns;
    if (samples->len > 0 && period_ns > 0 && longest_ns < (double)LONGEST_TIME / NANOSECOND)
        lay_out_in_order(&layout, first, samples->len, period_ns);
    else
        lay_out_shuffled(&layout);
    for (size_t i = 0; i < profile->warnings->len; i++)
        g_ptr_array_add(workload->warnings, g_strdup(profile->warnings->pdata[i]));
    if (workload_finish(workload, error)) return g_steal_pointer(&workload);
    g_prefix_error(error, "%s: ", input_name(input));
    return NULL;
}
