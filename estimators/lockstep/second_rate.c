// The rate at which to record again, to see whether a suspected lock is real.
#include "estimators/lockstep.h"

#include "base/arithmetic.h"

enum { MOST_RATES_TRIED = 500, MOST_DENOMINATOR = 100 };

// How far a ratio keeps from simple fractions: the least q |q ratio - p|. The golden ratio does best, with 0.38.
static double distance_from_fractions(double ratio, uint64_t most_denominator) {
    double least = 1;
    for (uint64_t q = 1; q <= most_denominator; q++)
        least = fmin(least, (double)q * fabs(remainder((double)q * ratio, 1)));
    return least;
}

// Near the golden section of the first rate, with no factor of it, nor of loops of a round length or of 60 Hz.
double lockstep_second_rate_hz(double gap_ns) {
    uint64_t first = (uint64_t)fmin(fmax(round(1e9 / gap_ns), 1), 1e9), best = 0;
    uint64_t lowest = MAX(first * 3 / 5, 2), highest = lowest + MIN(first / 10, MOST_RATES_TRIED);
    double farthest = -1;
    for (uint64_t rate = lowest; rate <= highest || best == 0; rate++) {
        double distance = distance_from_fractions((double)first / (double)rate, MIN(rate / 2, MOST_DENOMINATOR));
        if (greatest_common_divisor(rate, 30 * first) > 1 || distance <= farthest) continue;
        farthest = distance;
        best = rate;
    }
    return (double)best;
}
