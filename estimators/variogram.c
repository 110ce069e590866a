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

#include "estimators/lag_screen.h"

#include <string.h>

// Beyond 1, a stride's M is under this share of the best before it. Weaker patterns move no share beyond ordinary
// noise.
#define CLEARLY_UNDER 0.85
// The practical range ends at this share of the rise. The top itself is too flat to place.
#define RANGE_LEVEL 0.8

// A lag that is no stride is given up after about this many differing pairs.
#define DIFFERING_TO_GIVE_UP (CLEARLY_UNDER * square(STANDARD_ERRORS / (1 - CLEARLY_UNDER)))

enum { FEWEST_LAGS_BY_EDGES = 1024 };

void sequence_read(Sequence *sequence, const Tally *tally) {
    *sequence = (Sequence){.symbols = tally->run, .length = tally->run_length, .alphabet = alphabet_of(tally->labels)};
    uint32_t *counts = sequence->counts;
    // The tally has already counted a run that holds all its samples.
    if (tally_run_room(tally) > 0 && !tally->labels->inclusive)
        for (Label label = 0; label < tally->labels->count; label++) counts[symbol_of(label)] += tally->hits[label];
    else
        symbols_count(sequence->symbols, sequence->length, sequence->alphabet, counts);
    double squares = 0;
    for (size_t symbol = 0; symbol < sequence->alphabet; symbol++) {
        sequence->samples += counts[symbol];
        sequence->kinds += counts[symbol] > 0;
        if (counts[symbol] > counts[sequence->commonest]) sequence->commonest = (Symbol)symbol;
        squares += square(counts[symbol]);
    }
    sequence->sill = 1 - squares / square(sequence->samples);
}

static SymbolPairs compare_at(const Sequence *sequence, size_t lag) {
    return symbols_compare(sequence->symbols, sequence->length, lag, sequence_has_blanks(sequence));
}

// Creep and wander change a sub-series or two at a time. A pause changes many at once, and may only deal them the same
// points in a new order.
static bool moves_only_in_jumps(const Sequence *sequence, size_t stride, double changes) {
    if (stride == 1) return false;
    size_t block = 4 * stride, blocks = (sequence->length - stride) / block, changed = 0;
    size_t too_many = MIN((blocks + 1) / 2, (size_t)ceil(changes / (double)sequence->kinds));
    for (const Symbol *start = sequence->symbols; start < sequence->symbols + blocks * block && changed < too_many;
         start += block)
        changed += memcmp(start, start + stride, block) != 0;
    return changed < too_many;
}

double stride_range(const Sequence *sequence, const Stride *stride) {
    if (stride->changes == 0 || moves_only_in_jumps(sequence, stride->length, stride->changes)) return INFINITY;
    double before = stride->differing, level = before + RANGE_LEVEL * (stride->before - before);
    for (size_t lag = 2 * stride->length; lag <= sequence->length / 2; lag *= 2) {
        SymbolPairs found = compare_at(sequence, lag);
        double now = found.pairs > 0 ? found.differing / found.pairs : before;
        if (now >= level) return (double)lag / 2 * (1 + (level - before) / (now - before));
        before = now;
    }
    return INFINITY;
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
static SymbolPairs *compare_by_edges(const Sequence *sequence, size_t longest, SymbolPairs neighbours) {
    size_t most = most_edges((double)sequence->length);
    if (longest < FEWEST_LAGS_BY_EDGES || neighbours.differing > (double)most) return NULL;
    g_autoptr(GArray) list = list_edges(sequence, most);
    if (!list) return NULL;
    // The bend at each lag is kept one further on, where it first shows.
    SymbolPairs *at = g_new0(SymbolPairs, longest + 1);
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
    SymbolPairs slope = {0, 0};
    for (size_t lag = 1; lag <= longest; lag++) {
        slope = (SymbolPairs){slope.pairs + at[lag].pairs, slope.differing + at[lag].differing};
        at[lag] = (SymbolPairs){at[lag - 1].pairs + slope.pairs, at[lag - 1].differing + slope.differing};
    }
    return at;
}

double strides_work(double length, double longest, double sill) {
    double compared = fmin(DIFFERING_TO_GIVE_UP / sill, length), edges = sill * length;
    bool by_edges = longest >= FEWEST_LAGS_BY_EDGES && edges < (double)most_edges(length);
    return longest * (by_edges ? 4 + 3 * square(edges) / length : compared / 64);
}

size_t find_strides(const Sequence *sequence, size_t longest, size_t most, Stride *strides) {
    size_t count = 0;
    double best = sequence->sill;
    if (!(best > 0)) return 0;
    SymbolPairs neighbours = compare_at(sequence, 1);
    g_autofree SymbolPairs *known = compare_by_edges(sequence, longest, neighbours);
    LagScreen screen = {.sequence = sequence};
    for (size_t lag = 1; lag <= longest && best > 0 && count < most; lag++) {
        if (!known && lag > 1 && (lag = next_possible_lag(&screen, lag, longest, CLEARLY_UNDER * best)) > longest)
            break;
        SymbolPairs found = lag == 1 ? neighbours : known ? known[lag] : compare_at(sequence, lag);
        double expected = best * found.pairs;
        if (found.differing >= (lag == 1 ? expected : CLEARLY_UNDER * expected) ||
            found.differing >= expected - STANDARD_ERRORS * sqrt(expected * (1 - best)))
            continue;
        strides[count] = (Stride){lag, found.differing, found.differing / found.pairs, best};
        best = strides[count++].differing;
    }
    return count;
}
