// A run's logarithm y = log((hits + 1/2) / exposure), or log((hits + 1/2) / (misses + 1/2)), has the variance v + e:
// v from sampling, which the counts give, and an excess e from the program and the machine. With k runs and the sum of
// squares S on each side,
//
//     e = sum(w (S - (k - 1) v)) / d,   d = sum(w (k - 1)),   w = ((least v + e0) / (v + e0))^2
//
// which is the usual pooled variance where the sides have like counts, and otherwise trusts the side that has more.
// A few runs say little, so e is moderated by the typical function's e0, as in limma (Smyth 2004, "Linear models and
// empirical Bayes methods for assessing differential expression in microarray experiments"):
//
//     (d0 e0 + d e) / (d0 + d),   on d0 + d degrees of freedom, with d0 = min(4, d)
#include "estimators/variation.h"

#include "base/arithmetic.h"

enum { MOST_PRIOR_DEGREES = 4 };

static double logarithm(Measure measure, double value, double exposure) {
    return log((value * exposure + 0.5) / (measure == MEASURE_TIME ? exposure : (1 - value) * exposure + 0.5));
}

static double sampling_variance(Measure measure, double value, double exposure) {
    return 1 / (value * exposure + 0.5) + (measure == MEASURE_TIME ? 0 : 1 / ((1 - value) * exposure + 0.5));
}

RunSummary summarize_runs(Measure measure, const Reading *readings, size_t runs) {
    RunSummary side = {.runs = runs, .least = readings[0], .most = readings[0]};
    double count = (double)runs, reciprocals = 0;
    for (const Reading *run = readings; run < readings + runs; run++) {
        side.mean.value += run->value;
        side.mean.unseen += run->unseen / count;
        reciprocals += 1 / run->exposure;
        if (run->value < side.least.value) side.least = *run;
        if (run->value > side.most.value) side.most = *run;
    }
    side.mean.value /= count;
    side.mean.exposure = square(count) / reciprocals;
    // Every run is given the same half hit, or runs of different sizes would differ by it alone.
    double exposure = side.mean.exposure / count, centre = logarithm(measure, side.mean.value, exposure);
    for (size_t i = 0; i < runs; i++) {
        double distance = logarithm(measure, readings[i].value, exposure) - centre;
        side.skew += distance / count;
        side.squares += square(distance);
    }
    side.squares -= count * square(side.skew);
    side.noise = sampling_variance(measure, side.mean.value, exposure);
    return side;
}

Variation own_variation(const RunSummary sides[SIDE_COUNT], double typical) {
    Variation own = {.noise = INFINITY};
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (sides[side].runs > 1) own.noise = fmin(own.noise, sides[side].noise);
    for (const RunSummary *side = sides; side < sides + SIDE_COUNT; side++) {
        if (side->runs == 1) continue;
        double weight = square((own.noise + typical) / (side->noise + typical)), degrees = (double)side->runs - 1;
        own.excess += weight * (side->squares - degrees * side->noise);
        own.degrees += weight * degrees;
    }
    own.excess /= own.degrees;
    return own;
}

// A busy machine slows all functions together, and then they all tell no more than one does.
double prior_degrees(double own) {
    return fmin(MOST_PRIOR_DEGREES, own);
}

Variation moderated_variation(const RunSummary sides[SIDE_COUNT], double typical) {
    Variation own = own_variation(sides, typical);
    double prior = prior_degrees(own.degrees), degrees = prior + own.degrees;
    return (Variation){(prior * typical + own.degrees * own.excess) / degrees, own.noise, degrees};
}
