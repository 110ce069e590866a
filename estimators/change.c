// A ratio of times is a ratio of hits, over a known ratio of exposures. A ratio of odds is a ratio of hits over one of
// misses. count_ratio.c gives each count's limit, and independent errors are joined by squaring and adding the
// distances from estimates to limits (MOVER: Zou and Donner 2008; for a difference of shares, Newcombe 1998).
//
// With k runs on a side, the moderated t of variation.c adds one more such distance r to the logarithm:
//
//     r^2 = sum over the sides of (t^2 (v + e) - z^2 min(v, that side's v)) / k
//
// so that with many hits the whole is Student's interval on the runs' logarithms. It is centred on their means, which
// one slow run moves little, and always holds the interval for sampling noise.
//
// Power comes from the transforms that make sampling noise constant: the square root of a time, and the arcsine of the
// square root of a share (Anscombe 1948).
#include "estimators/change.h"

#include "base/arithmetic.h"
#include "estimators/count_ratio.h"

#include <gsl/gsl_cdf.h>

#define POWER_Z 0.8416212335729143 // four times in five
enum { MOST_DEGREES = 200 };

// Student's quantiles are slow, and thousands of functions have the same few.
struct ErrorRate {
    double tail, z;
    double t[MOST_DEGREES + 1];
};

ErrorRate *error_rate_new(double rate) {
    ErrorRate *new = g_new0(ErrorRate, 1);
    new->tail = fmax(rate / 2, 1e-12);
    new->z = gsl_cdf_ugaussian_Qinv(new->tail);
    return new;
}

void error_rate_free(ErrorRate *rate) {
    g_free(rate);
}

static double t_quantile(ErrorRate *rate, double degrees) {
    size_t whole = MIN(lround(degrees), MOST_DEGREES);
    if (rate->t[whole] == 0) rate->t[whole] = gsl_cdf_tdist_Qinv(rate->tail, (double)whole);
    return rate->t[whole];
}

static bool has_several_runs(const Evidence *evidence) {
    return evidence->variation.degrees > 0;
}

// One side's part of r^2. Noisy runs say little of a smaller variation, so a precise lone run counts as no better.
static double side_reach_squared(const Evidence *evidence, const RunSummary *side) {
    if (!has_several_runs(evidence)) return 0;
    Variation variation = evidence->variation;
    double t = t_quantile(evidence->rate, variation.degrees), z = evidence->rate->z;
    return fmax(t * t * (variation.noise + variation.excess) - z * z * fmin(variation.noise, side->noise), 0) /
           (double)side->runs;
}

static double variation_reach_squared(const Evidence *evidence) {
    return side_reach_squared(evidence, &evidence->sides[SIDE_BEFORE]) +
           side_reach_squared(evidence, &evidence->sides[SIDE_AFTER]);
}

static double reciprocal_runs(const Evidence *evidence) {
    return 1 / (double)evidence->sides[SIDE_BEFORE].runs + 1 / (double)evidence->sides[SIDE_AFTER].runs;
}

// ---- Intervals

// The lower limit of a logarithm, as an estimate and a distance.
typedef struct {
    double centre, reach;
} Limit;

static Limit count_limit(double count, double other, double z) {
    double centre = log((count + 0.5) / (other + 0.5));
    return (Limit){centre, centre - lowest_log_count_ratio(count, other, z)};
}

// Of `to` over `from`. Unseen time is given to whichever count lowers it.
static Limit sampling_limit(const Evidence *evidence, Reading from, Reading to) {
    double z = evidence->rate->z;
    Limit hits = count_limit(to.value * to.exposure, (from.value + from.unseen) * from.exposure, z);
    Limit rest = evidence->measure == MEASURE_TIME
                     ? (Limit){log(from.exposure / to.exposure), 0}
                     : count_limit((1 - from.value) * from.exposure, (1 - to.value + to.unseen) * to.exposure, z);
    return (Limit){hits.centre + rest.centre, hypot(hits.reach, rest.reach)};
}

typedef struct {
    double sampling, whole;
} LowestRatio;

static LowestRatio lowest_ratio(const Evidence *evidence, const RunSummary *from, const RunSummary *to) {
    Limit limit = sampling_limit(evidence, from->mean, to->mean);
    double sampling = limit.centre - limit.reach;
    double reach = sqrt(square(limit.reach) + variation_reach_squared(evidence));
    double whole = limit.centre + to->skew - from->skew - reach;
    // More runs on one side must not lose what each of them alone would show against a lone run.
    if ((from->runs == 1) != (to->runs == 1)) {
        Limit nearest = sampling_limit(evidence, from->most, to->least);
        whole = fmax(whole, nearest.centre - nearest.reach - log(LONE_RUN_FACTOR));
    }
    return (LowestRatio){exp(sampling), exp(fmin(whole, sampling))};
}

