// Confidence intervals for each function's share, from a tally and the sampler's own settings.
#pragma once

#include "base/choice.h"
#include "samples/tally.h"
#include "samples/timing.h"

#include <math.h>

typedef struct {
    double low, high;
} Interval;

typedef struct {
    double level; // 0.95
    double z;     // the normal quantile that leaves (1 - level) / 2 in each tail
} Confidence;

Confidence confidence_of(double level);

static inline Interval interval_around(double centre, double half_width) {
    return (Interval){MAX(centre - half_width, 0), MIN(centre + half_width, 1)};
}

// Wilson's: the shares that the score test would not reject. `samples` may be an effective count.
static inline Interval wilson_interval(double share, double samples, double z) {
    double scale = 1 / (samples + z * z);
    Interval interval = interval_around((share * samples + z * z / 2) * scale,
                                        z * sqrt(samples * share * (1 - share) + z * z / 4) * scale);
    // Rounding must not push an end past a share of exactly 0 or 1.
    return (Interval){share > 0 ? interval.low : 0, share < 1 ? interval.high : 1};
}

// Clopper and Pearson's, which never covers less than its level.
Interval clopper_pearson_interval(double hits, double samples, Confidence confidence);

typedef struct Estimator Estimator;

typedef struct {
    const char *name, *about;
    bool is_default;
    // A classical method has this, from hits and samples alone.
    Interval (*from_counts)(double hits, double samples, Confidence confidence);
    // Any other has these.
    void (*from_tally)(Estimator *estimator, const Tally *tally, Interval *by_function);
    TallyShape (*shape)(const Timing *timing, double slots);
} IntervalMethod;

extern const IntervalMethod INTERVAL_METHODS[];
extern const Choices INTERVAL_CHOICES;
enum { MOST_INTERVAL_METHODS = 6 };

// A method at work on one thread.
struct Estimator {
    const IntervalMethod *method;
    Timing timing;
    Confidence confidence;
    struct Remembered *remembered; // runs repeat the same counts, and beta quantiles are slow
    void *scratch;                 // the method's own, freed with g_free
};

Estimator *estimator_new(const IntervalMethod *method, const Timing *timing, double confidence);
void estimator_free(Estimator *estimator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimator, estimator_free)

// The tally is finished and holds at least one sample.
void estimator_apply(Estimator *estimator, const Tally *tally, Interval *by_function);

// The least that a tally of about `slots` slots must keep for these methods.
TallyShape interval_tally_shape(const IntervalMethod *const *methods, size_t count, const Timing *timing, double slots);
