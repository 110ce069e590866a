// Confidence intervals for each function's share, from a tally alone.
#pragma once

#include "base/choice.h"
#include "samples/tally.h"

#include <math.h>

typedef struct {
    double low, high;
} Interval;

typedef struct {
    double level; // 0.95
    double z;     // the normal quantile that leaves (1 - level) / 2 in each tail
} Confidence;

Confidence confidence_of(double level);

// (t / z)^2, by which a variance is raised where it is itself estimated. `freedom` is above 0.
double student_inflation(double freedom, Confidence confidence);

static inline Interval interval_around(double centre, double half_width) {
    return (Interval){MAX(centre - half_width, 0), MIN(centre + half_width, 1)};
}

// Where a share of the time is unseen, and may all be the function's or none of it (Manski 1989).
static inline Interval interval_with_unseen(Interval seen, double unseen) {
    return (Interval){seen.low * (1 - unseen), unseen > 0 ? 1 - (1 - seen.high) * (1 - unseen) : seen.high};
}

// Wilson's: the shares that the score test would not reject. `samples` may be an effective count.
static inline Interval wilson_interval(double share, double samples, double z) {
    double scale = 1 / (samples + z * z);
    Interval interval = interval_around((share * samples + z * z / 2) * scale,
                                        z * sqrt(samples * share * (1 - share) + z * z / 4) * scale);
    // Rounding must not push an end past a share of exactly 0 or 1.
    return (Interval){share > 0 ? interval.low : 0, share < 1 ? interval.high : 1};
}

typedef struct {
    const char *name, *about;
    bool is_default;
    // A classical method has this, from hits and samples alone. The other is robust.h's.
    Interval (*from_counts)(double hits, double samples, Confidence confidence);
} IntervalMethod;

extern const IntervalMethod INTERVAL_METHODS[];
extern const Choices INTERVAL_CHOICES;
enum { MOST_INTERVAL_METHODS = 6 };

// A method at work on one thread.
typedef struct {
    const IntervalMethod *method;
    Confidence confidence;
    struct Remembered *remembered; // runs repeat the same counts, and beta quantiles are slow
    float *effects;                // robust's
} Estimator;

Estimator *estimator_new(const IntervalMethod *method, double confidence);
void estimator_free(Estimator *estimator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimator, estimator_free)

// The tally is finished and holds at least one sample.
void estimator_apply(Estimator *estimator, const Tally *tally, Interval *by_function);

// What a tally of about `slots` slots must keep for these methods. Where the order costs little to keep, it is kept
// whenever it can narrow an interval.
TallyShape interval_tally_shape(const IntervalMethod *const *methods, size_t count, Timing timing, double slots,
                                bool order_is_cheap);
TallyShape interval_tally_shape_for_threads(const IntervalMethod *const *methods, size_t count, Timing timing);
