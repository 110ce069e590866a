// A program's steps look like a Markov chain (Anderson and Goodman, "Statistical inference about Markov chains", 1957).
// A function of share p is left with the same chance h at every sample, so its stays have the variance (1 - h) / h^2.
// With r = 1 - h / (1 - p), its label changes (1 + r) times as often over two samples as over one.
//
// A lock fails one test or the other. If it creeps, its stays are all alike. If it wanders, it flickers at each edge,
// and the ratio falls short of 1 + r by about 2 r^3 / 3 or more.
//
// Check value: a 50% function under a random walk of 0.15 loops a sample has r = 0.53 and a ratio of 1.44.
#include "estimators/stays.h"

#include "base/arithmetic.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Interrupts and start-up put this much of a real profile into functions that are no part of any loop, and little into
// each. They must not hide a lock by breaking its stays.
#define MOST_STRAYS 0.025
#define MOST_STRAYS_EACH 0.005
// Halfway between a Markov chain's shortfall and a lock's.
#define FLICKER (1.0 / 3)
// A lock that falls short by less has a design effect of about 1.7 at most, and noise would decide.
#define FAINT_FLICKER 0.02
// Below this share of a Markov chain's variance, stays are as regular as a creeping lock's.
#define REGULAR 0.05

enum { PART = 4096, WORD = 64, BEHIND = 2 };

typedef struct {
    int64_t stays[SYMBOL_COUNT];
    int64_t squares; // of the lengths of the stays that have ended
    int64_t changes_over_two;
    int64_t samples, stay_start;
} StayCounts;

// Bit i is set where symbols[i] differs from the one `lag` before.
INLINE uint64_t changes_in_word(const Symbol *symbols, size_t lag) {
    uint64_t changes = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t i = 0; i < WORD; i += sizeof(__m128i)) {
        __m128i same = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(symbols + i)),
                                      _mm_loadu_si128((const void *)(symbols + i - lag)));
        changes |= (uint64_t)(uint16_t)~_mm_movemask_epi8(same) << i;
    }
#else
    for (size_t i = 0; i < WORD; i++) changes |= (uint64_t)(symbols[i] != (symbols - lag)[i]) << i;
#endif
    return changes;
}

// The BEHIND symbols before these can be read, and so can a word after them.
WIDE_LOOPS static void count_part(const Symbol *symbols, size_t length, StayCounts *counts) {
    int64_t start = counts->stay_start - counts->samples, squares = 0, over_two = 0;
    for (size_t word = 0; word < length; word += WORD) {
        uint64_t used = length - word < WORD ? ((uint64_t)1 << (length - word)) - 1 : UINT64_MAX;
        over_two += __builtin_popcountll(changes_in_word(symbols + word, 2) & used);
        for (uint64_t changes = changes_in_word(symbols + word, 1) & used; changes; changes &= changes - 1) {
            int64_t place = (int64_t)word + __builtin_ctzll(changes);
            counts->stays[symbols[place]]++;
            squares += (place - start) * (place - start);
            start = place;
        }
    }
    counts->squares += squares;
    counts->changes_over_two += over_two;
    counts->stay_start = counts->samples + start;
    counts->samples += (int64_t)length;
}

static void count_stays(const Sequence *sequence, const bool *skipped, StayCounts *counts) {
    bool skips = sequence->samples < (double)sequence->length;
    for (size_t symbol = 0; symbol < SYMBOL_BLANK; symbol++) skips |= skipped[symbol] & (sequence->counts[symbol] > 0);
    Symbol kept[BEHIND + PART + WORD] = {SYMBOL_BLANK, SYMBOL_BLANK};
    for (size_t done = 0, part; (part = MIN(sequence->length - done, PART)) > 0; done += part) {
        const Symbol *symbols = sequence->symbols + done;
        size_t length = skips ? 0 : part;
        memcpy(kept + BEHIND, symbols, length);
#pragma GCC unroll 8
        for (size_t i = length; i < part; i++) {
            Symbol symbol = symbols[i];
            kept[BEHIND + length] = symbol;
            length += !skipped[symbol];
        }
        count_part(kept + BEHIND, length, counts);
        memmove(kept, kept + length, BEHIND);
    }
    counts->squares += (counts->samples - counts->stay_start) * (counts->samples - counts->stay_start);
}

Stays measure_stays(const Sequence *sequence) {
    bool skipped[SYMBOL_COUNT];
    double strays = 0;
    for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        skipped[symbol] = sequence->counts[symbol] < MOST_STRAYS_EACH * sequence->samples;
        strays += skipped[symbol] ? sequence->counts[symbol] : 0;
    }
    for (size_t symbol = 0; strays > MOST_STRAYS * sequence->samples && symbol < SYMBOL_BLANK; symbol++)
        skipped[symbol] = false;

    StayCounts counts = {0};
    count_stays(sequence, skipped, &counts);

    double squares = (double)counts.squares, variance = squares;
    double stays = 0, markov_variance = 0, markov_over_two = 0, most = 0, next_most = 0;
    for (size_t symbol = 0; symbol < SYMBOL_BLANK; symbol++) {
        if (counts.stays[symbol] == 0) continue;
        double count = (double)counts.stays[symbol], mean = sequence->counts[symbol] / count;
        stays += count;
        next_most = fmax(next_most, fmin(most, count));
        most = fmax(most, count);
        variance -= count * mean * mean;
        markov_variance += count * mean * (mean - 1);
        markov_over_two += count * (2 - 1 / mean / (1 - sequence->counts[symbol] / sequence->samples));
    }
    double shortfall = (markov_over_two - (double)counts.changes_over_two) / stays;
    double correlation = 1 - stays / sequence->samples / sequence->sill;
    // A lock that a pause shifts changes its label only by way of that pause, which then has every other stay.
    bool paused = 2 * most + 1 >= stays && 1.1 * next_most + 1 < most;
    return (Stays){squares / sequence->samples, !paused &&
                                                    shortfall < fmax(FLICKER * pow(correlation, 3), FAINT_FLICKER) &&
                                                    variance > REGULAR * markov_variance};
}

// Two guesses at each label are compared: the sample before it, and the last one at the same phase. Unless phase
// matters, the second is older, and can beat neither the first nor chance.
bool phase_decides_label(const Sequence *sequence, const uint8_t *phases) {
    Symbol at_phase[256], before = SYMBOL_BLANK;
    memset(at_phase, SYMBOL_BLANK, sizeof at_phase);
    uint8_t phase_before = 0;
    size_t guesses = 0, wrong_by_phase = 0, wrong_by_order = 0;
    for (size_t i = 0; i < sequence->length; i++) {
        Symbol symbol = sequence->symbols[i];
        if (symbol == SYMBOL_BLANK) continue;
        bool differs = phases[i] != phase_before && at_phase[phases[i]] != SYMBOL_BLANK;
        guesses += differs;
        wrong_by_phase += differs & (symbol != at_phase[phases[i]]);
        wrong_by_order += differs & (symbol != before);
        before = at_phase[phases[i]] = symbol;
        phase_before = phases[i];
    }
    double wrong = (double)wrong_by_phase, expected = fmin((double)wrong_by_order, sequence->sill * (double)guesses);
    return expected - wrong > STANDARD_ERRORS * sqrt(expected + wrong);
}
