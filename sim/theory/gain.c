// Harmonic k of a cycle W turns v = kT/W times between samples. With N = D/T samples in the window and jitter j:
//
//     s = sinc(2jv)    what is left of the harmonic after one random displacement
//     w = sinc(vN)     its mean over the window, which belongs to the truth and is no error
//
// docs/theory.md derives each case.
#include "sim/theory/gain.h"

#include "base/arithmetic.h"
#include "sim/theory/staggered_gain.h"

#include <complex.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_sf_expint.h>

enum { MOST_ALIASES = 512 };

typedef struct {
    double v, n, j, s, w;
    double alias;     // v less the nearest whole number
    double end_angle; // pi v N: the harmonic's phase at the window's end, seen from its middle
    uint64_t whole;   // a window has this many samples, or one more
    double fraction;  // of N
} Harmonic;

// k x / modulus less the nearest whole number, without rounding on the way.
static double off_whole(uint64_t k, Time x, Time modulus) {
    Time rest = (Time)((Wide)k * (Wide)x % (Wide)modulus);
    return (double)(rest > modulus / 2 ? rest - modulus : rest) / (double)modulus;
}

static double jitter_of(const Cadence *cadence) {
    return cadence->unit * UNIFORM_SPAN / 2 / (double)cadence->gap;
}

static Harmonic harmonic_of(const Aliasing *aliasing, uint64_t k) {
    Time gap = aliasing->cadence.gap;
    Harmonic h = {.v = (double)k * (double)gap / (double)aliasing->cycle,
                  .n = (double)aliasing->window / (double)gap,
                  .j = jitter_of(&aliasing->cadence),
                  .alias = off_whole(k, gap, aliasing->cycle),
                  .end_angle = 2 * M_PI * off_whole(k, aliasing->window, 2 * aliasing->cycle),
                  .whole = aliasing->window / gap,
                  .fraction = (double)(aliasing->window % gap) / (double)gap};
    h.s = sinc(2 * h.j * h.v);
    h.w = aliasing->window % aliasing->cycle ? sin(h.end_angle) / (M_PI * h.v * h.n) : 0;
    return h;
}

// The mean of the harmonic over `count` evenly spaced samples, seen from their middle.
static double dirichlet(const Harmonic *h, uint64_t count) {
    double sign = count % 2 == 0 && fmod(round(h->v - h->alias), 2) != 0 ? -1 : 1;
    return sign * sinc(h->alias * (double)count) / sinc(h->alias);
}

// Less twice the covariance of the samples' mean with the truth, plus the variance of the truth.
static double fixed_correction(const Harmonic *h, double skid_turn) {
    if (h->w == 0) return 0;
    double fewer = h->whole ? 1 - h->fraction : 0, more = h->fraction;
    double cross =
        fewer * dirichlet(h, h->whole) * sinc(h->v * fewer) + more * dirichlet(h, h->whole + 1) * sinc(h->v * more);
    return square(h->w) - 2 * h->w * skid_turn * cross / (fewer + more);
}

// The variance of the mean of `count` terms whose correlation at lag m is z^m, with z = s exp(2 pi i v).
static double wandering_mean(const Harmonic *h, double count) {
    double angle = 2 * M_PI * h->alias, real_gap = 1 - h->s + 2 * h->s * square(sin(angle / 2));
    double complex gap = real_gap - I * (h->s * sin(angle));
    double size = square(creal(gap)) + square(cimag(gap));
    if (size * count * count < 1e-8) return 1 - count * real_gap / 3;
    double fade = pow(h->s, count);
    double complex reach = fabs(fade) > 1e-12 ? 1 - fade * cexp(I * angle * count) : 1;
    return (count * (1 - square(h->s)) / size - 2 * creal((1 - gap) * reach * conj(gap * gap)) / square(size)) /
           square(count);
}

// The squared size of the harmonic, less its mean, at an end of the window.
static double end_power(const Harmonic *h) {
    return 1 - 2 * h->w * cos(h->end_angle) + square(h->w);
}

// A slow harmonic's error comes from the window's ends, which cut between samples. By Poisson's summation formula
// it is a sum over the aliases m. Jitter that adds up makes the two ends independent; a grid's blurs both.
typedef struct {
    int count; // 0 until they are first needed
    double weight[MOST_ALIASES];
    double complex coherence[MOST_ALIASES]; // of the two ends
    double rest;                            // of the sum, for each unit of end_power
} Aliases;

// All of a sampler's harmonics have the same.
static void find_aliases(Aliases *aliases, const Harmonic *h, bool sums) {
    double complex step = cexp(2 * M_PI * I * h->fraction), turn = 1;
    int m = 1;
    for (bool faded = false; m <= MOST_ALIASES && !faded; m++) {
        double blur = sinc(2 * h->j * m), coherence = sums ? pow(fabs(blur), h->n) : 1;
        turn *= step;
        aliases->weight[m - 1] = sums ? 2 : 2 * square(blur);
        aliases->coherence[m - 1] = coherence * turn;
        faded = m >= 3 && (sums ? coherence < 1e-3 : h->j * m > 1);
    }
    aliases->count = m - 1;
    aliases->rest = sums || h->j * m <= 1 ? 4 / (m - 0.5) : 0;
}

