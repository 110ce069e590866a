// The timers' phases are independent, so their errors' variances add. Take one whose rate is x times the mean, and a
// harmonic that turns M times in a mean period, of which the window holds n. By Poisson's summation formula its part is
//
//     g = x^2 sum over m != 0 of (sinc(n (M - m x)) - w sinc(n m x))^2,
//
// to be averaged over x, which is uniform. Each alias m that some x can reach adds a peak of area 2 M^2 / (m^3 n).
//
// Check value: at M = 8 the aliases 7 to 10 give n g = 0.927, where independent samples have 1.
#include "sim/theory/staggered_gain.h"

#include "base/arithmetic.h"
#include "sim/samplers/staggered.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_sf_expint.h>

#define SLOWEST (1 - STAGGERED_SPREAD)
#define FASTEST (1 + STAGGERED_SPREAD)
// Below this many turns, no alias comes near its peak. Above the other, the peaks are too many to tell apart.
#define FEWEST_ALIASED_TURNS 0.5
#define MOST_ALIASED_TURNS 256
#define FAR_ANGLE 1e3

// Gauss and Legendre's three points, for the mean over x of something smooth.
static const struct {
    double x, weight;
} RATES[] = {{1 - 0.7745966692414834 * STAGGERED_SPREAD, 5.0 / 18},
             {1, 8.0 / 18},
             {1 + 0.7745966692414834 * STAGGERED_SPREAD, 5.0 / 18}};

// Far from every peak the sines' squares average 1/2, and the sum over m has a closed form in a = pi M / x.
static double error_of_ends(double turns, double samples, double mean, double end) {
    double sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(RATES); i++) {
        double a = M_PI * turns / RATES[i].x;
        bool tiny = a < 0.01; // where the closed form cancels
        double own = tiny ? 1.0 / 3 + a * a / 15 : 1 / square(sin(a)) - 1 / (a * a);
        double cross = tiny ? 1.0 / 3 + a * a / 45 : (1 / a - 1 / tan(a)) / a;
        sum += RATES[i].weight * (own / 2 - mean * end * cross + square(mean) / 6);
    }
    return sum / square(samples);
}

// An antiderivative of (c - y)^2 sinc(y)^2.
static double peak_integral(double c, double y) {
    double angle = 2 * M_PI * y, size = fabs(angle), sine = sin(angle), cosine = cos(angle);
    // Far out, two terms of the asymptotic series (Abramowitz and Stegun 5.2.34) give Si and Ci in full, and sooner.
    double r = 1 / angle, f = r * (1 - 2 * r * r), g = r * r * (1 - 6 * r * r);
    double si = size > FAR_ANGLE ? copysign(M_PI_2, angle) - f * cosine - g * sine : gsl_sf_Si(angle);
    double cin = size > 1e-6 ? M_EULER + log(size) - (size > FAR_ANGLE ? f * sine - g * cosine : gsl_sf_Ci(size)) : 0;
    return square(c) * (si / M_PI - y * square(sinc(y))) - c * cin / square(M_PI) +
           (angle - sine) / (4 * M_PI * square(M_PI));
}

double staggered_gain(double turns, double samples, double mean, double end) {
    if (turns < FEWEST_ALIASED_TURNS) return error_of_ends(turns, samples, mean, end);
    if (turns > MOST_ALIASED_TURNS) return 1 / samples;
    int first = MAX((int)(turns / FASTEST) - 1, 1), last = (int)(turns / SLOWEST) + 2;
    double c = turns * samples, sum = 0;
    for (int m = first; m <= last; m++) {
        double scale = m * samples;
        sum += (peak_integral(c, c - scale * SLOWEST) - peak_integral(c, c - scale * FASTEST)) /
               (2 * STAGGERED_SPREAD * scale * square(scale));
    }
    // The other aliases are far from their peaks, and an integral over m does for their sum.
    for (size_t i = 0; i < G_N_ELEMENTS(RATES); i++) {
        double at = turns / RATES[i].x, below = first > 1 ? 1 / (at - first + 0.5) - 1 / square(at) : 1 / (at + 0.5);
        sum += RATES[i].weight * (below + 1 / (last + 0.5 - at)) / (2 * square(M_PI * samples));
    }
    return sum;
}

// The peaks at the two ends of the range of x may count or not.
double staggered_gain_spread(double turns) {
    return (pow(FASTEST, 3) + pow(SLOWEST, 3)) / (4 * STAGGERED_SPREAD * fmax(turns, 1));
}
