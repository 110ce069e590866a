// The formulas are those of Brown, Cai and DasGupta, "Interval estimation for a binomial proportion" (2001).
// Check value: at n = 40 and p = 0.5, Wald's 95% interval covers 0.9193 and the other four 0.9615.
#include "estimators/binomial.h"

#include "base/arithmetic.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_roots.h>

// With both shapes above this, a beta is so near a normal that correcting for its skew leaves under 1e-4 sd.
#define NEARLY_NORMAL_SHAPE 2e4

// p +- z sqrt(p (1 - p) / n)
Interval wald_from_counts(double hits, double samples, Confidence confidence) {
    double share = hits / samples;
    return interval_around(share, confidence.z * sqrt(share * (1 - share) / samples));
}

Interval wilson_from_counts(double hits, double samples, Confidence confidence) {
    return wilson_interval(hits / samples, samples, confidence.z);
}

// Wald's, after adding z^2 / 2 hits and as many misses.
Interval agresti_coull_from_counts(double hits, double samples, Confidence confidence) {
    return wald_from_counts(hits + square(confidence.z) / 2, samples + square(confidence.z), confidence);
}

typedef struct {
    double a, b, tail;
} BetaTail;

static double beta_excess(double x, void *parameters) {
    const BetaTail *beta = parameters;
    return gsl_cdf_beta_P(x, beta->a, beta->b) - beta->tail;
}

// The point with `tail` of Beta(a, b) below it. GSL's own inverse fails to converge on the narrow betas of long runs.
static double beta_quantile(double a, double b, double tail) {
    if (a > b) return 1 - beta_quantile(b, a, 1 - tail);
    double mean = a / (a + b), sd = sqrt(mean * (1 - mean) / (a + b + 1));
    if (a > NEARLY_NORMAL_SHAPE) {
        double z = gsl_cdf_ugaussian_Pinv(tail), skew = 2 * (b - a) * sqrt((a + b + 1) / (a * b)) / (a + b + 2);
        return mean + sd * (z + skew * (z * z - 1) / 6);
    }
    gsl_function excess = {beta_excess, &(BetaTail){a, b, tail}};
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_root_fsolver_set(solver, &excess, fmax(mean - 40 * sd, 0), fmin(mean + 40 * sd, 1));
    for (int i = 0; i < 200 && solver->x_upper - solver->x_lower > 1e-11 * solver->x_upper; i++)
        gsl_root_fsolver_iterate(solver);
    double root = gsl_root_fsolver_root(solver);
    gsl_root_fsolver_free(solver);
    return root;
}

// Beta quantiles: `low_prior` of a hit is added for the low end and of a miss for the high end, the rest the other way.
static Interval beta_interval(double hits, double samples, double low_prior, Confidence confidence) {
    double tail = (1 - confidence.level) / 2, misses = samples - hits;
    return (Interval){hits > 0 ? beta_quantile(hits + low_prior, misses + 1 - low_prior, tail) : 0,
                      misses > 0 ? 1 - beta_quantile(misses + low_prior, hits + 1 - low_prior, tail) : 1};
}

Interval jeffreys_from_counts(double hits, double samples, Confidence confidence) {
    return beta_interval(hits, samples, 0.5, confidence);
}

Interval clopper_pearson_from_counts(double hits, double samples, Confidence confidence) {
    return beta_interval(hits, samples, 0, confidence);
}
