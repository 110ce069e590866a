// Wilson's interval, with the number of samples lowered to what they are worth. How that is found depends on what
// the sampler does to its phase: keeps it (estimators/tracks.h), lets it wander (estimators/wander.h), or forgets it.
#include "estimators/robust.h"

#include "base/arithmetic.h"
#include "estimators/tracks.h"
#include "estimators/wander.h"

static const Interval CANNOT_TELL = {0, 1};

// The share of each period that a sample can reach whatever came before. At 1, no program can hide from it.
static double reach_of(const Timing *timing) {
    if (timing->tick_ns) return 0;
    double width = sqrt(12) * timing->scatter;
    return timing->rule == TIMING_POISSON ? 1 : timing->rule != TIMING_GRID ? 0 : width < 1 - 1e-9 ? width : 1;
}

// Narrower skid puts too few runs on an edge to cost the interval its coverage.
#define BLURRING_SKID 0.01

static bool is_blurred(const Timing *timing) {
    if (timing->rule == TIMING_GRID) return sqrt(12) * timing->scatter < 1 - 1e-9;
    return timing->rule == TIMING_FIXED && timing->scatter > BLURRING_SKID;
}

typedef struct {
    double reach;
    Wander wander;
    Grouping grouping;
    bool reads_order;
    TallyShape shape;
    float variances[]; // then a byte for each label of the run
} Approach;

static Approach approach_for(const Timing *timing, TallyShape shape, Confidence confidence) {
    Approach approach = {.reach = reach_of(timing), .wander = wander_of(timing), .shape = shape};
    approach.grouping = wander_grouping(approach.wander, shape, confidence);
    approach.reads_order = approach.reach < 1 && (!approach.grouping.count || timing->tick_ns);
    return approach;
}

TallyShape robust_shape(const Timing *timing, double slots) {
    Approach approach = approach_for(timing, tally_shape(slots, MOST_BATCHES, 0), confidence_of(0.95));
    return tally_shape(slots, approach.grouping.count ? MOST_BATCHES : 1,
                       approach.reads_order ? tracks_run_capacity(slots) : 0);
}

static inline Interval with_worth(double share, double worth, double z) {
    return worth > 1 ? wilson_interval(share, worth, z) : CANNOT_TELL;
}

static Interval hull(Interval a, Interval b) {
    return (Interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

// Only the part of each period that samples cannot reach is in doubt.
static Interval on_tracks(const Tracks *tracks, double reach, double share, double samples, double z) {
    Interval doubt = hull(with_worth(share, tracks->worth, z),
                          (Interval){fmax(share - tracks->unseen, 0), fmin(share + tracks->unseen, 1)});
    if (reach == 0) return doubt;
    Interval plain = wilson_interval(share, samples, z);
    return (Interval){doubt.low + reach * (plain.low - doubt.low), doubt.high + reach * (plain.high - doubt.high)};
}

// The bound depends on the share, so start from the worst share and narrow down to those that are left.
static Interval at_the_bound(Wander wander, double share, double samples, double z) {
    Interval interval = CANNOT_TELL;
    double worst = NAN;
    for (int round = 0; round < 4 && worst != CLAMP(0.5, interval.low, interval.high); round++) {
        worst = CLAMP(0.5, interval.low, interval.high);
        interval = with_worth(share, samples / wander_effect_bound(wander, worst), z);
    }
    return interval;
}

WIDE_LOOPS static void as_measured(Wander wander, const float *variances, const Tally *tally, double z,
                                   Interval *by_function) {
    double samples = (double)tally->samples;
    const uint64_t *hits = tally->hits;
    size_t functions = tally->labels->function_count;
#pragma omp simd
    for (size_t i = 0; i < functions; i++) {
        double share = count_to_double(hits[i]) / samples, independent = share * (1 - share), variance = variances[i];
        double worth = variance > independent ? samples * MAX(independent / variance, 1 / wander.cap) : samples;
        by_function[i].low = with_worth(share, worth, z).low;
        by_function[i].high = with_worth(share, worth, z).high;
    }
}

static Approach *prepared(Estimator *estimator, const Tally *tally) {
    Approach *known = estimator->scratch;
    if (known && known->shape.batch_slots == tally->shape.batch_slots &&
        known->shape.run_capacity == tally->shape.run_capacity)
        return known;
    size_t rows = WANDER_ROWS * tally->labels->function_count * sizeof(float);
    Approach *approach = estimator->scratch = g_realloc(known, sizeof(Approach) + rows + tally->shape.run_capacity);
    *approach = approach_for(&estimator->timing, tally->shape, estimator->confidence);
    return approach;
}

void robust_intervals(Estimator *estimator, const Tally *tally, Interval *by_function) {
    Approach *approach = prepared(estimator, tally);
    const Timing *timing = &estimator->timing;
    size_t functions = tally->labels->function_count;
    double samples = (double)tally->samples, z = estimator->confidence.z;
    bool wanders = isfinite(approach->wander.memory), measured = approach->grouping.count > 0;
    if (measured) {
        wander_variances(approach->wander, &approach->grouping, tally, approach->variances);
        as_measured(approach->wander, approach->variances, tally, z, by_function);
        if (!timing->tick_ns) return;
    }

    uint8_t *scratch = (uint8_t *)(approach->variances + WANDER_ROWS * functions);
    Tracks tracks =
        approach->reads_order ? find_tracks(tally, is_blurred(timing), scratch) : (Tracks){.worth = samples};
    // The order seen is that of the samples. That of the ticks they wait for may be far lower.
    if (timing->tick_ns && tracks.unseen > 0) tracks.worth = 1;
    for (size_t i = 0; i < functions; i++) {
        double share = (double)(int64_t)tally->hits[i] / samples;
        if (!measured)
            by_function[i] = wanders && !tracks.plainly_independent
                                 ? at_the_bound(approach->wander, share, samples, z)
                                 : on_tracks(&tracks, approach->reach, share, samples, z);
        // The tick puts even a wandering sampler back on tracks.
        if (wanders && timing->tick_ns) by_function[i] = hull(by_function[i], on_tracks(&tracks, 0, share, samples, z));
    }
}
