#include "experiments/latency.h"

#include "experiments/simulate/replays.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

// Quantiles come from the first passes alone, which are like the rest.
enum { MOST_KEPT_PASSES = 1 << 20, SEGMENTS_BETWEEN_POLLS = 1 << 20 };
#define SEGMENT_WORK 25.0

// What some passes come to, for one function. After the functions come time without a label, and then the totals.
typedef struct {
    double time, hits, passes_with_hits;
} Sum;

typedef struct {
    Latency *latency;
    const IndexedTimeline *timeline;
    const Setup *setup;
    Time deadline;
    Progress progress;
    bool stopped, first_run;
    uint64_t segments;
    Walker *walker;
    // The pass in progress.
    uint64_t number;
    Time begin, end;
    uint64_t *time, *hits;
    // All so far.
    GArray *lengths;
    uint64_t *all_hits;
    Sum *punctual, *late;
    double punctual_passes, late_passes; // that lie within a run
} Watch;

static size_t unlabelled(const Watch *watch) {
    return watch->latency->function_count;
}

static size_t total(const Watch *watch) {
    return unlabelled(watch) + 1;
}

static void count_length(Watch *watch, double length, bool is_late) {
    Latency *latency = watch->latency;
    latency->passes++;
    latency->late_passes += is_late;
    latency->longest = fmax(latency->longest, length);
    if (watch->lengths->len < MOST_KEPT_PASSES) g_array_append_val(watch->lengths, length);
    if (!watch->first_run) return;
    double *slowest = &latency->slowest[(__int128)watch->begin * LATENCY_STRETCHES / watch->setup->duration];
    *slowest = fmax(*slowest, length);
}

static void end_pass(Watch *watch) {
    bool is_late = watch->end - watch->begin > watch->deadline;
    if (watch->begin >= 0) count_length(watch, (double)(watch->end - watch->begin), is_late);
    // Only a pass that lies within the run has had all its samples.
    if (watch->begin >= 0 && watch->end <= watch->setup->duration) {
        Sum *sums = is_late ? watch->late : watch->punctual;
        watch->punctual_passes += !is_late;
        watch->late_passes += is_late;
        for (size_t i = 0; i <= total(watch); i++) {
            sums[i].time += (double)watch->time[i];
            sums[i].hits += (double)watch->hits[i];
            sums[i].passes_with_hits += watch->hits[i] > 0;
        }
    }
    memset(watch->time, 0, (total(watch) + 1) * sizeof *watch->time);
    memset(watch->hits, 0, (total(watch) + 1) * sizeof *watch->hits);
}

static bool is_waiting(const Watch *watch) {
    return workload_activity(watch->timeline->workload, watch->walker->segment.activity)->ends_pass;
}

static void add_segment(Watch *watch) {
    const Segment *segment = &watch->walker->segment;
    if (is_waiting(watch)) return;
    Label label = watch->timeline->true_label[segment->activity];
    uint64_t length = segment->end - segment->begin;
    watch->end = segment->end;
    if (label != LABEL_NONE) labels_credit(watch->timeline->labels, label, length, watch->time);
    watch->time[label == LABEL_NONE ? unlabelled(watch) : total(watch)] += length;
}

static void next_segment(Watch *watch) {
    Walker *walker = watch->walker;
    walker_next(walker);
    if (walker->passes != watch->number) {
        end_pass(watch);
        watch->number = walker->passes;
        watch->begin = watch->end = walker->segment.begin;
    }
    add_segment(watch);
    if (++watch->segments % SEGMENTS_BETWEEN_POLLS == 0)
        watch->stopped =
            !progress_report(watch->progress, fmin((double)watch->end / (double)watch->setup->duration, 1));
}

static void add_sample(void *context, const SimulatedSample *sample) {
    Watch *watch = context;
    Time time = MIN(sample->program_time, watch->setup->duration - 1);
    while (watch->walker->segment.end <= time && !watch->stopped) next_segment(watch);
    labels_credit(watch->timeline->labels, sample->label, 1, watch->all_hits);
    watch->all_hits[total(watch)]++;
    if (is_waiting(watch) || time < sample->program_time) return;
    labels_credit(watch->timeline->labels, sample->label, 1, watch->hits);
    watch->hits[total(watch)]++;
}

