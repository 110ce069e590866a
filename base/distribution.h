// A time that is constant or drawn at random. The zeroed struct is the constant 0.
#pragma once

#include "base/random.h"
#include "base/units.h"

typedef enum {
    DISTRIBUTION_CONSTANT,
    DISTRIBUTION_UNIFORM,
    DISTRIBUTION_EXPONENTIAL,
    DISTRIBUTION_NORMAL,
    DISTRIBUTION_LOGNORMAL
} DistributionKind;

typedef struct {
    DistributionKind kind;
    Time first, second;      // as written: LOW and HIGH, or MEAN and SD
    double log_mean, log_sd; // of a lognormal's logarithm
    double median;           // a lognormal's
} Distribution;

// A distribution without spread comes out as a constant.
Distribution distribution_of(DistributionKind kind, Time first, Time second);

static inline Distribution constant_time(Time time) {
    return (Distribution){.first = time};
}

static inline bool distribution_is_random(const Distribution *distribution) {
    return distribution->kind != DISTRIBUTION_CONSTANT;
}

static inline bool distribution_is_zero(const Distribution *distribution) {
    return !distribution_is_random(distribution) && distribution->first == 0;
}

bool parse_distribution(const char *text, Distribution *distribution, GError **error);

// The same for amounts in other units, which `parse_amount` reads.
bool parse_distribution_with(bool (*parse_amount)(const char *, Time *, GError **), const char *text,
                             Distribution *distribution, GError **error);

// As parse_distribution reads it. The caller frees it.
char *distribution_text(const Distribution *distribution);

// In picoseconds. A normal's are those left after its negative draws are redrawn.
double distribution_mean(const Distribution *distribution);
double distribution_sd(const Distribution *distribution);

Time distribution_draw(const Distribution *distribution, Random *random);

// The same, with no call for a constant.
static inline Time distribution_time(const Distribution *distribution, Random *random) {
    return distribution_is_random(distribution) ? distribution_draw(distribution, random) : distribution->first;
}

static inline Time round_to_time(double time) {
    double half_up = time + 0.5;
    return half_up < (double)LONGEST_TIME ? (Time)half_up : LONGEST_TIME;
}

// The length of the draw in progress at a random instant, which favours long ones.
Time distribution_draw_in_progress(const Distribution *distribution, Random *random);
