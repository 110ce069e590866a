// Random times that depend on a key and their own number alone, so they can be drawn one by one or in vector lanes, in
// any order. They use only arithmetic that IEEE 754 rounds exactly, and so are the same bits either way.
//
// A draw has about seven digits. An exponential one reaches 22 times its mean, and a normal one 6.6 standard
// deviations.
#pragma once

#include "base/arithmetic.h"
#include "base/distribution.h"

#define WEYL_STEP 0x9e3779b9U

// A keyed hash of a Weyl sequence, in the manner of SplitMix, with multipliers from Wellons's hash prospector.
// Adding the input back keeps it from being a permutation, which would never repeat a value. For a number or a vector.
#define SCRAMBLE(weyl, key)                                                                                            \
    ({                                                                                                                 \
        typeof(weyl) mixed = ((weyl) ^ (weyl) >> 16) * 0x21f0aaadU ^ (key);                                            \
        (mixed ^ mixed >> 15) * 0x735a2d97U + (weyl);                                                                  \
    })

// log x = e log 2 + 2 atanh((m - 1) / (m + 1)) for x = 2^e m, with m within a factor of sqrt 2 of 1.
// Four terms of the series leave 3e-8. For numbers or vectors.
#define ROOT_HALF_BITS 0x3f3504f3
#define LOGARITHM(e, m)                                                                                                \
    ({                                                                                                                 \
        typeof(m) z = (-1 + (m)) / (1 + (m)), zz = z * z;                                                              \
        0.69314718F * (e) + z *(2 + zz * (2.0F / 3 + zz * (2.0F / 5 + zz * (2.0F / 7))));                              \
    })

typedef union {
    float value;
    uint32_t bits;
} FloatBits;

INLINE uint32_t numbered_bits(uint64_t key, uint32_t number) {
    uint32_t weyl = (uint32_t)key + number * WEYL_STEP;
    return SCRAMBLE(weyl, (uint32_t)(key >> 32));
}

// An unrelated key, for a draw's second number or second try.
INLINE uint64_t next_key(uint64_t key) {
    return random_bits(&(Random){key});
}

INLINE bool numbered_chance(double chance, uint64_t key, uint32_t number) {
    return numbered_bits(key, number) < (uint32_t)(chance * 0x1p32);
}

INLINE float unit_exponential(uint32_t bits) {
    FloatBits uniform = {((float)(int32_t)(bits >> 1) + 0.5F) * 0x1p-31F};
    int32_t exponent = ((int32_t)uniform.bits - ROOT_HALF_BITS) >> 23;
    float mantissa = (FloatBits){.bits = uniform.bits - ((uint32_t)exponent << 23)}.value;
    return -LOGARITHM((float)exponent, mantissa);
}

// Box and Muller (1958): sqrt(2 E) sin(a), with a uniform within a quarter turn of 0. Taylor's series leaves 6e-8.
INLINE float unit_normal(uint64_t key, uint32_t number) {
    float a = (float)(int32_t)numbered_bits(next_key(key), number) * (float)(M_PI * 0x1p-32), aa = a * a;
    float high = 1.0F / 5040 - aa * (1.0F / 362880 - aa * (1.0F / 39916800));
    float sine = a * (1 - aa * (1.0F / 6 - aa * (1.0F / 120 - aa * high)));
    return __builtin_sqrtf(2 * unit_exponential(numbered_bits(key, number))) * sine;
}

// e^x = 2^k e^r, with r within log(2) / 2 of 0, where Taylor's series leaves 5e-9. For |x| under 87.
INLINE float exponential_of(float x) {
    float k = x * (float)M_LOG2E + 0x1.8p23F - 0x1.8p23F, r = x - k * (float)M_LN2;
    float high = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
    FloatBits power = {1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * high)))};
    power.bits += (uint32_t)(int32_t)k << 23;
    return power.value;
}

// What a draw needs of a distribution.
typedef struct {
    double offset, scale;
    float log_sd;
} DrawScale;

INLINE DrawScale draw_scale(const Distribution *time) {
    double first = (double)time->first, second = (double)time->second;
    if (time->kind == DISTRIBUTION_UNIFORM) return (DrawScale){(first + second) / 2, (second - first) * 0x1p-32, 0};
    if (time->kind == DISTRIBUTION_NORMAL) return (DrawScale){first, second, 0};
    return (DrawScale){0, time->kind == DISTRIBUTION_LOGNORMAL ? time->median : first, (float)time->log_sd};
}

// In whole picoseconds. A normal one may be negative, and is then to be tried again.
INLINE double numbered_try(DistributionKind kind, DrawScale scale, uint64_t key, uint32_t number) {
    double time = kind == DISTRIBUTION_UNIFORM  ? scale.offset + scale.scale * (int32_t)numbered_bits(key, number)
                  : kind == DISTRIBUTION_NORMAL ? scale.offset + scale.scale * unit_normal(key, number)
                  : kind == DISTRIBUTION_LOGNORMAL
                      ? scale.scale * exponential_of(scale.log_sd * unit_normal(key, number))
                      : scale.scale * unit_exponential(numbered_bits(key, number));
    return time + 0x1.8p52 - 0x1.8p52;
}

// For a distribution that is random.
static inline Time numbered_time(const Distribution *distribution, uint64_t key, uint32_t number) {
    for (;; key = next_key(~key)) {
        double time = numbered_try(distribution->kind, draw_scale(distribution), key, number);
        if (time >= 0) return time < (double)LONGEST_TIME ? (Time)time : LONGEST_TIME;
    }
}

// The draws first, first + stride, first + 2 stride... under a key.
typedef struct {
    uint64_t key;
    uint32_t first, stride;
} Numbering;

INLINE void try_each(DistributionKind kind, DrawScale scale, Numbering numbering, size_t count, double *times) {
    uint32_t number = numbering.first;
    uint64_t key = numbering.key;
#pragma omp simd linear(number : numbering.stride)
    for (size_t i = 0; i < count; i++) {
        times[i] = kind == DISTRIBUTION_CONSTANT ? scale.scale : numbered_try(kind, scale, key, number);
        number += numbering.stride;
    }
}

// Many at once, in vectors. A loop is compiled apart for each kind.
INLINE void numbered_times(const Distribution *time, Numbering numbering, size_t count, double *times) {
    DrawScale scale = draw_scale(time);
    if (time->kind == DISTRIBUTION_CONSTANT) try_each(DISTRIBUTION_CONSTANT, scale, numbering, count, times);
    if (time->kind == DISTRIBUTION_UNIFORM) try_each(DISTRIBUTION_UNIFORM, scale, numbering, count, times);
    if (time->kind == DISTRIBUTION_EXPONENTIAL) try_each(DISTRIBUTION_EXPONENTIAL, scale, numbering, count, times);
    if (time->kind == DISTRIBUTION_LOGNORMAL) try_each(DISTRIBUTION_LOGNORMAL, scale, numbering, count, times);
    if (time->kind != DISTRIBUTION_NORMAL) return;
    try_each(DISTRIBUTION_NORMAL, scale, numbering, count, times);
    for (uint32_t i = 0; i < count; i++)
        if (times[i] < 0) times[i] = (double)numbered_time(time, numbering.key, numbering.first + i * numbering.stride);
}
