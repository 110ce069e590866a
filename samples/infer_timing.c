// A sampler's rule, from its timestamps.
//
// A wait or a stall can only lengthen a gap, so randomness is judged by how much shorter than usual gaps can be. A
// timer that counts CPU time has random gaps while its program sleeps, but none that is short, and is still `fixed`.
// Where errors add up, k gaps together run early by sqrt(k) times as much as one does. On a grid, by the same.
//
// A timer that misses most of its turns has gaps that look exponential. Only the period that it was asked for shows
// that none of them is short, so without that period no timing counts as randomised.
#include "samples/series.h"

#include <glib.h>
#include <gsl/gsl_sort_double.h>

enum { MOST_GAPS = 1 << 14, FEWEST_GAPS = 2 * 16, LONG_SPAN = 16 };
// How far the lowest tenth of gaps is below the mean, in sd of the sampler's draw: uniform, or the difference of two.
#define EARLY_BY_JITTER 1.386
#define EARLY_BY_GRID 1.915
// Real timers and microsecond timestamps scatter by this much, without being meant to.
#define NOISE_NS 3000
// Kolmogorov and Smirnov's statistic, times the root of the count, is under this for 999 true series in 1,000.
#define KOLMOGOROV_LIMIT 1.95
// With fewer samples that test lets through a distribution that is off by over 0.12, as a late timer's is.
enum { FEWEST_RANDOM_GAPS = 256, MOST_TESTED_OFFSETS = 512 };

typedef struct {
    double *sorted;
    size_t count;
} Gaps;

// Between samples `span` apart. An odd step cannot keep to one side of gaps that alternate.
static Gaps gaps_over(const Series *series, size_t span) {
    Gaps gaps = {g_new(double, MIN(series->length, 2 * MOST_GAPS)), 0};
    for (size_t i = span, step = (series->length / MOST_GAPS) | 1; i < series->length; i += step)
        gaps.sorted[gaps.count++] = series->times_ns[i] - series->times_ns[i - span];
    gsl_sort(gaps.sorted, 1, gaps.count);
    return gaps;
}

static void gaps_clear(Gaps *gaps) {
    g_free(gaps->sorted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gaps, gaps_clear)

static double decile(Gaps gaps, size_t tenths) {
    return gaps.sorted[gaps.count * tenths / 10];
}

// `levels` rise from 0 to 1.
static bool are_uniform(const double *levels, size_t count) {
    double distance = 0;
    for (size_t i = 0; i < count; i++) distance = fmax(distance, fabs(levels[i] - ((double)i + 0.5) / (double)count));
    return distance < KOLMOGOROV_LIMIT / sqrt((double)count);
}

static bool are_exponential(Gaps gaps, double mean) {
    g_autofree double *levels = g_new(double, gaps.count);
    for (size_t i = 0; i < gaps.count; i++) levels[i] = -expm1(-gaps.sorted[i] / mean);
    return are_uniform(levels, gaps.count);
}

// The step of which nearly all gaps are multiples, as ticks make them, or 0.
static double common_step(Gaps gaps) {
    double step = decile(gaps, 1), steps = 0, time = 0, whole = 0;
    for (size_t tenths = 1; tenths < 9; tenths++)
        if (!is_whole_turns(decile(gaps, tenths + 1) / step))
            step = fmin(step, decile(gaps, tenths + 1) - decile(gaps, 1));
    for (size_t i = 0; i < gaps.count && step > 0; i++)
        if (is_whole_turns(gaps.sorted[i] / step))
            whole++, steps += round(gaps.sorted[i] / step), time += gaps.sorted[i];
    return whole > 0.9 * (double)gaps.count && step > 10 * NOISE_NS ? time / steps : 0;
}

// Whether each sample has a period to itself, and they fill those periods evenly from end to end.
static bool fills_grid(const Series *series, double period) {
    double lowest = 0, highest = 0, first[MOST_TESTED_OFFSETS];
    size_t tested = MIN(series->length, MOST_TESTED_OFFSETS);
    for (size_t i = 0; i < series->length; i++) {
        double offset = (series->times_ns[i] - series->times_ns[0]) / period - (double)i;
        lowest = fmin(lowest, offset), highest = fmax(highest, offset);
        if (i < tested) first[i] = offset;
    }
    gsl_sort(first, 1, tested);
    for (size_t i = tested; i-- > 0;) first[i] -= first[0];
    // The range of n uniform draws is short by under 10 / n. A period rounded to a nanosecond can only add to it.
    double count = (double)series->length, range = highest - lowest;
    return range > 1 - 10 / count && range < 1 + 10 / count + count / period && are_uniform(first, tested);
}

Timing infer_timing(const Series *series, double stated_ns) {
    if (!series->times_ns || series->length < 2) return (Timing){.rule = TIMING_UNKNOWN, .period_ns = stated_ns};
    g_auto(Gaps) gaps = gaps_over(series, 1);
    double median = decile(gaps, 5), sum = 0, count = 0;
    for (size_t i = 0; i < gaps.count; i++)
        if (fabs(gaps.sorted[i] - median) <= median / 2) sum += gaps.sorted[i], count++;
    bool stated = stated_ns > 0, can_be_random = stated && gaps.count >= FEWEST_RANDOM_GAPS;
    if (gaps.count < FEWEST_GAPS || median <= 0)
        return (Timing){.rule = TIMING_UNKNOWN, .period_ns = stated ? stated_ns : fmax(median, 0)};

    double step = common_step(gaps), period = stated ? stated_ns : sum / count;
    // A tick is either finer than any gap, or far coarser than the period that was asked for.
    if (step > 0 && (step < 0.9 * decile(gaps, 1) || fabs(step / period - 1) > 0.2))
        return (Timing){.rule = TIMING_FIXED, .period_ns = period, .tick_ns = step};
    double length = series->times_ns[series->length - 1] - series->times_ns[0];
    double mean = stated ? stated_ns : length / (double)(series->length - 1);
    if (are_exponential(gaps, mean))
        return (Timing){can_be_random ? TIMING_POISSON : TIMING_UNKNOWN, mean, .wander = can_be_random};

    g_auto(Gaps) spans = gaps_over(series, LONG_SPAN);
    double early = fmax(period - decile(gaps, 1), 0), spans_early = LONG_SPAN * period - decile(spans, 1);
    // A steady timer that is now and then late has early gaps too, but most of its gaps are on time.
    bool steady = period - decile(gaps, 3) < NOISE_NS;
    // The usual gap is only a guess at the period. It may be two turns of the timer, or a sleep and its lateness.
    bool doubtful = !stated && (early > period / 3 || spans_early < early / 2);
    if (!steady && !doubtful && spans_early > 2 * early)
        return (Timing){.rule = TIMING_JITTER, .period_ns = period, .wander = early / period / EARLY_BY_JITTER};
    double scatter = early > NOISE_NS ? early / period / EARLY_BY_GRID : 0;
    if (can_be_random && !steady && scatter > FULL_SCATTER / 2 && fills_grid(series, period))
        return (Timing){.rule = TIMING_GRID, .period_ns = period, .scatter = FULL_SCATTER};
    TimingRule rule = steady ? TIMING_FIXED : doubtful ? TIMING_UNKNOWN : TIMING_GRID;
    return (Timing){.rule = rule, .period_ns = period, .scatter = fmin(scatter, 0.99 * FULL_SCATTER)};
}
