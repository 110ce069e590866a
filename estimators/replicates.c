// Each timer is an interpenetrating sample, and so a replicate (Wolter, "Introduction to Variance Estimation", chapter
// 2). Where k timers have h[i] hits in n[i] samples, the dispersion
//
//     F = sum((h[i] - n[i] p)^2 / n[i]) / ((k - 1) p (1 - p))
//
// estimates the design effect, and shows a timer that has locked. It is too unsteady to narrow an interval. The
// binomial part of the variance is known, so only the excess takes Student's t on k - 1 degrees of freedom:
//
//     design effect = 1 + (t / z)^2 max(F - 1, 0).
//
// Check value: 100 hits from one of 8 timers of 100 samples each, and none from the rest, give F = 114.3.
#include "estimators/replicates.h"

#include "base/arithmetic.h"

void effects_from_timers(const Tally *tally, Confidence confidence, float *effects) {
    size_t functions = tally->labels->function_count;
    double samples = (double)tally->samples, freedom = -1;
    for (size_t i = 0; i < functions; i++) effects[i] = 0;
    for (size_t timer = 0; timer < tally->shape.batches; timer++) {
        double own = (double)tally->batch_samples[timer], part = own / samples, weight = 1 / own;
        if (own == 0) continue;
        freedom++;
        const uint64_t *hits = tally_batch(tally, timer);
#pragma omp simd
        for (size_t i = 0; i < functions; i++)
            effects[i] += (float)(square(count_to_double(hits[i]) - part * count_to_double(tally->hits[i])) * weight);
    }
    double raised = freedom > 0 ? student_inflation(freedom, confidence) : 0;
    for (size_t i = 0; i < functions; i++) {
        double share = (double)tally->hits[i] / samples, expected = freedom * share * (1 - share);
        effects[i] = (float)(1 + (effects[i] > expected && expected > 0 ? raised * (effects[i] / expected - 1) : 0));
    }
}
