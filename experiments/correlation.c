// Each sample reads both counters, and credits their growth since the last sample to the function that it finds. A
// function's rate is the ratio of its two sums, as in the SHIM profiler.
//
// Check value: with samples every T in a step of length L > T, a share T / (2 L) of what the step is credited with
// comes from the step before it.
#include "experiments/correlation.h"

#include "base/arithmetic.h"
#include "experiments/simulate/replays.h"

#include <string.h>

enum { ABOVE, BELOW, COUNTERS };

// Sums are by function, then their total.
typedef struct {
    Cursor *cursor;
    double unit;      // ticks in an event or a second
    Time reading;     // at the last sample
    uint64_t *counts; // the trial's, as the samples credit them
    double *measured, *truth;
} Meter;

typedef struct {
    Meter of[COUNTERS];
    const Labels *labels;
    const Setup *setup;
    Progress progress;
    Time last; // the last sample's time, or -1
    double samples;
    bool stopped;
} Meters;

static void add_sample(void *context, const SimulatedSample *sample) {
    Meters *meters = context;
    Time time = MAX(sample->program_time, meters->last);
    if (time > meters->setup->duration || meters->stopped) return;
    for (Meter *meter = meters->of; meter < meters->of + COUNTERS; meter++) {
        meters->stopped |= !follow_to(meter->cursor, time, meters->setup, meters->progress);
        if (meters->stopped) return;
        Time reading = segment_ticks_at(&meter->cursor->segment, time);
        if (meters->last >= 0) labels_credit(meters->labels, sample->label, reading - meter->reading, meter->counts);
        meter->reading = reading;
    }
    meters->last = time;
    meters->samples++;
}

static void move_counts(const Meter *meter, size_t functions, double *sums) {
    for (size_t i = 0; i <= functions; i++) sums[i] += (double)meter->counts[i] / meter->unit;
    memset(meter->counts, 0, (functions + 1) * sizeof *meter->counts);
}

static bool follow_trial(Meters *meters, const Study *study, uint64_t trial, GError **error) {
    const Setup *setup = meters->setup;
    for (size_t i = 0; i < COUNTERS; i++) cursor_start(meters->of[i].cursor, setup->seed, trial, setup->phase);
    meters->last = -1;
    if (!replay_trial(study, setup, trial, add_sample, meters, meters->progress, error)) return false;
    for (Meter *meter = meters->of; meter < meters->of + COUNTERS; meter++) {
        if (meters->stopped || !follow_to(meter->cursor, setup->duration, setup, meters->progress))
            return fail_cancelled(error);
        move_counts(meter, meters->labels->function_count, meter->measured);
        cursor_true_ticks(meter->cursor, setup->duration, meter->counts);
        move_counts(meter, meters->labels->function_count, meter->truth);
    }
    return progress_report(meters->progress, 1) || fail_cancelled(error);
}

// The slope of the measured rates over the true ones, by least squares with the true shares as weights.
static double resolved_share(const Correlation *result) {
    double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (const FunctionRate *f = result->functions; f < result->functions + result->function_count; f++) {
        if (!isfinite(f->rate) || !isfinite(f->true_rate)) continue;
        weights += f->true_share;
        x += f->true_share * f->true_rate;
        y += f->true_share * f->rate;
        xx += f->true_share * square(f->true_rate);
        xy += f->true_share * f->true_rate * f->rate;
    }
    double spread = xx - x * x / weights;
    return spread > 1e-6 * xx ? (xy - x * y / weights) / spread : NAN;
}

static Correlation *conclude(const Meters *meters, uint64_t trials) {
    const Meter *above = &meters->of[ABOVE], *below = &meters->of[BELOW];
    size_t count = meters->labels->function_count;
    Correlation *result = g_malloc(sizeof(Correlation) + count * sizeof(FunctionRate));
    *result =
        (Correlation){trials, meters->samples / (double)trials, above->truth[count] / below->truth[count], NAN, count};
    for (size_t i = 0; i < count; i++)
        result->functions[i] =
            (FunctionRate){meters->labels->names[i], below->truth[i] / below->truth[count],
                           above->truth[i] / below->truth[i], above->measured[i] / below->measured[i]};
    result->resolved = resolved_share(result);
    return result;
}

// It hides what the sampler hides, so that it has the same functions.
static const IndexedTimeline *counter_timeline(const Study *study, const Setup *setup, const char *event,
                                               GError **error) {
    Clock clock = event ? CLOCK_EVENT : setup->sampler.clock == CLOCK_CPU ? CLOCK_CPU : CLOCK_WALL;
    Sampler counter = {
        .clock = clock, .event = event, .drop_idle = setup->sampler.drop_idle || setup->sampler.clock == CLOCK_CPU};
    const IndexedTimeline *timeline = study_timeline(study, &counter, error);
    if (!timeline || timeline->mean_ticks / study->workload->mean_pass * (double)setup->duration <= 2.0 * LONGEST_TIME)
        return timeline;
    fail_input(error, "a run would count too many %s; shorten --duration", event);
    return NULL;
}

Correlation *correlate(const Study *study, const Setup *setup, Ratio ratio, uint64_t trials, Progress progress,
                       GError **error) {
    double work;
    const IndexedTimeline *above = counter_timeline(study, setup, ratio.event, error);
    const IndexedTimeline *below = above ? counter_timeline(study, setup, ratio.per, error) : NULL;
    if (!below || !replay_work(study, setup, &work, error) || !affordable_replays(study, 2 * work, &trials, error))
        return NULL;
    g_autoptr(Cursor) above_cursor = cursor_new(above);
    g_autoptr(Cursor) below_cursor = cursor_new(below);
    size_t slots = above->labels->function_count + 1;
    g_autofree uint64_t *counts = g_new0(uint64_t, COUNTERS * slots);
    g_autofree double *sums = g_new0(double, 2 * slots * COUNTERS);
    Meters meters = {
        .of = {{above_cursor, EVENT, 0, counts, sums, sums + slots},
               {below_cursor, ratio.per ? EVENT : SECOND, 0, counts + slots, sums + 2 * slots, sums + 3 * slots}},
        .labels = above->labels,
        .setup = setup};
    for (uint64_t trial = 0; trial < trials; trial++) {
        meters.progress = progress_part(progress, (double)trial, (double)trials);
        if (!follow_trial(&meters, study, trial, error)) return NULL;
    }
    return conclude(&meters, trials);
}
