// The indicator variogram (Matheron, "Principles of geostatistics", 1963):
//
//     M(k) = the share of samples whose label differs from the one k slots later.
//
// Independent samples have M = 1 - sum(p^2), the sill, at every lag. A stride is a lag whose M is clearly under that of
// all shorter ones; for a loop these are the denominators of the continued fraction of T / P. Its range is how far
// M(q), M(2q), M(4q)... go before they are back near the M of the stride before.
//
// Check value: aabcc repeated has a sill of 0.64, M(1) = 0.6 and M(5) = 0, and stride 5 has no range.
#include "estimators/variogram.h"

#include "base/arithmetic.h"

#include <string.h>

// Beyond 1, a stride's M is under this share of the best before it. Weaker patterns move no share beyond ordinary
// noise.
#define CLEARLY_UNDER 0.85
// The practical range ends at this share of the rise. The top itself is too flat to place.
#define RANGE_LEVEL 0.8

// A lag that is no stride is given up after about this many differing pairs.
#define DIFFERING_TO_GIVE_UP (CLEARLY_UNDER * square(STANDARD_ERRORS / (1 - CLEARLY_UNDER)))

enum { FEWEST_LAGS_BY_EDGES = 1024 };
enum { BLOCK = 128, LONGEST_BLOCK = 31 * BLOCK, MOST_COMPARED_LABELS = 12 };

typedef uint8_t Bytes __attribute__((vector_size(32), aligned(1), may_alias));
typedef uint64_t Words __attribute__((vector_size(32)));

INLINE size_t sum_bytes(const Bytes *bytes) {
    Words pairs = ((Words)*bytes & 0x00ff00ff00ff00ff) + ((Words)*bytes >> 8 & 0x00ff00ff00ff00ff);
    return (pairs[0] + pairs[1] + pairs[2] + pairs[3]) * 0x0001000100010001 >> 48;
}

// A few labels are each looked for. For more, there are four sets of counts, so that a stretch of one label does not
// wait on itself.
WIDE_LOOPS static void read_symbols(const Tally *tally, Symbol *symbols, uint32_t counts[4][SYMBOL_COUNT]) {
    size_t length = tally->run_length, whole = length - length % sizeof(Bytes), labels = tally->labels->count;
    const Label *run = tally->run;
    uint32_t samples = 0;
#pragma omp simd reduction(+ : samples)
    for (size_t i = 0; i < length; i++) {
        symbols[i] = run[i] == LABEL_NONE ? SYMBOL_BLANK : MIN(run[i] & 255, 254);
        samples += run[i] != LABEL_NONE;
    }
    // The tally has already counted a run that holds all its samples.
    if (samples == tally->samples && !tally->labels->inclusive) {
        for (size_t label = 0; label < labels; label++) counts[0][MIN(label & 255, 254)] += tally->hits[label];
        return;
    }
    for (size_t label = 0; labels <= MOST_COMPARED_LABELS && label < labels; label++)
        for (size_t start = 0; start < whole; start += LONGEST_BLOCK) {
            Bytes equal = {0};
            for (size_t i = start; i < MIN(start + LONGEST_BLOCK, whole); i += sizeof(Bytes))
                equal -= (Bytes)(*(const Bytes *)(symbols + i) == (Symbol)label);
            counts[0][label] += sum_bytes(&equal);
        }
#pragma GCC unroll 4
    for (size_t i = labels <= MOST_COMPARED_LABELS ? whole : 0; i < length; i++) counts[i % 4][symbols[i]]++;
}

void sequence_read(Sequence *sequence, const Tally *tally, Symbol *scratch) {
    uint32_t counts[4][SYMBOL_COUNT] = {{0}};
    read_symbols(tally, scratch, counts);
    *sequence = (Sequence){.symbols = scratch, .length = tally->run_length};
    double squares = 0;
    for (size_t symbol = 0; symbol < MIN(tally->labels->count, SYMBOL_BLANK); symbol++) {
        double count = counts[0][symbol] + counts[1][symbol] + counts[2][symbol] + counts[3][symbol];
        sequence->counts[symbol] = count;
        sequence->samples += count;
        sequence->kinds += count > 0;
        if (count > sequence->counts[sequence->commonest]) sequence->commonest = (Symbol)symbol;
        squares += count * count;
    }
    sequence->sill = 1 - squares / square(sequence->samples);
}

