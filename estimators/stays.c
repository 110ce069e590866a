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

// Interrupts and start-up put this much of a real profile into functions that are no part of any loop, and little into
// each. They must not hide a lock by breaking its stays.
#define MOST_STRAYS 0.025
#define MOST_STRAYS_EACH 0.005
// Halfway between a Markov chain's shortfall and a lock's.
#define FLICKER (1.0 / 3)
// Below this share of a Markov chain's variance, stays are as regular as a creeping lock's.
#define REGULAR 0.05

Stays measure_stays(const Sequence *sequence) {
    bool skipped[SYMBOL_COUNT];
    double strays = 0;
    for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        skipped[symbol] = sequence->counts[symbol] < MOST_STRAYS_EACH * sequence->samples;
        strays += skipped[symbol] ? sequence->counts[symbol] : 0;
    }
    for (size_t symbol = 0; strays > MOST_STRAYS * sequence->samples && symbol < SYMBOL_BLANK; symbol++)
        skipped[symbol] = false;

    struct {
        int64_t stays, squares;
    } of[SYMBOL_COUNT] = {{0}};
    int64_t changes_over_two = 0;
    Symbol before = SYMBOL_BLANK, before_single = SYMBOL_BLANK;
    for (const Symbol *next = sequence->symbols, *end = next + sequence->length; next < end;) {
        Symbol symbol = *next++;
        if (skipped[symbol]) continue;
        int64_t length = 1;
        for (uint64_t eight = symbol * 0x0101010101010101U; next < end && (*next == symbol || skipped[*next]); next++) {
            length += *next == symbol;
            for (; next + 9 < end && memcmp(next + 1, &eight, 8) == 0; next += 8) length += 8;
        }
        of[symbol].stays++;
        of[symbol].squares += length * length;
        changes_over_two += (symbol != before_single) + (length > 1);
        before_single = length == 1 ? before : SYMBOL_BLANK;
        before = symbol;
    }

    double stays = 0, squares = 0, variance = 0, markov_variance = 0, markov_over_two = 0, most = 0, next_most = 0;
    for (size_t symbol = 0; symbol < SYMBOL_BLANK; symbol++) {
        double count = (double)of[symbol].stays, mean = sequence->counts[symbol] / count;
        if (count == 0) continue;
        stays += count;
        next_most = fmax(next_most, fmin(most, count));
        most = fmax(most, count);
        squares += (double)of[symbol].squares;
        variance += (double)of[symbol].squares - count * mean * mean;
        markov_variance += count * mean * (mean - 1);
        markov_over_two += count * (2 - 1 / mean / (1 - sequence->counts[symbol] / sequence->samples));
    }
    double shortfall = (markov_over_two - (double)changes_over_two) / stays;
    double correlation = 1 - stays / sequence->samples / sequence->sill;
    // A lock that a pause shifts changes its label only by way of that pause, which then has every other stay.
    bool paused = 2 * most + 1 >= stays && 1.1 * next_most + 1 < most;
    return (Stays){squares / sequence->samples,
                   !paused && shortfall < FLICKER * pow(correlation, 3) && variance > REGULAR * markov_variance};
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
