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

typedef struct PassLog {
    Latency *latency;
    const struct PassLog *cycle; // the passes of one cycle, where the program repeats and that is worth knowing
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
} PassLog;

static size_t unlabelled(const PassLog *passes) {
    return passes->latency->function_count;
}

static size_t total(const PassLog *passes) {
    return unlabelled(passes) + 1;
}

static void count_length(PassLog *passes, double length, bool is_late) {
    Latency *latency = passes->latency;
    latency->passes++;
    latency->late_passes += is_late;
    latency->longest = fmax(latency->longest, length);
    if (passes->lengths->len < MOST_KEPT_PASSES) g_array_append_val(passes->lengths, length);
    if (!passes->first_run) return;
    double *slowest = &latency->slowest[(__int128)passes->begin * LATENCY_STRETCHES / passes->setup->duration];
    *slowest = fmax(*slowest, length);
}

static void end_pass(PassLog *passes) {
    bool is_late = passes->end - passes->begin > passes->deadline;
    if (passes->begin >= 0) count_length(passes, (double)(passes->end - passes->begin), is_late);
    // Only a pass that lies within the run has had all its samples.
    if (passes->begin >= 0 && passes->end <= passes->setup->duration) {
        Sum *sums = is_late ? passes->late : passes->punctual;
        passes->punctual_passes += !is_late;
        passes->late_passes += is_late;
        for (size_t i = 0; i <= total(passes); i++) {
            sums[i].time += (double)passes->time[i];
            sums[i].hits += (double)passes->hits[i];
            sums[i].passes_with_hits += passes->hits[i] > 0;
        }
    }
    memset(passes->time, 0, (total(passes) + 1) * sizeof *passes->time);
    memset(passes->hits, 0, (total(passes) + 1) * sizeof *passes->hits);
}

static bool is_waiting(const PassLog *passes) {
    return workload_activity(passes->timeline->workload, passes->walker->segment.activity)->ends_pass;
}

static void add_segment(PassLog *passes) {
    const Segment *segment = &passes->walker->segment;
    if (is_waiting(passes)) return;
    Label label = passes->timeline->true_label[segment->activity];
    uint64_t length = segment->end - segment->begin;
    passes->end = segment->end;
    if (label != LABEL_NONE) labels_credit(passes->timeline->labels, label, length, passes->time);
    passes->time[label == LABEL_NONE ? unlabelled(passes) : total(passes)] += length;
}

// At the start of a pass, goes past the whole cycles that end by `time`. They have no samples, so all are alike.
static void skip_cycles(PassLog *passes, Time time) {
    const PassLog *cycle = passes->cycle;
    Time length = guide_length(&passes->timeline->times), duration = passes->setup->duration;
    if (time - passes->begin < length) return;
    __int128 stretch = (__int128)passes->begin * LATENCY_STRETCHES / duration;
    if (passes->first_run) time = MIN(time, (Time)((stretch + 1) * duration / LATENCY_STRETCHES));
    Time count = (time - passes->begin) / length;
    if (count <= 0) return;
    Latency *latency = passes->latency;
    double times = (double)count;
    latency->passes += times * cycle->latency->passes;
    latency->late_passes += times * cycle->latency->late_passes;
    latency->longest = fmax(latency->longest, cycle->latency->longest);
    if (passes->first_run) latency->slowest[stretch] = fmax(latency->slowest[stretch], cycle->latency->longest);
    for (Time i = 0; i < count && passes->lengths->len < MOST_KEPT_PASSES; i++)
        g_array_append_vals(passes->lengths, cycle->lengths->data, cycle->lengths->len);
    passes->punctual_passes += times * cycle->punctual_passes;
    passes->late_passes += times * cycle->late_passes;
    for (size_t i = 0; i <= total(passes); i++) {
        passes->punctual[i].time += times * cycle->punctual[i].time;
        passes->late[i].time += times * cycle->late[i].time;
    }
    walker_postpone(passes->walker, count * length);
    passes->begin = passes->end = passes->walker->segment.begin;
}

