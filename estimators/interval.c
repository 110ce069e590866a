#include "estimators/interval.h"

#include "estimators/binomial.h"
#include "estimators/timers.h"

#include <gsl/gsl_cdf.h>

const IntervalMethod INTERVAL_METHODS[] = {
    {"wald", "The share, give or take z standard errors. Covers too seldom for small shares.",
     .from_counts = wald_from_counts},
    {"wilson", "The score interval: the usual choice for independent samples.", .is_default = true,
     .from_counts = wilson_from_counts},
    {"agresti-coull", "Wald's after adding about two hits and two misses. A little wider than Wilson's.",
     .from_counts = agresti_coull_from_counts},
    {"jeffreys", "The Bayesian interval under a Beta(1/2, 1/2) prior.", .from_counts = jeffreys_from_counts},
    {"clopper-pearson", "Exact binomial tails: never covers too seldom if samples are independent.",
     .from_counts = clopper_pearson_from_counts},
    {"robust", "Reads the samples' order, and widens where they alias. Says 0 to 100% where it cannot tell.",
     .is_default = true},
};

G_STATIC_ASSERT(G_N_ELEMENTS(INTERVAL_METHODS) <= MOST_INTERVAL_METHODS);
const Choices INTERVAL_CHOICES = CHOICES(INTERVAL_METHODS);

Confidence confidence_of(double level) {
    return (Confidence){level, gsl_cdf_ugaussian_Qinv((1 - level) / 2)};
}

// Student's quantile is slow, and runs repeat their degrees of freedom.
double student_inflation(double freedom, Confidence confidence) {
    static _Thread_local double known_freedom, known_level, known;
    if (freedom != known_freedom || confidence.level != known_level) {
        known = square(gsl_cdf_tdist_Qinv((1 - confidence.level) / 2, freedom) / confidence.z);
        known_freedom = freedom, known_level = confidence.level;
    }
    return known;
}

enum { REMEMBERED = 1 << 13 };

struct Remembered {
    uint64_t hits, samples;
    Interval interval;
};

Estimator *estimator_new(const IntervalMethod *method, double confidence) {
    Estimator *estimator = g_new(Estimator, 1);
    *estimator = (Estimator){method, confidence_of(confidence),
                             method->from_counts ? g_new0(struct Remembered, REMEMBERED) : NULL, NULL};
    return estimator;
}

void estimator_free(Estimator *estimator) {
    if (!estimator) return;
    g_free(estimator->remembered);
    g_free(estimator->effects);
    g_free(estimator);
}

static void apply_robust(Estimator *estimator, const Tally *tally, Interval *by_function) {
    float *effects = estimator->effects ? estimator->effects : (estimator->effects = robust_scratch_new(tally));
    Confidence confidence = estimator->confidence;
    // A staggered sampler's timers are replicates, which show what threads do to it too.
    Dependence dependence =
        tally->shape.logs && !tally->timing.timers
            ? timers_measure(&tally->log, tally->labels, NULL, tally->timing, confidence, effects).dependence
            : robust_measure(tally, confidence, effects);
    robust_intervals(tally, &dependence, effects, confidence.z, by_function);
    if (tally->time_ns == 0) return;
    double unseen = unaccounted_share(&tally->log, &tally->timing, (double)tally->samples, tally->time_ns);
    for (size_t i = 0; i < tally->labels->function_count; i++)
        by_function[i] = interval_with_unseen(by_function[i], unseen);
}

void estimator_apply(Estimator *estimator, const Tally *tally, Interval *by_function) {
    if (!estimator->method->from_counts) {
        apply_robust(estimator, tally, by_function);
        return;
    }
    uint64_t samples = tally->samples;
    struct Remembered *remembered = estimator->remembered;
    for (size_t function = 0, functions = tally->labels->function_count; function < functions; function++) {
        uint64_t hits = tally->hits[function];
        struct Remembered *known = &remembered[(hits + 149 * samples) % REMEMBERED];
        if (G_UNLIKELY(known->hits != hits || known->samples != samples))
            *known = (struct Remembered){
                hits, samples, estimator->method->from_counts((double)hits, (double)samples, estimator->confidence)};
        by_function[function] = known->interval;
    }
}

TallyShape interval_tally_shape(const IntervalMethod *const *methods, size_t count, Timing timing, double slots,
                                bool order_is_cheap) {
    for (size_t i = 0; i < count; i++)
        if (!methods[i]->from_counts) return robust_shape(&timing, slots, order_is_cheap);
    return tally_shape(slots, 1, 0);
}

TallyShape interval_tally_shape_for_threads(const IntervalMethod *const *methods, size_t count, Timing timing) {
    TallyShape shape = timing.timers ? tally_shape_by_timer(timing.timers) : tally_shape(1, 1, 0);
    for (size_t i = 0; i < count; i++) shape.logs |= !methods[i]->from_counts;
    return shape;
}