static double ratio_of(Measure measure, double before, double after) {
    return measure == MEASURE_TIME ? after / before : after * (1 - before) / (before * (1 - after));
}

Change estimate_change(const Evidence *evidence, double threshold) {
    const RunSummary *before = &evidence->sides[SIDE_BEFORE], *after = &evidence->sides[SIDE_AFTER];
    LowestRatio growth = lowest_ratio(evidence, before, after), fall = lowest_ratio(evidence, after, before);
    Change change = {.ratio = ratio_of(evidence->measure, before->mean.value, after->mean.value),
                     .interval = {growth.whole, 1 / fall.whole},
                     .differs = fmax(growth.sampling, fall.sampling) > 1};
    // With one run a side the threshold stands in for the variation, so sampling noise comes on top of it.
    change.changed =
        has_several_runs(evidence) ? change_exceeds(change, threshold) : fmax(growth.whole, fall.whole) > 1 + threshold;
    return change;
}

// How far the true share may lie below `share`.
static double share_reach(double share, Reading reading, double z) {
    double lowest =
        lowest_log_count_ratio(share * reading.exposure, (1 - share + reading.unseen) * reading.exposure, z);
    return share - 1 / (1 + exp(-lowest));
}

Interval share_difference_interval(const Evidence *evidence, Change change) {
    double z = evidence->rate->z, between = 0;
    // A share moves by p (1 - p) for each unit of its log odds.
    for (const RunSummary *side = evidence->sides; side < evidence->sides + SIDE_COUNT; side++)
        between += side_reach_squared(evidence, side) * square(side->mean.value * (1 - side->mean.value));
    Reading before = evidence->sides[SIDE_BEFORE].mean, after = evidence->sides[SIDE_AFTER].mean;
    double down = hypot(share_reach(after.value, after, z), share_reach(1 - before.value, before, z));
    double up = hypot(share_reach(1 - after.value, after, z), share_reach(before.value, before, z));
    double difference = after.value - before.value;
    return (Interval){CLAMP(difference - sqrt(square(down) + between), -1, change.interval.low > 1 ? 1 : 0),
                      CLAMP(difference + sqrt(square(up) + between), change.interval.high < 1 ? -1 : 0, 1)};
}

// ---- Power

// The value that lies so many standard errors of the difference above `value`.
static double raised_by_noise(const Evidence *evidence, double value, double errors) {
    double step = errors / 2 *
                  sqrt(1 / evidence->sides[SIDE_BEFORE].mean.exposure + 1 / evidence->sides[SIDE_AFTER].mean.exposure);
    if (evidence->measure == MEASURE_TIME) return square(sqrt(value) + step);
    return square(sin(fmin(asin(sqrt(value)) + step, M_PI_2)));
}

double detectable_value(const Evidence *evidence, double threshold) {
    Reading before = evidence->sides[SIDE_BEFORE].mean, after = evidence->sides[SIDE_AFTER].mean;
    // The limits move a hit from one side to the other.
    double start = before.value + before.unseen + 1 / before.exposure + 1 / after.exposure, z = evidence->rate->z;
    bool shares = evidence->measure == MEASURE_SHARE;
    if (shares && start >= 1) return 1;
    double noise =
        log(ratio_of(evidence->measure, start, raised_by_noise(evidence, start, z + POWER_Z))) / (z + POWER_Z);
    double growth = (z + POWER_Z) * noise + log1p(threshold);
    if (has_several_runs(evidence)) {
        double runs = reciprocal_runs(evidence);
        double reach = sqrt(square(z * noise) + variation_reach_squared(evidence));
        double error = sqrt(square(noise) + fmax(evidence->variation.excess, 0) * runs);
        // The reach is itself an estimate, good to 1 / sqrt(2 d) of its size, and half of the degrees may be the
        // prior's.
        growth = fmax(reach + POWER_Z * hypot(error, reach / sqrt(evidence->variation.degrees)),
                      log1p(threshold) + POWER_Z * error);
    }
    return shares ? start / (start + (1 - start) * exp(-growth)) : start * exp(growth);
}

double detectable_ratio(const Evidence *evidence, double threshold) {
    return ratio_of(evidence->measure, evidence->sides[SIDE_BEFORE].mean.value, detectable_value(evidence, threshold));
}

size_t runs_to_detect(const Evidence *evidence, double ratio, size_t fewest, size_t most) {
    for (size_t runs = fewest; runs <= most; runs++) {
        Evidence planned = *evidence;
        for (RunSummary *side = planned.sides; side < planned.sides + SIDE_COUNT; side++) {
            side->mean.exposure *= (double)runs / (double)side->runs;
            side->runs = runs;
        }
        planned.variation.degrees = 2 * (double)runs - 2 + prior_degrees(2 * (double)runs - 2);
        if (detectable_ratio(&planned, 0) <= ratio) return runs;
    }
    return 0;
}
