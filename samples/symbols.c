#include "samples/symbols.h"

#include <string.h>

// A byte of a row can count this many symbols before it overflows.
enum { LONGEST_BLOCK = 254 * SYMBOL_ROW };
// Looking for a symbol in vectors pays for so few of them, each in at least so many symbols.
enum { MOST_SOUGHT = 32, FEWEST_FOR_EACH = 8, SOUGHT_AT_ONCE = 4 };

static const SymbolRow PLACES = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

#define ROW_AT(symbols) (*(const SymbolRow *)(symbols))
// Blanks from the given place on.
#define BLANKS_FROM(place) ((SymbolRow)(PLACES >= (Symbol)MIN(place, SYMBOL_ROW)))

INLINE uint32_t sum_row(const SymbolRow *row) {
    typedef uint64_t Words __attribute__((vector_size(SYMBOL_ROW)));
    Words pairs = ((Words)*row & 0x00ff00ff00ff00ff) + ((Words)*row >> 8 & 0x00ff00ff00ff00ff);
    return (pairs[0] + pairs[1] + pairs[2] + pairs[3]) * 0x0001000100010001 >> 48;
}

INLINE void seek_in_row(const Symbol *symbols, const SymbolRow *blanks, bool repeats, Symbol first, SymbolRow *found) {
    SymbolRow row = ROW_AT(symbols) | *blanks;
    if (repeats) row |= (SymbolRow)(row != ROW_AT(symbols + 1));
#pragma GCC unroll 4
    for (size_t k = 0; k < SOUGHT_AT_ONCE; k++) found[k] -= (SymbolRow)(row == (Symbol)(first + k));
}

INLINE void count_by_seeking(const Symbol *symbols, size_t length, size_t alphabet, bool repeats, uint32_t *counts) {
    for (size_t first = 0; first < alphabet; first += SOUGHT_AT_ONCE) {
        uint32_t sums[SOUGHT_AT_ONCE] = {0};
        for (size_t i = 0, end; (end = MIN(i + LONGEST_BLOCK, length)) > i;) {
            SymbolRow found[SOUGHT_AT_ONCE] = {{0}}, none = {0};
            for (; i + SYMBOL_ROW < end; i += SYMBOL_ROW) seek_in_row(symbols + i, &none, repeats, first, found);
            SymbolRow past_end = BLANKS_FROM(end - i);
            seek_in_row(symbols + i, &past_end, repeats, first, found);
            i = end;
#pragma GCC unroll 4
            for (size_t k = 0; k < SOUGHT_AT_ONCE; k++) sums[k] += sum_row(&found[k]);
        }
        for (size_t k = 0; k < SOUGHT_AT_ONCE && first + k < alphabet; k++) counts[first + k] = sums[k];
    }
}

// There are two sets of counts, so that a stretch of one symbol waits less on itself.
INLINE void count_one_by_one(const Symbol *symbols, size_t length, size_t alphabet, bool repeats, uint32_t *counts) {
    uint32_t halves[2][SYMBOL_COUNT] = {{0}};
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + 2 <= length; i += 2) {
        Symbol even = symbols[i], odd = symbols[i + 1];
        halves[0][even] += !repeats || even == odd;
        halves[1][odd] += !repeats || odd == symbols[i + 2];
    }
    if (i < length) halves[0][symbols[i]] += !repeats || symbols[i] == symbols[i + 1];
#pragma omp simd
    for (size_t symbol = 0; symbol < alphabet; symbol++) counts[symbol] = halves[0][symbol] + halves[1][symbol];
}

INLINE void count(const Symbol *symbols, size_t length, size_t alphabet, bool repeats, uint32_t *counts) {
    if (alphabet <= MIN(MOST_SOUGHT, length / FEWEST_FOR_EACH))
        count_by_seeking(symbols, length, alphabet, repeats, counts);
    else
        count_one_by_one(symbols, length, alphabet, repeats, counts);
}

WIDE_LOOPS static void count_either(const Symbol *symbols, size_t length, size_t alphabet, bool repeats,
                                    uint32_t *counts) {
    if (repeats)
        count(symbols, length, alphabet, true, counts);
    else
        count(symbols, length, alphabet, false, counts);
}

void symbols_count(const Symbol *symbols, size_t length, size_t alphabet, uint32_t *counts) {
    count_either(symbols, length, alphabet, false, counts);
}

void symbols_count_repeats(const Symbol *symbols, size_t length, size_t alphabet, uint32_t *counts) {
    count_either(symbols, length - (length > 0), alphabet, true, counts);
}

typedef struct {
    SymbolRow absent, alike; // an absent pair counts as alike too
} PairCounts;

INLINE void compare_row(const Symbol *symbols, size_t lag, const SymbolRow *past_end, bool has_blanks,
                        PairCounts *counts) {
    SymbolRow earlier = ROW_AT(symbols), later = ROW_AT(symbols + lag), absent = *past_end;
    if (has_blanks) absent |= (SymbolRow)((earlier == SYMBOL_BLANK) | (later == SYMBOL_BLANK));
    counts->absent -= absent;
    counts->alike -= absent | (SymbolRow)(earlier == later);
}

// Rows take turns between two counts, each of which would otherwise wait on itself.
INLINE SymbolPairs compare(const Symbol *symbols, size_t count, size_t lag, bool has_blanks) {
    size_t i = 0, absent = 0, alike = 0;
    for (size_t end; (end = MIN(i + LONGEST_BLOCK, count)) > i;) {
        PairCounts even = {{0}, {0}}, odd = even;
        SymbolRow none = {0};
#pragma GCC unroll 2
        for (; i + 2 * (size_t)SYMBOL_ROW <= end; i += 2 * (size_t)SYMBOL_ROW) {
            compare_row(symbols + i, lag, &none, has_blanks, &even);
            compare_row(symbols + i + SYMBOL_ROW, lag, &none, has_blanks, &odd);
        }
        for (; i < end; i += SYMBOL_ROW) {
            SymbolRow past_end = BLANKS_FROM(end - i);
            compare_row(symbols + i, lag, &past_end, has_blanks, &even);
        }
        even = (PairCounts){even.absent + odd.absent, even.alike + odd.alike};
        absent += sum_row(&even.absent);
        alike += sum_row(&even.alike);
    }
    return (SymbolPairs){(double)(i - absent), (double)(i - alike)};
}

WIDE_LOOPS static SymbolPairs compare_either(const Symbol *symbols, size_t count, size_t lag, bool has_blanks) {
    return has_blanks ? compare(symbols, count, lag, true) : compare(symbols, count, lag, false);
}

SymbolPairs symbols_compare(const Symbol *symbols, size_t length, size_t lag, bool has_blanks) {
    return compare_either(symbols, length - MIN(lag, length), lag, has_blanks);
}
