// A program's steps look like a Markov chain (Anderson and Goodman, "Statistical inference about Markov chains", 1957).
// A function of share p is left with the same chance h at every sample, so its stays have the variance (1 - h) / h^2.
// With r = 1 - h / (1 - p), its label changes (1 + r) times as often over two samples as over one.
//
// A lock fails one test or the other. If it creeps, its stays are all alike. If it wanders, it flickers at each edge,
// and the ratio falls short of 1 + r by about 2 r^3 / 3 or more.
//
// Check value: a 50% function under a random walk of 0.15 loops a sample has r = 0.53 and a ratio of 1.44.
#include "estimators/stays.h"

#include <pthread.h>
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

enum { SIXTEEN = 16 };

// Bit i is set where the next symbol repeats symbols[i].
INLINE uint32_t repeats_in_sixteen(const Symbol *symbols) {
#ifdef __SSE2__
    return _mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const void *)symbols), _mm_loadu_si128((const void *)(symbols + 1))));
#else
    uint32_t repeats = 0;
    for (size_t i = 0; i < SIXTEEN; i++) repeats |= (uint32_t)(symbols[i] == symbols[i + 1]) << i;
    return repeats;
#endif
}

// A sample's age is how many came before it in its stay. This is for eight samples, by their bits of repeats, where the
// first has the age 0.
static struct {
    int64_t ages[256];     // their sum
    int64_t in_first[256]; // how many are in the first stay
    int64_t next_age[256]; // of the sample after them
    int64_t unbroken[256]; // -1 where that is still in the first stay, and otherwise 0
} eights;

static void tabulate_eights(void) {
    for (unsigned repeats = 0; repeats < 256; repeats++) {
        eights.in_first[repeats] = __builtin_ctz(~repeats | 0x80) + 1;
        eights.unbroken[repeats] = -(repeats == 255);
        for (size_t i = 0; i < 8; i++) {
            eights.ages[repeats] += eights.next_age[repeats];
            eights.next_age[repeats] = repeats >> i & 1 ? eights.next_age[repeats] + 1 : 0;
        }
    }
}

INLINE void add_ages(uint32_t repeats, int64_t *age, int64_t *ages) {
#pragma GCC unroll 2
    for (size_t shift = 0; shift < SIXTEEN; shift += 8) {
        uint8_t eight = repeats >> shift;
        *ages += eights.ages[eight] + *age * eights.in_first[eight];
        *age = (*age & eights.unbroken[eight]) + eights.next_age[eight];
    }
}

// The sum of the squares of the stays' lengths, which is that of 2 age + 1 over the samples. There is at least one.
static double squared_stays(const Symbol *symbols, size_t length) {
    static pthread_once_t tabulated = PTHREAD_ONCE_INIT;
    pthread_once(&tabulated, tabulate_eights);
    int64_t age = 0, ages = 0;
    size_t i = 0;
#pragma GCC unroll 2
    for (; i + SIXTEEN < length; i += SIXTEEN) add_ages(repeats_in_sixteen(symbols + i), &age, &ages);
    // Nothing repeats the last sample, and what follows it adds no age.
    add_ages(repeats_in_sixteen(symbols + i) & 0xffff >> (SIXTEEN + 1 - (length - i)), &age, &ages);
    return (double)(2 * ages + (int64_t)length);
}

// Marks the strays, if they are few enough together. Returns whether any slot is one, or blank.
static bool mark_strays(const Sequence *sequence, bool *skipped) {
    double strays = 0;
    for (size_t symbol = 0; symbol < sequence->alphabet; symbol++) {
        skipped[symbol] = sequence->counts[symbol] < MOST_STRAYS_EACH * sequence->samples;
        strays += skipped[symbol] ? sequence->counts[symbol] : 0;
    }
    bool too_many = strays > MOST_STRAYS * sequence->samples;
    if (too_many) memset(skipped, false, sequence->alphabet);
    skipped[SYMBOL_BLANK] = true;
    return (strays > 0 && !too_many) || sequence_has_blanks(sequence);
}

static size_t copy_unskipped(const Symbol *symbols, size_t length, const bool *skipped, Symbol *kept) {
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++) {
        Symbol symbol = symbols[i];
        kept[count] = symbol;
        count += !skipped[symbol];
    }
    return count;
}

Stays measure_stays(const Sequence *sequence, Symbol *scratch) {
    bool skipped[SYMBOL_COUNT], skips = mark_strays(sequence, skipped);
    const Symbol *symbols = skips ? scratch : sequence->symbols;
    size_t length = skips ? copy_unskipped(sequence->symbols, sequence->length, skipped, scratch) : sequence->length;
    uint32_t repeats[SYMBOL_COUNT];
    symbols_count_repeats(symbols, length, sequence->alphabet, repeats);
    // The first two samples start stays too.
    double changes_over_two = symbols_compare(symbols, length, 2, false).differing + (double)MIN(length, 2);

    double squares = squared_stays(symbols, length), variance = squares;
    double stays = 0, markov_variance = 0, markov_over_two = 0, most = 0, next_most = 0;
    for (size_t symbol = 0; symbol < sequence->alphabet; symbol++) {
        if (skipped[symbol] || sequence->counts[symbol] == 0) continue;
        double count = sequence->counts[symbol] - repeats[symbol], mean = sequence->counts[symbol] / count;
        stays += count;
        next_most = fmax(next_most, fmin(most, count));
        most = fmax(most, count);
        variance -= count * mean * mean;
        markov_variance += count * mean * (mean - 1);
        markov_over_two += count * (2 - 1 / mean / (1 - sequence->counts[symbol] / sequence->samples));
    }
    double shortfall = (markov_over_two - changes_over_two) / stays;
    double correlation = 1 - stays / sequence->samples / sequence->sill;
    // A lock that a pause shifts changes its label only by way of that pause, which then has every other stay.
    bool paused = 2 * most + 1 >= stays && 1.1 * next_most + 1 < most;
    return (Stays){squares / sequence->samples, !paused &&
                                                    shortfall < fmax(FLICKER * pow(correlation, 3), FAINT_FLICKER) &&
                                                    variance > REGULAR * markov_variance};
}

// Two guesses at each label are compared: the sample before it, and the last one at the same phase. Unless phase
// matters, the second is older, and can beat neither the first nor the rival.
bool phase_decides_label(const Sequence *sequence, const uint8_t *phases, double rival) {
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
    double wrong = (double)wrong_by_phase, expected = fmin((double)wrong_by_order, rival * (double)guesses);
    return expected - wrong > STANDARD_ERRORS * sqrt(expected + wrong);
}
