// With autocovariance C, the mean of N samples a gap T apart has the variance
//
//     (N C(0) + 2 sum over n = 1..N of (N - n) C(nT)) / N^2.
//
// C at one lag is the overlap of the wave with its shifted self, less p^2. It is also the sum, over all pairs of edges
// a distance d apart, of +-(y^2 - y) / 2, where y is the fractional part of (lag + d) / W. In that form the sum over n
// takes only Euclid's few steps, however large N is.
//
// Check value: a 20% pulse with T = W has the variance 0.16 for any N.
#include "sim/theory/lattice.h"

#include "base/arithmetic.h"

// In steps of a lag, each a few nanoseconds.
#define MOST_WORK 2e7
#define DISTANCE_WORK 1000.0
#define PAIR_WORK 30.0 // to find and sort its distance
#define MOST_PAIRS 1e6

typedef struct {
    Time distance;
    int64_t weight;
} Distance;

struct Lattice {
    const Waves *waves;
    double pair_count, distance_count;
    GPtrArray *distances; // by function: an array of Distance, each distance once. NULL until needed
};

// The sums over n = 1..N of C(nT) and of n C(nT). They nearly cancel, and so need the extra digits.
typedef struct {
    long double plain, weighted;
} LagSums;

Lattice *lattice_new(const Waves *waves) {
    Lattice *lattice = g_new0(Lattice, 1);
    lattice->waves = waves;
    for (size_t i = 0; i < waves->count; i++) lattice->pair_count += square(waves->waves[i].edges->len);
    return lattice;
}

void lattice_free(Lattice *lattice) {
    if (lattice && lattice->distances) g_ptr_array_unref(lattice->distances);
    g_free(lattice);
}

static int by_distance(const void *a, const void *b) {
    Time first = ((const Distance *)a)->distance, second = ((const Distance *)b)->distance;
    return (first > second) - (first < second);
}

static GArray *distances_of(const GArray *edges, Time cycle) {
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(Distance), 4);
    for (size_t a = 0; a < edges->len; a++)
        for (size_t b = 0; b < edges->len; b++) {
            Time distance = (g_array_index(edges, Time, a) - g_array_index(edges, Time, b) + cycle) % cycle;
            g_array_append_vals(all, &(Distance){distance, (a + b) % 2 ? -1 : 1}, 1);
        }
    g_array_sort(all, by_distance);
    GArray *distinct = g_array_new(false, false, sizeof(Distance));
    for (const Distance *next = (Distance *)(void *)all->data, *end = next + all->len; next < end;) {
        Distance sum = {next->distance, 0};
        for (; next < end && next->distance == sum.distance; next++) sum.weight += next->weight;
        if (sum.weight) g_array_append_val(distinct, sum);
    }
    return distinct;
}

static void find_distances(Lattice *lattice) {
    if (lattice->distances) return;
    lattice->distances = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < lattice->waves->count; i++) {
        GArray *distances = distances_of(lattice->waves->waves[i].edges, lattice->waves->cycle);
        g_ptr_array_add(lattice->distances, distances);
        lattice->distance_count += distances->len;
    }
}

// A stretch of the walk round the circle: it takes `n` steps, moves by `shift` (wraps included), and has these sums of
// y, n y, y^2 and n y^2 over the places y that its steps reach, counted from its own start.
typedef struct {
    long double n, shift, y, ny, yy, nyy;
} Walk;

static Walk joined(Walk a, Walk b) {
    long double d = a.shift, triangle = b.n * (b.n + 1) / 2;
    long double y = b.y + d * b.n, yy = b.yy + d * (2 * b.y + d * b.n);
    return (Walk){a.n + b.n, d + b.shift,
                  a.y + y,   a.ny + b.ny + d * triangle + a.n * y,
                  a.yy + yy, a.nyy + b.nyy + d * (2 * b.ny + d * triangle) + a.n * yy};
}

static Walk repeated(Walk walk, uint64_t times) {
    if (times <= 1) return times ? walk : (Walk){0};
    Walk most = repeated(joined(walk, walk), times / 2);
    return times % 2 ? joined(most, walk) : most;
}

