// A run's labels in order, a byte each, so that vectors count and compare many at once.
#pragma once

#include "base/arithmetic.h"
#include "samples/labels.h"

// Beyond 255 labels some share a symbol, and match by chance at every lag alike.
typedef uint8_t Symbol;
enum { SYMBOL_BLANK = 255, SYMBOL_COUNT = 256 };

// Whoever reads symbols may read this many past the last.
enum { SYMBOL_ROW = 32, SYMBOLS_READ_PAST = 2 * SYMBOL_ROW };
typedef Symbol SymbolRow __attribute__((vector_size(SYMBOL_ROW), aligned(1), may_alias));

static inline Symbol symbol_of(Label label) {
    return label == LABEL_NONE ? SYMBOL_BLANK : MIN(label & UINT8_MAX, SYMBOL_BLANK - 1);
}

// How many symbols, from 0 up, stand for these labels.
static inline size_t alphabet_of(const Labels *labels) {
    return MIN(labels->count, SYMBOL_BLANK);
}

// Sets counts[s], for each s of the alphabet, to how many of the symbols are s.
void symbols_count(const Symbol *symbols, size_t length, size_t alphabet, uint32_t *counts);

// The same for those that the next symbol repeats.
void symbols_count_repeats(const Symbol *symbols, size_t length, size_t alphabet, uint32_t *counts);

typedef struct {
    double pairs, differing;
} SymbolPairs;

// Compares each symbol with the one `lag` later, where neither is blank.
SymbolPairs symbols_compare(const Symbol *symbols, size_t length, size_t lag, bool has_blanks);
