// A sequential test (Wald 1945) on a random sample of the pairs, in blocks that double. A lag is ruled out once they
// differ STANDARD_ERRORS more often than the limit allows. The sample is from the whole run, since a lock can come and
// go, and it is the same every time.
#include "estimators/lag_screen.h"

#include "base/numbered_draws.h"

#include <string.h>

// A byte counts every fourth slot, so it cannot overflow in a part.
enum { FIRST_BLOCK = 128, LONGEST_PART = 4 * FIRST_BLOCK };

// Adds up the four bytes of each lane.
#define LANE_SUMS(row)                                                                                                 \
    ({                                                                                                                 \
        LagCounts halves = ((LagCounts)(row)&0x00ff00ff) + ((LagCounts)(row) >> 8 & 0x00ff00ff);                       \
        (halves & 0xffff) + (halves >> 16);                                                                            \
    })

// Four slots are put in every lane, and compared with a row of later ones. Lane j is then 4 j further on than lane 0.
INLINE void compare_part(LagScreen *screen, size_t slots, bool has_blanks) {
    const Symbol *start = screen->sequence->symbols;
    size_t first = screen->first, places = screen->sequence->length - first - SCREENED_LAGS - 2;
    SymbolRow absent[LAG_GROUPS] = {{0}}, alike[LAG_GROUPS] = {{0}};
#pragma GCC unroll 2
    for (uint32_t draw = screen->compared / 4, end = draw + slots / 4; draw < end; draw++) {
        const Symbol *symbols = start + (numbered_bits(0, draw) * places >> 32), *later = symbols + first;
        int32_t four;
        memcpy(&four, symbols, sizeof four);
        SymbolRow earlier = (SymbolRow)(four + (LagCounts){0});
#pragma GCC unroll 4
        for (size_t group = 0; group < LAG_GROUPS; group++) {
            SymbolRow row = *(const SymbolRow *)(later + group), blank = {0};
            if (has_blanks) blank = (SymbolRow)((earlier == SYMBOL_BLANK) | (row == SYMBOL_BLANK));
            absent[group] -= blank;
            alike[group] -= blank | (SymbolRow)(earlier == row);
        }
    }
#pragma GCC unroll 4
    for (size_t group = 0; group < LAG_GROUPS; group++) {
        screen->pairs[group] += (int32_t)slots - LANE_SUMS(absent[group]);
        screen->differing[group] += (int32_t)slots - LANE_SUMS(alike[group]);
    }
    screen->compared += slots;
}

INLINE size_t next_block(const LagScreen *screen) {
    return screen->compared + FIRST_BLOCK;
}

INLINE void compare_block(LagScreen *screen) {
    for (size_t end = screen->compared + next_block(screen), part;
         (part = MIN(end - screen->compared, LONGEST_PART)) > 0;)
        if (sequence_has_blanks(screen->sequence))
            compare_part(screen, part, true);
        else
            compare_part(screen, part, false);
}

// Bit k is the lag `first` + k.
typedef struct {
    uint32_t possible; // not ruled out
    uint32_t over;     // over the limit so far, clearly or not
} Verdicts;

INLINE Verdicts judge(const LagScreen *screen, float limit) {
    typedef float Floats __attribute__((vector_size(SYMBOL_ROW)));
    typedef uint32_t Bits __attribute__((vector_size(SYMBOL_ROW)));
    Bits ruled_out = {0}, over = {0}, bits = {1, 1 << 4, 1 << 8, 1 << 12, 1 << 16, 1 << 20, 1 << 24, 1 << 28};
#pragma GCC unroll 4
    for (size_t group = 0; group < LAG_GROUPS; group++, bits <<= 1) {
        Floats allowed = limit * __builtin_convertvector(screen->pairs[group], Floats);
        Floats excess = __builtin_convertvector(screen->differing[group], Floats) - allowed;
        Bits is_over = (Bits)(excess > 0) & bits;
        over |= is_over;
        ruled_out |= is_over & (Bits)(excess * excess > STANDARD_ERRORS * STANDARD_ERRORS * (allowed + 1));
    }
    Verdicts verdicts = {UINT32_MAX, 0};
#pragma GCC unroll 8
    for (size_t lane = 0; lane < SCREENED_LAGS / LAG_GROUPS; lane++)
        verdicts = (Verdicts){verdicts.possible & ~ruled_out[lane], verdicts.over | over[lane]};
    return verdicts;
}

WIDE_LOOPS static size_t next_possible(LagScreen *screen, size_t lag, size_t longest, float limit) {
    while (lag <= longest) {
        if (screen->compared == 0 || lag >= screen->first + SCREENED_LAGS) {
            if (lag + SCREENED_LAGS + FIRST_BLOCK > screen->sequence->length) return lag;
            screen->first = lag;
            screen->compared = 0;
#pragma GCC unroll 4
            for (size_t group = 0; group < LAG_GROUPS; group++)
                screen->pairs[group] = screen->differing[group] = (LagCounts){0};
            compare_block(screen);
        }
        Verdicts verdicts = judge(screen, limit);
        uint32_t possible = verdicts.possible & UINT32_MAX << (lag - screen->first);
        lag = screen->first + (possible ? __builtin_ctz(possible) : SCREENED_LAGS);
        if (!possible) continue;
        // Another block is worth it where comparing the doubtful lags over the whole run would be more work.
        size_t doubtful = __builtin_popcount(possible & verdicts.over);
        if (!(verdicts.over >> (lag - screen->first) & 1) ||
            doubtful * screen->sequence->length <= SCREENED_LAGS * next_block(screen))
            return lag;
        compare_block(screen);
    }
    return lag;
}

size_t next_possible_lag(LagScreen *screen, size_t lag, size_t longest, double limit) {
    return next_possible(screen, lag, longest, (float)limit);
}
