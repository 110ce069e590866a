// Given their sum n, one of two Poisson counts is binomial, and its odds are the ratio of their means (Przyborowski and
// Wilenski 1940). The binomial's tail is bounded by a normal one (Zubkov and Serov 2013):
//
//     P(k or more) <= Q(sqrt(2 n H((k - 1) / n, p))),   H(x, p) = x log(x / p) + (1 - x) log((1 - x) / (1 - p))
//
// The limit is the p at which that root is z. It is never inside Clopper and Pearson's, however far out in the tail,
// and takes a few Newton steps, where a beta quantile is too slow for every function of a large profile.
// Check value: 200 against 100 at z = 1.96 gives 1.5551, where Clopper and Pearson's is 1.5655.
#include "estimators/count_ratio.h"

#include <math.h>

enum { MOST_STEPS = 50 };

double lowest_log_count_ratio(double count, double other, double z) {
    if (count <= 1) return -INFINITY;
    double hits = count - 1, misses = other + 1, all = hits + misses;
    // n H, as a function of the shift in the rarer outcome's log odds, keeps its digits at any size.
    double rarer = fmin(hits, misses), direction = hits <= misses ? -1 : 1;
    double shift = direction * z * sqrt(1 / hits + 1 / misses);
    for (int i = 0; i < MOST_STEPS; i++) {
        double growth = expm1(shift), scaled = rarer / all * growth;
        double step = (all * log1p(scaled) - rarer * shift - z * z / 2) / (rarer * (growth - scaled) / (1 + scaled));
        if (!(fabs(step) > 1e-7 * fabs(shift))) break;
        shift -= step;
    }
    return log(hits / misses) - fabs(shift);
}