// No sample comes before `quiet_until`.
static void next_segment(PassLog *passes, Time quiet_until) {
    Walker *walker = passes->walker;
    walker_next(walker);
    if (walker->passes != passes->number) {
        end_pass(passes);
        passes->number = walker->passes;
        passes->begin = passes->end = walker->segment.begin;
        if (passes->cycle) skip_cycles(passes, quiet_until);
    }
    add_segment(passes);
    if (++passes->segments % SEGMENTS_BETWEEN_POLLS == 0)
        passes->stopped =
            !progress_report(passes->progress, fmin((double)passes->end / (double)passes->setup->duration, 1));
}

static void add_sample(void *context, const SimulatedSample *sample) {
    PassLog *passes = context;
    Time time = MIN(sample->program_time, passes->setup->duration - 1);
    while (passes->walker->segment.end <= time && !passes->stopped) next_segment(passes, time);
    labels_credit(passes->timeline->labels, sample->label, 1, passes->all_hits);
    passes->all_hits[total(passes)]++;
    if (is_waiting(passes) || time < sample->program_time) return;
    labels_credit(passes->timeline->labels, sample->label, 1, passes->hits);
    passes->hits[total(passes)]++;
}

// A timeline does not know its passes, so the trial's program is always walked.
static bool follow_trial(PassLog *passes, const Study *study, uint64_t trial, GError **error) {
    const Setup *setup = passes->setup;
    g_autoptr(Cursor) cursor = cursor_new(passes->timeline);
    g_autoptr(Walker) own = cursor->walker ? NULL : walker_new(study->workload, passes->timeline->counter);
    cursor_start(cursor, setup->seed, trial, setup->phase);
    if (own) walker_start_at(own, (Random){0}, cursor->start);
    passes->walker = own ? own : cursor->walker;
    passes->first_run = trial == 0;
    passes->number = passes->walker->passes;
    passes->begin = passes->end = setup->phase == 0 ? 0 : -1;
    add_segment(passes);
    if (!replay_trial(study, setup, trial, add_sample, passes, passes->progress, error)) return false;
    while (passes->begin < setup->duration && !passes->stopped) next_segment(passes, setup->duration - 1);
    passes->begin = -1;
    end_pass(passes);
    passes->walker = NULL;
    return (!passes->stopped && progress_report(passes->progress, 1)) || fail_cancelled(error);
}

static PassLog pass_log_new(const IndexedTimeline *timeline, const Setup *setup, Time deadline) {
    size_t functions = timeline->labels->function_count, slots = functions + 2;
    Latency *latency = g_malloc0(sizeof(Latency) + functions * sizeof(LateFunction));
    *latency = (Latency){.longest = NAN, .function_count = functions};
    for (size_t i = 0; i < LATENCY_STRETCHES; i++) latency->slowest[i] = NAN;
    return (PassLog){.latency = latency,
                     .timeline = timeline,
                     .setup = setup,
                     .deadline = deadline,
                     .time = g_new0(uint64_t, slots),
                     .hits = g_new0(uint64_t, slots),
                     .lengths = g_array_new(false, false, sizeof(double)),
                     .all_hits = g_new0(uint64_t, slots),
                     .punctual = g_new0(Sum, slots),
                     .late = g_new0(Sum, slots)};
}

static void pass_log_clear(PassLog *passes) {
    g_free(passes->latency);
    g_free(passes->time);
    g_free(passes->hits);
    g_array_unref(passes->lengths);
    g_free(passes->all_hits);
    g_free(passes->punctual);
    g_free(passes->late);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PassLog, pass_log_clear)

// Skipping needs a cycle to spare on each side.
static bool cycles_can_be_skipped(const Workload *workload, Time duration) {
    return workload_has_timeline(workload) && timeline_length(&workload->timeline) < duration / 3;
}

