// The chances that each share goes wrong are added up (Bonferroni), which overstates the risk only a little.
//
// Check value: at 95%, three equal functions are the hardest, and take 1.2736 / precision^2 samples (Thompson,
// "Sample size for estimating multinomial proportions", 1987).
#include "estimators/sample_size.h"

#include "base/arithmetic.h"

#include <gsl/gsl_cdf.h>

// Beyond this variance GSL's exact tails are slow to converge, and a normal is as good.
#define NEARLY_NORMAL_VARIANCE 1e4

static double chance_of_at_most(double count, double samples, double share) {
    double variance = samples * share * (1 - share);
    if (count < 0 || count >= samples) return count >= 0;
    if (variance > NEARLY_NORMAL_VARIANCE) return gsl_cdf_gaussian_P(count + 0.5 - samples * share, sqrt(variance));
    return gsl_cdf_beta_Q(share, count + 1, samples - count);
}

static bool is_uncertain(double share) {
    return share > 1e-15 && share < 1 - 1e-12;
}

size_t free_shares(const double *shares, size_t count) {
    size_t uncertain = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        uncertain += is_uncertain(shares[i]);
        sum += is_uncertain(shares[i]) ? shares[i] : 0;
    }
    return uncertain == 2 && fabs(sum - 1) < 1e-9 ? 1 : uncertain;
}

// Counts are taken as continuous, so that the risk falls steadily as samples are added.
static double risk_of(const double *shares, size_t count, double precision, double samples) {
    double risk = 0;
    size_t left = free_shares(shares, count);
    for (size_t i = 0; i < count && left > 0; i++) {
        if (!is_uncertain(shares[i])) continue;
        left--;
        // Bernstein's bound passes over the many small functions that cannot matter.
        if (samples * square(precision) > 80 * (shares[i] * (1 - shares[i]) + precision / 3)) continue;
        risk += chance_of_at_most(samples * (shares[i] - precision) - 0.5, samples, shares[i]) +
                chance_of_at_most(samples * (1 - shares[i] - precision) - 0.5, samples, 1 - shares[i]);
    }
    return risk;
}

double chance_of_precision(const double *shares, size_t count, double precision, double samples) {
    return fmax(1 - risk_of(shares, count, precision, samples), 0);
}

double samples_for_precision(const double *shares, size_t count, double precision, double confidence) {
    double too_few = 1, enough = 100 / square(precision);
    while (enough > 1.0005 * too_few) {
        double middle = sqrt(too_few * enough);
        *(risk_of(shares, count, precision, middle) <= 1 - confidence ? &enough : &too_few) = middle;
    }
    return ceil(enough);
}

double samples_for_detection(double share, double confidence) {
    return fmax(ceil(log1p(-confidence) / log1p(-share)), 1);
}

size_t hardest_function_count(double confidence) {
    size_t hardest = 2;
    double most = square(gsl_cdf_ugaussian_Qinv((1 - confidence) / 2)) / 4;
    for (size_t count = 3; count <= 20; count++) {
        double n = (double)count,
               needed = square(gsl_cdf_ugaussian_Qinv((1 - confidence) / (2 * n))) * (n - 1) / (n * n);
        if (needed > most) most = needed, hardest = count;
    }
    return hardest;
}

// The highest count that has a chance of `tail` at most of something lower.
static uint64_t lowest_likely(uint64_t samples, double share, double tail) {
    uint64_t low = 0;
    for (uint64_t high = samples; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (chance_of_at_most((double)middle, (double)samples, share) <= tail)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

CountRange binomial_range(uint64_t samples, double share, double risk) {
    share = fmin(fmax(share, 0), 1);
    return (CountRange){lowest_likely(samples, share, risk / 2), samples - lowest_likely(samples, 1 - share, risk / 2)};
}
