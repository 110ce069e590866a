// Each timer's samples are measured as a run of their own. With a timer's part w of the samples, and a function's share
// q and design effect e there, the function's share p of the whole has the design effect
//
//     1 + sum(w q (1 - q) (e - 1)) / (p (1 - p)).
//
// Samples that are taken at one instant are a cluster (Cochran, "Sampling Techniques", chapter 9): threads in a
// parallel step are all in it together. Where a round has n samples and h hits, that multiplies the design effect by
//
//     sum((h - p n)^2) / (N p (1 - p)).
//
// Check value: as many rounds of 4 hits as of 4 misses give 4.
#include "estimators/timers.h"

#include "base/arithmetic.h"

// The rest are too many to visit, and each too small to matter.
enum { MOST_TIMERS = 256 };
// A helper thread that does one thing is common, and looks like a lock. Such threads count once they have this share.
#define LEAST_STILL_SHARE 0.2
// A locked timer takes as many samples in each burst of its thread's work. Each change of that count is a sweep of its
// phase through a whole period, and after this many it cannot have stood still.
enum { FEWEST_SWEEPS = 3 };

typedef struct {
    const SampleLog *log;
    const Labels *labels;
    const Label *label_of;
    Timing timing;
} Run;

// One timer's samples, as places in the log.
typedef struct {
    uint32_t timer, length;
    uint32_t *places;
} Series;

static Label label_at(const Run *run, size_t place) {
    uint32_t what = logged_sample(run->log, place)->what;
    return run->label_of ? run->label_of[what] : what;
}

static int by_falling_length(const void *a, const void *b) {
    const Series *first = a, *second = b;
    return first->length != second->length ? (int)second->length - (int)first->length
                                           : (int)first->timer - (int)second->timer;
}

// The longest first. `places` has room for the whole log.
static Series *split_by_timer(const SampleLog *log, uint32_t *places) {
    Series *all = g_new0(Series, log->timers + 1);
    for (size_t i = 0; i < log->samples->len; i++) all[logged_sample(log, i)->timer].length++;
    for (uint32_t timer = 0; timer < log->timers; timer++) {
        uint32_t length = all[timer].length;
        all[timer] = (Series){timer, 0, places};
        places += length;
    }
    for (uint32_t i = 0; i < log->samples->len; i++) {
        Series *series = &all[logged_sample(log, i)->timer];
        series->places[series->length++] = i;
    }
    qsort(all, log->timers, sizeof *all, by_falling_length);
    return all;
}

static Tally *tally_of(const Run *run, const Series *series) {
    // A series may have this many turns of its timer for each sample.
    TallyShape shape = robust_shape(&run->timing, series->length, true);
    shape.run_capacity = MIN(16 * (size_t)series->length, 4 * (size_t)MOST_LOGGED_SAMPLES);
    Tally *tally = tally_new(run->labels, run->timing, shape);
    for (const uint32_t *place = series->places; place < series->places + series->length; place++)
        if (run->log->has_times && run->timing.period_ns > 0)
            tally_add_at(tally, label_at(run, *place), logged_sample(run->log, *place)->time_ns);
        else
            tally_add(tally, label_at(run, *place));
    tally_finish(tally);
    return tally;
}

// The run's ends cut the first burst and the last.
static bool sweeps_between_bursts(const Run *run, const Series *series) {
    double pause_ns = 1.5 * run->timing.period_ns + run->timing.tick_ns, last_ns = -INFINITY;
    size_t bursts = 0, length = 0, length_before = 0, changes = 0;
    for (size_t i = 0; i < series->length && run->log->has_times && run->log->timers > 1; i++) {
        if (label_at(run, series->places[i]) == LABEL_NONE) continue;
        double time_ns = logged_sample(run->log, series->places[i])->time_ns;
        if (time_ns - last_ns > pause_ns) {
            changes += ++bursts > 3 && length != length_before;
            length_before = length;
            length = 0;
        }
        length++;
        last_ns = time_ns;
    }
    return changes >= FEWEST_SWEEPS;
}

// What timers add to a share's error. They may all be locked alike, so doubts add up as they are, not as squares.
typedef struct {
    double sd, margin; // sd is that of a share of a half, doubled
    double weight, standing;
} Doubt;