typedef struct {
    double pairs, differing;
} Pairs;

// Gives up once M is clearly over `limit`, trusting the pairs so far to be typical, as they are where a run repeats.
INLINE Pairs compare(const Sequence *sequence, size_t lag, double limit, bool has_blanks) {
    const Symbol *earlier = sequence->symbols, *later = earlier + lag;
    size_t count = sequence->length - lag, i = 0;
    int64_t pairs = 0, differing = 0;
    for (size_t block = limit < 1 ? BLOCK : LONGEST_BLOCK; i + sizeof(Bytes) <= count;) {
        Bytes blank = {0}, same = {0};
        size_t start = i;
#pragma GCC unroll 4
        for (size_t end = MIN(i + block, count); i + sizeof(Bytes) <= end; i += sizeof(Bytes)) {
            Bytes a = *(const Bytes *)(earlier + i), b = *(const Bytes *)(later + i);
            Bytes absent = has_blanks ? (Bytes)((a == SYMBOL_BLANK) | (b == SYMBOL_BLANK)) : (Bytes){0};
            blank -= absent;
            same -= absent | (Bytes)(a == b);
        }
        pairs += (int64_t)(i - start - sum_bytes(&blank));
        differing += (int64_t)(i - start - sum_bytes(&same));
        double excess = (double)differing - limit * (double)pairs;
        if (excess > 0 && square(excess) > square(STANDARD_ERRORS) * (limit * (double)pairs + 1)) return (Pairs){1, 1};
        block = MIN(2 * block, LONGEST_BLOCK);
    }
    for (; i < count; i++) {
        bool present = earlier[i] != SYMBOL_BLANK && later[i] != SYMBOL_BLANK;
        pairs += present;
        differing += present && earlier[i] != later[i];
    }
    return (Pairs){(double)pairs, (double)differing};
}

// The simpler case is compiled apart.
WIDE_LOOPS static Pairs compare_at(const Sequence *sequence, size_t lag, double limit) {
    return sequence->samples < (double)sequence->length ? compare(sequence, lag, limit, true)
                                                        : compare(sequence, lag, limit, false);
}

static double range_of(const Sequence *sequence, size_t stride, double first, double neighbours) {
    double level = first + RANGE_LEVEL * (neighbours - first), before = first;
    for (size_t lag = 2 * stride; lag <= sequence->length / 2; lag *= 2) {
        Pairs found = compare_at(sequence, lag, 1);
        double now = found.pairs > 0 ? found.differing / found.pairs : before;
        if (now >= level) return (double)lag / 2 * (1 + (level - before) / (now - before));
        before = now;
    }
    return INFINITY;
}

// Creep and wander change a sub-series or two at a time. A pause changes many at once, and may only deal them the same
// points in a new order.
static bool moves_only_in_jumps(const Sequence *sequence, size_t stride, double differing) {
    if (stride == 1) return false;
    size_t block = 4 * stride, blocks = (sequence->length - stride) / block, changed = 0;
    for (const Symbol *start = sequence->symbols; start < sequence->symbols + blocks * block && 2 * changed < blocks;
         start += block)
        changed += memcmp(start, start + stride, block) != 0;
    return 2 * changed < blocks && differing > (double)(changed * sequence->kinds);
}

typedef struct {
    size_t place;
    Symbol from, to;
} Edge;

// With more, comparing gives up on a lag sooner than their pairs are gone through.
static size_t most_edges(double length) {
    return (size_t)cbrt(3 * length * length);
}

