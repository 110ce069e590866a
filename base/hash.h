// Fibonacci hashing: the high half of a product with 2^64 over the golden ratio depends on every bit of the other
// factor.
#pragma once

#include <stdint.h>

#define HASH_FACTOR 0x9e3779b97f4a7c15

static inline uint32_t hash_word(uint64_t word) {
    return (uint32_t)(word * HASH_FACTOR >> 32);
}