// Adds to `excess`, by function, the sum in the first formula.
static TimersDependence measure_each(const Run *run, double all_samples, Confidence confidence, double *excess) {
    g_autofree uint32_t *places = g_new(uint32_t, run->log->samples->len + 1);
    g_autofree Series *all = split_by_timer(run->log, places);
    TimersDependence found = {.worst_timer = run->log->timers, .too_short = true};
    Doubt moving = {0}, still = {0};
    double worst = 0;
    for (const Series *series = all; series < all + MOST_TIMERS && series->length >= FEWEST_SAMPLES; series++) {
        g_autoptr(Tally) tally = tally_of(run, series);
        if (tally->samples < FEWEST_SAMPLES) continue;
        found.too_short = false;
        g_autofree float *effects = robust_scratch_new(tally);
        Dependence own = robust_measure(tally, confidence, effects);
        double samples = (double)tally->samples, weight = samples / all_samples, largest = 0;
        for (size_t function = 0; function < run->labels->function_count; function++) {
            double share = (double)tally->hits[function] / samples,
                   more = share * (1 - share) * (effects[function] - 1);
            excess[function] += weight * more;
            largest = fmax(largest, more);
        }
        bool is_still = own.standing && own.sign == SIGN_STAYS;
        if (is_still && sweeps_between_bursts(run, series)) continue;
        Doubt *doubt = is_still ? &still : &moving;
        *doubt = (Doubt){doubt->sd + weight / sqrt(own.most_samples), doubt->margin + weight * own.margin,
                         doubt->weight + weight, doubt->standing + weight * own.standing};
        double harm = weight * (1 / sqrt(own.most_samples) + own.margin + 2 * sqrt(largest / samples));
        if (harm <= worst) continue;
        worst = harm;
        found.dependence = own;
        found.worst_timer = series->timer;
    }
    if (still.weight < LEAST_STILL_SHARE) still = (Doubt){0};
    found.dependence.most_samples = 1 / square(moving.sd + still.sd);
    found.dependence.margin = moving.margin + still.margin;
    found.dependence.standing = moving.standing + still.standing > 0;
    return found;
}

// The second formula's sum, less that of samples taken one by one, is sum(h (h - 1) - 2 p h (n - 1) + p^2 n (n - 1)).
typedef struct {
    double *among_hits, *with_others; // by function: the sums of h (h - 1) and of h (n - 1)
    double all;                       // of n (n - 1)
} Pairs;

// `hits` is 0 between calls.
static void add_round(const Run *run, size_t first, size_t end, uint64_t *hits, Pairs *pairs) {
    const Labels *labels = run->labels;
    double size = 0;
    for (size_t i = first; i < end; i++) size += label_at(run, i) != LABEL_NONE;
    pairs->all += size * (size - 1);
    for (size_t i = first; i < end; i++) {
        Label label = label_at(run, i);
        if (label == LABEL_NONE) continue;
        for (size_t k = labels->first_credited[label]; k < labels->first_credited[label + 1]; k++) {
            pairs->among_hits[labels->credited[k]] += 2 * (double)hits[labels->credited[k]]++;
            pairs->with_others[labels->credited[k]] += size - 1;
        }
    }
    for (size_t i = first; i < end; i++)
        if (label_at(run, i) != LABEL_NONE) labels_credit(labels, label_at(run, i), -(uint64_t)1, hits);
}

static void count_pairs(const Run *run, Pairs *pairs) {
    g_autofree uint64_t *hits = g_new0(uint64_t, run->labels->function_count + 1);
    double gap_ns = round_gap_ns(run->log, run->timing.period_ns);
    for (size_t first = 0, end; gap_ns >= 0 && first < run->log->samples->len; first = end)
        if ((end = round_end(run->log, first, gap_ns)) > first + 1) add_round(run, first, end, hits, pairs);
}

TimersDependence timers_measure(const SampleLog *log, const Labels *labels, const Label *label_of, Timing timing,
                                Confidence confidence, float *effects) {
    Run run = {log, labels, label_of, timing};
    size_t functions = labels->function_count;
    g_autofree uint64_t *hits = g_new0(uint64_t, functions + 1);
    g_autofree double *sums = g_new0(double, 3 * functions + 1);
    double samples = 0, *excess = sums;
    for (size_t i = 0; i < log->samples->len; i++)
        if (label_at(&run, i) != LABEL_NONE) samples++, labels_credit(labels, label_at(&run, i), 1, hits);
    TimersDependence found = measure_each(&run, samples, confidence, excess);
    Pairs pairs = {sums + functions, sums + 2 * functions, 0};
    count_pairs(&run, &pairs);
    for (size_t i = 0; i < functions; i++) {
        double share = (double)hits[i] / fmax(samples, 1), spread = share * (1 - share);
        double more = pairs.among_hits[i] - 2 * share * pairs.with_others[i] + square(share) * pairs.all;
        // A function that is in no sample, or in all, may have been missed by whole rounds.
        double together = 1 + (spread > 0 ? fmax(more, 0) / spread : pairs.all) / fmax(samples, 1);
        effects[i] = (float)(fmax(1 + excess[i] / (spread + DBL_EPSILON), 0) * together);
    }
    return found;
}