// Where the symbol changes, with blanks before and after the sequence.
static GArray *list_edges(const Sequence *sequence, size_t most) {
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    const Symbol *symbols = sequence->symbols;
    Symbol before = SYMBOL_BLANK;
    for (size_t i = 0; i <= sequence->length; i++) {
        Symbol symbol = i < sequence->length ? symbols[i] : SYMBOL_BLANK;
        if (symbol != before && g_array_append_vals(edges, &(Edge){i, before, symbol}, 1)->len > most) return NULL;
        while (i + 17 <= sequence->length && memcmp(symbols + i, symbols + i + 1, 16) == 0) i += 16;
        before = symbol;
    }
    return g_steal_pointer(&edges);
}

INLINE int present(Symbol symbol) {
    return symbol != SYMBOL_BLANK;
}

INLINE int alike(Symbol a, Symbol b) {
    return a == b && present(a);
}

// Both counts are piecewise linear in the lag, and bend only at the distance between two edges. So where edges are few,
// their pairs give every lag's counts for less than comparing would. Otherwise this returns NULL.
static Pairs *compare_by_edges(const Sequence *sequence, size_t longest) {
    g_autoptr(GArray) list =
        longest < FEWEST_LAGS_BY_EDGES ? NULL : list_edges(sequence, most_edges((double)sequence->length));
    if (!list) return NULL;
    // The bend at each lag is kept one further on, where it first shows.
    Pairs *at = g_new0(Pairs, longest + 1);
    const Edge *edges = &g_array_index(list, Edge, 0), *end = edges + list->len;
    for (const Edge *a = edges; a < end; a++)
        for (const Edge *b = a; b < end && b->place - a->place < longest; b++) {
            int pairs = (present(a->to) - present(a->from)) * (present(b->to) - present(b->from));
            int same = alike(a->to, b->to) - alike(a->to, b->from) - alike(a->from, b->to) + alike(a->from, b->from);
            // Half of the bend at lag 0 belongs to the negative lags.
            double weight = a == b ? 0.5 : 1;
            at[b->place - a->place + 1].pairs -= weight * pairs;
            at[b->place - a->place + 1].differing -= weight * (pairs - same);
        }
    at[0].pairs = sequence->samples;
    Pairs slope = {0, 0};
    for (size_t lag = 1; lag <= longest; lag++) {
        slope = (Pairs){slope.pairs + at[lag].pairs, slope.differing + at[lag].differing};
        at[lag] = (Pairs){at[lag - 1].pairs + slope.pairs, at[lag - 1].differing + slope.differing};
    }
    return at;
}

double strides_work(double length, double longest, double sill) {
    double compared = fmin(DIFFERING_TO_GIVE_UP / sill, length), edges = sill * length;
    bool by_edges = longest >= FEWEST_LAGS_BY_EDGES && edges < (double)most_edges(length);
    return longest * (by_edges ? 4 + 3 * square(edges) / length : compared / 64);
}

size_t find_strides(const Sequence *sequence, size_t longest, Stride *strides) {
    size_t count = 0;
    double best = sequence->sill;
    g_autofree Pairs *known = best > 0 ? compare_by_edges(sequence, longest) : NULL;
    for (size_t lag = 1; lag <= longest && best > 0 && count < MOST_STRIDES; lag++) {
        Pairs found = known ? known[lag] : compare_at(sequence, lag, lag == 1 ? 1 : CLEARLY_UNDER * best);
        double expected = best * found.pairs;
        if (found.differing >= (lag == 1 ? expected : CLEARLY_UNDER * expected) ||
            found.differing >= expected - STANDARD_ERRORS * sqrt(expected * (1 - best)))
            continue;
        double now = found.differing / found.pairs;
        bool stands = now == 0 || moves_only_in_jumps(sequence, lag, found.differing);
        strides[count++] =
            (Stride){lag, now, (best - now) * (double)lag, stands ? INFINITY : range_of(sequence, lag, now, best)};
        best = now;
    }
    return count;
}