// The first pass is left out, as in a trial, and its twin in the next cycle is taken.
static void log_one_cycle(PassLog *cycle) {
    const Workload *workload = cycle->timeline->workload;
    g_autoptr(Walker) walker = cycle->walker = walker_new(workload, cycle->timeline->counter);
    walker_start_at(walker, (Random){0}, 0);
    cycle->number = walker->passes;
    cycle->begin = -1;
    while (cycle->begin < 0) next_segment(cycle, 0);
    for (uint64_t end = cycle->number + workload->cycle_passes; cycle->number < end;) next_segment(cycle, 0);
    cycle->walker = NULL;
}

static double excess_time(const PassLog *passes, size_t function) {
    return passes->late[function].time / passes->late_passes -
           passes->punctual[function].time / fmax(passes->punctual_passes, 1);
}

static double quantile(GArray *lengths, double level) {
    if (lengths->len == 0) return NAN;
    return gsl_stats_select(&g_array_index(lengths, double, 0), 1, lengths->len,
                            (size_t)ceil(level * lengths->len) - 1);
}

static void conclude(const PassLog *passes) {
    Latency *latency = passes->latency;
    const Sum *late = passes->late, *whole = &late[total(passes)];
    latency->median = quantile(passes->lengths, 0.5);
    latency->p99 = quantile(passes->lengths, 0.99);
    latency->late_samples = whole->hits;
    latency->caught = figure_of_share(whole->passes_with_hits, passes->late_passes);
    for (size_t i = 0; i < latency->function_count; i++) {
        latency->functions[i] = (LateFunction){passes->timeline->labels->names[i],
                                               (double)passes->all_hits[i] / (double)passes->all_hits[total(passes)],
                                               late[i].hits / whole->hits,
                                               late[i].time / whole->time,
                                               excess_time(passes, i),
                                               figure_of_share(late[i].passes_with_hits, passes->late_passes)};
        // Of a caller and a callee that are as much to blame, the callee comes later.
        if (excess_time(passes, i) >= excess_time(passes, latency->cause) * (1 - 1e-3)) latency->cause = i;
    }
    if (excess_time(passes, unlabelled(passes)) > excess_time(passes, latency->cause))
        latency->cause = unlabelled(passes);
}

static double walking_work(const IndexedTimeline *timeline, const Setup *setup) {
    const Workload *workload = timeline->workload;
    double cycle = (double)timeline_length(&workload->timeline), walked = (double)setup->duration;
    if (cycles_can_be_skipped(workload, setup->duration))
        walked = fmin(walked, (setup_mean_slots(setup, timeline) + LATENCY_STRETCHES) * cycle);
    walked += workload->longest_pass + cycle / 2;
    return SEGMENT_WORK * workload_segments_in(workload, walked) +
           walked / workload->mean_pass * 3 * (double)(timeline->labels->function_count + 2);
}

Latency *study_latency(const Study *study, const Setup *setup, Time deadline, uint64_t trials, Progress progress,
                       GError **error) {
    double work;
    if (!replay_work(study, setup, &work, error)) return NULL;
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, NULL);
    if (!affordable_replays(study, work + walking_work(timeline, setup), &trials, error)) return NULL;
    g_auto(PassLog) passes = pass_log_new(timeline, setup, deadline), cycle = pass_log_new(timeline, setup, deadline);
    passes.latency->trials = trials;
    if (cycles_can_be_skipped(study->workload, setup->duration)) {
        log_one_cycle(&cycle);
        passes.cycle = &cycle;
    }
    for (uint64_t trial = 0; trial < trials; trial++) {
        passes.progress = progress_part(progress, (double)trial, (double)trials);
        if (!follow_trial(&passes, study, trial, error)) return NULL;
    }
    conclude(&passes);
    return g_steal_pointer(&passes.latency);
}