// A timeline does not know its passes, so the trial's program is always walked.
static bool watch_trial(Watch *watch, const Study *study, uint64_t trial, GError **error) {
    const Setup *setup = watch->setup;
    g_autoptr(Cursor) cursor = cursor_new(watch->timeline);
    g_autoptr(Walker) own = cursor->walker ? NULL : walker_new(study->workload, watch->timeline->counter);
    cursor_start(cursor, setup->seed, trial, setup->phase);
    if (own) walker_start_at(own, (Random){0}, cursor->start);
    watch->walker = own ? own : cursor->walker;
    watch->first_run = trial == 0;
    watch->number = watch->walker->passes;
    watch->begin = watch->end = setup->phase == 0 ? 0 : -1;
    add_segment(watch);
    if (!replay_trial(study, setup, trial, add_sample, watch, watch->progress, error)) return false;
    while (watch->begin < setup->duration && !watch->stopped) next_segment(watch);
    watch->begin = -1;
    end_pass(watch);
    watch->walker = NULL;
    return (!watch->stopped && progress_report(watch->progress, 1)) || fail_cancelled(error);
}

static Figure share_of(double part, double whole) {
    return (Figure){part / whole, sqrt(part * (whole - part) / whole) / whole};
}

static double excess_time(const Watch *watch, size_t function) {
    return watch->late[function].time / watch->late_passes -
           watch->punctual[function].time / fmax(watch->punctual_passes, 1);
}

static double quantile(GArray *lengths, double level) {
    if (lengths->len == 0) return NAN;
    return gsl_stats_select(&g_array_index(lengths, double, 0), 1, lengths->len,
                            (size_t)ceil(level * lengths->len) - 1);
}

static void conclude(const Watch *watch) {
    Latency *latency = watch->latency;
    const Sum *late = watch->late, *whole = &late[total(watch)];
    latency->median = quantile(watch->lengths, 0.5);
    latency->p99 = quantile(watch->lengths, 0.99);
    latency->late_samples = whole->hits;
    latency->caught = share_of(whole->passes_with_hits, watch->late_passes);
    for (size_t i = 0; i < latency->function_count; i++) {
        latency->functions[i] = (LateFunction){watch->timeline->labels->names[i],
                                               (double)watch->all_hits[i] / (double)watch->all_hits[total(watch)],
                                               late[i].hits / whole->hits,
                                               late[i].time / whole->time,
                                               excess_time(watch, i),
                                               share_of(late[i].passes_with_hits, watch->late_passes)};
        // Of a caller and a callee that are as much to blame, the callee comes later.
        if (excess_time(watch, i) >= excess_time(watch, latency->cause) * (1 - 1e-3)) latency->cause = i;
    }
    if (excess_time(watch, unlabelled(watch)) > excess_time(watch, latency->cause)) latency->cause = unlabelled(watch);
}

static double walking_work(const Workload *workload, Time duration, size_t functions) {
    double walked = (double)duration + workload->longest_pass + (double)timeline_length(&workload->timeline) / 2;
    return SEGMENT_WORK * workload_segments_in(workload, walked) + walked / workload->mean_pass * 3 * (double)functions;
}

Latency *study_latency(const Study *study, const Setup *setup, Time deadline, uint64_t trials, Progress progress,
                       GError **error) {
    double work;
    if (!replay_work(study, setup, &work, error)) return NULL;
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, NULL);
    size_t functions = timeline->labels->function_count, slots = functions + 2;
    if (!affordable_replays(study, work + walking_work(study->workload, setup->duration, slots), &trials, error))
        return NULL;
    g_autofree Latency *latency = g_malloc0(sizeof(Latency) + functions * sizeof(LateFunction));
    *latency = (Latency){.trials = trials, .longest = NAN, .function_count = functions};
    for (size_t i = 0; i < LATENCY_STRETCHES; i++) latency->slowest[i] = NAN;
    g_autofree uint64_t *counts = g_new0(uint64_t, 3 * slots);
    g_autofree Sum *sums = g_new0(Sum, 2 * slots);
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(double));
    Watch watch = {.latency = latency,
                   .timeline = timeline,
                   .setup = setup,
                   .deadline = deadline,
                   .time = counts,
                   .hits = counts + slots,
                   .lengths = lengths,
                   .all_hits = counts + 2 * slots,
                   .punctual = sums,
                   .late = sums + slots};
    for (uint64_t trial = 0; trial < trials; trial++) {
        watch.progress = progress_part(progress, (double)trial, (double)trials);
        if (!watch_trial(&watch, study, trial, error)) return NULL;
    }
    conclude(&watch);
    return g_steal_pointer(&latency);
}
