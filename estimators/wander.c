// With gaps of T (1 +- j), the worst that a program can do is to repeat every T. Neighbouring samples then have the
// correlation s = sinc(2j), the memory is 1 / (1 - s), and the design effect is at most (1 + s) / (1 - s).
//
// Check value: at 5% jitter, a 20% function can have a design effect of 64.
#include "estimators/wander.h"

#include "base/arithmetic.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

// The height of sinc's second lobe, which a faster loop can reach at any jitter.
#define SECOND_LOBE 0.2173
#define MEMORIES_PER_GROUP 3.0
enum { FEWEST_GROUPS = 6 };

Wander wander_of(const Timing *timing) {
    double jitter = timing->rule == TIMING_JITTER ? sqrt(3) * timing->wander : 0;
    double s = jitter < 0.5 ? fmax(sinc(2 * jitter), SECOND_LOBE) : SECOND_LOBE;
    return (Wander){1 / (1 - s), (1 + s) / (1 - s)};
}

// A pulse's harmonic k has the power 2 sin^2(pi k p) / (pi k)^2, and the effect cap / k^2. This is their sum.
static double excess_per_variance(Wander wander) {
    return (wander.cap - 1) * M_PI * M_PI / 3;
}

double wander_effect_bound(Wander wander, double share) {
    return 1 + excess_per_variance(wander) * share * (1 - share);
}

Grouping wander_grouping(Wander wander, TallyShape shape, Confidence confidence) {
    double batches_each = ceil(MEMORIES_PER_GROUP * wander.memory / (double)shape.batch_slots);
    double count = floor((double)shape.batches / batches_each), length = batches_each * (double)shape.batch_slots;
    if (count < FEWEST_GROUPS) return (Grouping){0};
    // Successive differences overlap, which leaves them about two thirds of the usual degrees of freedom.
    double freedom = 2 * square(count - 1) / (3 * count - 4);
    double t = gsl_cdf_tdist_Qinv((1 - confidence.level) / 2, freedom);
    // Both estimates read low under the worst lock, where neighbouring groups are alike and each is lopsided.
    return (Grouping){(size_t)batches_each, (size_t)count,
                      square(t / confidence.z) / (1 - 1.5 * (wander.memory - 1) / length),
                      1 / square(1 - (wander_effect_bound(wander, 0.5) - 1) / length)};
}

// Returns the group's samples. The last group takes the batches left over.
INLINE float sum_group(const Grouping *grouping, const Tally *tally, size_t group, float *restrict hits) {
    size_t first = group * grouping->batches_each, functions = tally->labels->function_count;
    size_t end = group + 1 < grouping->count ? first + grouping->batches_each : tally->shape.batches;
    float samples = 0;
    memset(hits, 0, functions * sizeof *hits);
    for (size_t batch = first; batch < end; batch++) {
        const uint64_t *batch_hits = tally_batch(tally, batch);
        samples += (float)tally->batch_samples[batch];
#pragma omp simd
        for (size_t i = 0; i < functions; i++) hits[i] += (float)(int32_t)batch_hits[i];
    }
    return samples;
}

// The lesser of two estimates. Differences between neighbouring groups ignore a program's slow drift, but not a sudden
// change of phase. The bound within each group ignores that too, since a group of one function adds nothing to it.
WIDE_LOOPS static void estimate_variances(Wander wander, const Grouping *grouping, const Tally *tally,
                                          float *variances) {
    size_t functions = tally->labels->function_count;
    float *restrict between = variances, *restrict within = between + functions, *restrict last = within + functions;
    float *restrict hits = last + functions;
    float last_samples = 0, differences = 0, excess = (float)excess_per_variance(wander);
    memset(variances, 0, 3 * functions * sizeof *variances);
    for (size_t group = 0; group < grouping->count; group++) {
        float samples = sum_group(grouping, tally, group, hits);
        if (samples == 0) continue;
        float per_sample = 1 / samples, weight = samples * last_samples / (samples + last_samples);
#pragma omp simd
        for (size_t i = 0; i < functions; i++) {
            float share = hits[i] * per_sample, spread = share * (1 - share), change = share - last[i];
            between[i] += weight * change * change;
            within[i] += samples * spread * (1 + excess * spread);
            last[i] = share;
        }
        differences += last_samples > 0;
        last_samples = samples;
    }
    float between_scale = (float)grouping->between_scale / MAX(differences, 1);
    float within_scale = (float)(grouping->within_scale / (double)tally->samples);
#pragma omp simd
    for (size_t i = 0; i < functions; i++) between[i] = MIN(between[i] * between_scale, within[i] * within_scale);
}

void wander_variances(Wander wander, const Grouping *grouping, const Tally *tally, float *variances) {
    estimate_variances(wander, grouping, tally, variances);
}