// Follows the line (p i + r) / q for i = 1..n, with `up` at each whole number that it passes and `across` at each i.
static Walk along_line(uint64_t p, uint64_t q, uint64_t r, uint64_t n, Walk up, Walk across) {
    if (n == 0) return (Walk){0};
    if (p >= q) return along_line(p % q, q, r, n, up, joined(repeated(up, p / q), across));
    uint64_t ups = (p * n + r) / q;
    if (ups == 0 || p == 0) return repeated(across, n);
    Walk head = joined(repeated(across, (q - r - 1) / p), up);
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the axes swap
    Walk middle = along_line(q, p, (q - r - 1) % p, ups - 1, across, up);
    return joined(joined(head, middle), repeated(across, n - (q * ups - r - 1) / p));
}

// `walks` keeps each distance's, since functions have many in common.
static LagSums sum_by_pairs(const GArray *distances, GHashTable *walks, Time cycle, Time gap, uint64_t lags) {
    long double step = gap % cycle, circle = cycle;
    Walk wrap = {.shift = -circle}, forward = {1, step, step, step, step * step, step * step};
    LagSums sums = {0, 0};
    for (size_t i = 0; i < distances->len; i++) {
        Distance *pair = &g_array_index(distances, Distance, i);
        Walk *walk = g_hash_table_lookup(walks, &pair->distance);
        if (!walk) {
            g_hash_table_insert(walks, &pair->distance, walk = g_new(Walk, 1));
            *walk = joined((Walk){.shift = pair->distance},
                           along_line(gap % cycle, cycle, pair->distance, lags, wrap, forward));
        }
        sums.plain += pair->weight * (walk->yy / circle - walk->y) / circle / 2;
        sums.weighted += pair->weight * (walk->nyy / circle - walk->ny) / circle / 2;
    }
    return sums;
}

// How long the wave is on together with a copy of itself, `shift` later, that does not wrap.
static Time overlap(const GArray *edges, Time shift) {
    const Time *a = (Time *)(void *)edges->data, *b = a, *end = a + edges->len;
    Time total = 0;
    while (a < end && b < end) {
        Time rise = MAX(a[0], b[0] + shift), fall = MIN(a[1], b[1] + shift);
        total += MAX(fall - rise, 0);
        if (a[1] == fall)
            a += 2;
        else
            b += 2;
    }
    return total;
}

static LagSums sum_by_lags(const GArray *edges, Time cycle, Time gap, uint64_t lags) {
    long double share = (long double)overlap(edges, 0) / cycle;
    LagSums sums = {0, 0};
    for (uint64_t n = 1; n <= lags; n++) {
        Time shift = (Time)n * gap % cycle;
        long double covariance =
            (long double)(overlap(edges, shift) + overlap(edges, shift - cycle)) / cycle - share * share;
        sums.plain += covariance;
        sums.weighted += n * covariance;
    }
    return sums;
}

static bool choose_method(Lattice *lattice, uint64_t samples, LatticeMethod *method) {
    double by_lags = (double)samples * (double)(lattice->waves->edge_count + 4 * lattice->waves->count);
    bool pairs_might_pay = lattice->pair_count <= MOST_PAIRS && PAIR_WORK * lattice->pair_count < by_lags;
    if (pairs_might_pay || *method == LATTICE_BY_PAIRS) find_distances(lattice);
    if (*method != LATTICE_QUICKER) return true;
    double by_pairs = pairs_might_pay ? DISTANCE_WORK * lattice->distance_count : INFINITY;
    *method = by_pairs < by_lags ? LATTICE_BY_PAIRS : LATTICE_BY_LAGS;
    return fmin(by_pairs, by_lags) <= MOST_WORK;
}

bool lattice_variances(Lattice *lattice, Time gap, uint64_t samples, LatticeMethod method, double *variances) {
    const Waves *waves = lattice->waves;
    bool affordable;
#pragma omp critical(lattice) // the first to need the distances finds them
    affordable = choose_method(lattice, samples, &method);
    if (!affordable) return false;
    g_autoptr(GHashTable) walks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (size_t i = 0; i < waves->count; i++) {
        const GArray *edges = waves->waves[i].edges;
        LagSums sums = method == LATTICE_BY_PAIRS
                           ? sum_by_pairs(lattice->distances->pdata[i], walks, waves->cycle, gap, samples)
                           : sum_by_lags(edges, waves->cycle, gap, samples);
        long double share = (long double)overlap(edges, 0) / waves->cycle;
        for (size_t more = 0; more < 2; more++) {
            long double n = samples + more;
            variances[more * waves->count + i] =
                n > 0 ? (double)((n * share * (1 - share) + 2 * (n * sums.plain - sums.weighted)) / (n * n)) : 0;
        }
    }
    return true;
}