static double end_error(const Harmonic *h, Aliases *aliases, bool sums) {
    if (aliases->count == 0) find_aliases(aliases, h, sums);
    double cosine = cos(h->end_angle), sine = sin(h->end_angle), total = aliases->rest * end_power(h);
    for (int m = 1; m <= aliases->count; m++) {
        double complex coherence = aliases->coherence[m - 1];
        for (int sign = -1; sign <= 1; sign += 2) {
            // With a = x + iy, this is |a|^2 less the real part of a^2 times the coherence, or its conjugate for m > 0.
            double size = 1 / (h->v - sign * m), x = cosine * size + h->w / (sign * m), y = sine * size;
            total += aliases->weight[m - 1] *
                     (x * x + y * y - (x * x - y * y) * creal(coherence) - 2 * x * y * sign * cimag(coherence));
        }
    }
    return total / square(2 * M_PI * h->n);
}

static double jitter_gain(const Harmonic *h, Aliases *aliases) {
    if (h->v >= 0.5) {
        double fewer = wandering_mean(h, (double)h->whole);
        return h->fraction ? fewer + h->fraction * (wandering_mean(h, (double)h->whole + 1) - fewer) : fewer;
    }
    double density = (1 - square(h->s)) / (square(1 - h->s) + 4 * h->s * square(sin(M_PI * h->v)));
    return (1 - square(h->w)) * (isfinite(density) ? density : 0) / h->n + end_error(h, aliases, true);
}

static double grid_gain(const Harmonic *h, Aliases *aliases) {
    double scatter = (1 - square(h->s)) * (1 - square(h->w)) / h->n + 2 * h->j / 3 * end_power(h) / square(h->n);
    if (h->v < 0.5) return scatter + end_error(h, aliases, false);
    return scatter + square(h->s) * ((1 - h->fraction) * square(dirichlet(h, h->whole)) +
                                     h->fraction * square(dirichlet(h, h->whole + 1)));
}

// The mean of 1 / count, for a Poisson count above 0: (Ei(n) - ln n - Euler's constant) / (e^n - 1).
static double poisson_gain(double n) {
    return (gsl_sf_expint_Ei_scaled(n) - exp(-n) * (log(n) + M_EULER)) / -expm1(-n);
}

static double harmonic_gain(const Aliasing *aliasing, Aliases *aliases, uint64_t harmonic) {
    Harmonic h = harmonic_of(aliasing, harmonic);
    const Cadence *cadence = &aliasing->cadence;
    // Skid shifts the samples' window against the truth's.
    double skid_turn = aliasing->skid ? cos(2 * M_PI * off_whole(harmonic, aliasing->skid, aliasing->cycle)) : 1;
    if (cadence_is_even(cadence)) return fixed_correction(&h, skid_turn);
    double k = cadence->timers;
    double gain = k > 0                               ? staggered_gain(k * h.v, h.n / k, h.w, cos(h.end_angle)) / k
                  : cadence->draw == DRAW_EXPONENTIAL ? (1 - square(h.w)) * poisson_gain(h.n)
                  : cadence->sums                     ? jitter_gain(&h, aliases)
                                                      : grid_gain(&h, aliases);
    return gain + 2 * square(h.w) * (1 - skid_turn);
}

void harmonic_gains(const Aliasing *aliasing, uint64_t first, size_t count, double *gains) {
    Aliases aliases;
    aliases.count = 0;
    for (size_t i = 0; i < count; i++) gains[i] = harmonic_gain(aliasing, &aliases, first + i);
}

GainTail gain_beyond(const Aliasing *aliasing, uint64_t harmonic) {
    Harmonic h = harmonic_of(aliasing, harmonic);
    const Cadence *cadence = &aliasing->cadence;
    double w = aliasing->window % aliasing->cycle ? fmin(1, 1 / (M_PI * h.v * h.n)) : 0;
    double shifted = aliasing->skid ? 4 * square(w) : 0;
    if (cadence->timers) return (GainTail){1 / h.n, staggered_gain_spread(cadence->timers * h.v) / h.n + shifted};
    if (cadence->draw == DRAW_NONE) return (GainTail){0, square(w) + shifted + (h.fraction ? 2 * w : 0)};
    if (cadence->draw == DRAW_EXPONENTIAL) return (GainTail){poisson_gain(h.n), square(w) / h.n + shifted};
    double s = h.j * h.v < 0.4 ? h.s : 1 / (2 * M_PI * h.j * h.v); // no later |s| is larger
    return (GainTail){1 / h.n, shifted + (cadence->sums ? fmin(1, 2 * s / (1 - s) / h.n) : square(s))};
}
