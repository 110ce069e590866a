// Small pieces of arithmetic that C lacks.
#pragma once

#include <math.h>
#include <stdint.h>

typedef unsigned __int128 Wide;

// The number that fractions approach most slowly, so its multiples spread most evenly.
#define GOLDEN_FRACTION 0.6180339887498949

#define INLINE static inline __attribute__((always_inline))

// For a static function whose loops gain from wider vectors. Each version gives the same bits. No two may share a name,
// since clang exports it.
#ifdef __x86_64__
#define WIDE_LOOPS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_LOOPS
#endif

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

// The same as a cast, which before AVX-512 would keep a loop from being vectorized. Each half is put in the low bits of
// a power of two, and the powers are taken off again.
static inline double count_to_double(uint64_t count) {
    typedef union {
        uint64_t bits;
        double value;
    } Bits;
    Bits high = {count >> 32 | (Bits){.value = 0x1p84}.bits},
         low = {(count & UINT32_MAX) | (Bits){.value = 0x1p52}.bits};
    return high.value - (0x1p84 + 0x1p52) + low.value;
}

static inline double square(double x) {
    return x * x;
}

// sin(pi x) / (pi x). Whole turns come off exactly, where sin would take long over them.
static inline double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * (x - 2 * rint(x / 2))) / (M_PI * x);
}
