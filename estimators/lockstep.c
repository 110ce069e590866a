#include "estimators/lockstep/stride.h"

#include "base/arithmetic.h"
#include "estimators/interval.h"

enum { LONGEST_STRIDE = 1024, PROBE_BLOCK = 128, MOST_PROBE_BLOCKS = 128 };
// A suspected lock at least doubles the intervals.
#define LEAST_DESIGN_EFFECT 4
// A helper thread that does one thing is common, and looks like a lock at a stride of one.
#define LEAST_STILL_SHARE 0.2
// Gaps differ from their mean by a third of it where samples fill their turns evenly.
#define LEAST_STRATIFIED_SCATTER 0.28

double error_in_half_widths(const Stride *stride, Symbol symbol, double error) {
    Interval interval = wilson_interval(stride->shares[symbol], stride->samples, 2);
    return error / ((interval.high - interval.low) / 2);
}

typedef struct {
    double pairs, differing;
} Probe;

// Compares samples `lag` apart, in blocks spread over the series. Each place in a block keeps its own counts, so that
// no vector is added up until the end.
static Probe probe(const Series *series, size_t lag) {
    G_STATIC_ASSERT(MOST_PROBE_BLOCKS < UINT8_MAX && MOST_PROBE_BLOCKS <= PROBE_BLOCK);
    size_t room = series->length - lag, step = MAX(room / MOST_PROBE_BLOCKS, PROBE_BLOCK);
    uint8_t pairs[PROBE_BLOCK] = {0}, differing[PROBE_BLOCK] = {0};
    for (size_t start = 0; start < room; start += step) {
        const Symbol *earlier = series->symbols + start, *later = earlier + lag;
        size_t count = MIN(room - start, PROBE_BLOCK);
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            uint8_t both = (earlier[i] != SYMBOL_BLANK) & (later[i] != SYMBOL_BLANK);
            pairs[i] += both;
            differing[i] += both & (earlier[i] != later[i]);
        }
    }
    unsigned all_pairs = 0, all_differing = 0;
    for (size_t i = 0; i < PROBE_BLOCK; i++) all_pairs += pairs[i], all_differing += differing[i];
    return (Probe){all_pairs, all_differing};
}

// Samples that are each placed at random within their own turn miss no part of a loop, however well they repeat.
static bool is_stratified(const Series *series) {
    const double *times = series->times_ns;
    if (!times) return false;
    double gap = (times[series->length - 1] - times[0]) / (double)(series->length - 1), scatter = 0;
    for (size_t i = 1; i < series->length; i++) {
        if (!(fabs(times[i] - times[0] - (double)i * gap) < gap)) return false;
        scatter += fabs(times[i] - times[i - 1] - gap);
    }
    return scatter > LEAST_STRATIFIED_SCATTER * gap * (double)series->length;
}

// The one that leaves fewer points.
static LockSign worse_sign(LockSign known, LockSign sign) {
    return sign.points > 0 && (known.points == 0 || sign.points < known.points) ? sign : known;
}

// The strides worth a look are those whose samples agree clearly better than at any shorter one. For a loop they are
// the denominators of the continued fraction of T / P, and there are only a few.
static LockSign search_strides(const Series *series, double gap_ns) {
    Stride stride = {.series = series, .gap_ns = gap_ns};
    for (size_t i = 0; i < series->length; i++) stride.shares[series->symbols[i]]++;
    stride.samples = (double)series->length - stride.shares[SYMBOL_BLANK];
    for (size_t symbol = 1; symbol < SYMBOL_COUNT; symbol++) stride.shares[symbol] /= stride.samples;

    LockSign sign = {0};
    double best = 1;
    for (size_t lag = 1; lag <= MIN(series->length / FEWEST_REPEATS, LONGEST_STRIDE) && best > 0; lag++) {
        Probe found = probe(series, lag);
        double expected = best * found.pairs;
        if (found.pairs == 0 || (lag > 1 && found.differing > expected - 3 * sqrt(expected))) continue;
        best = found.differing / found.pairs;
        stride.earlier = stride.length;
        stride.length = lag;
        if (series->mute && lag == 1) continue;
        LockSign repeat = find_repeat(&stride);
        sign =
            worse_sign(sign, repeat.points > 0 ? repeat : worse_sign(find_pattern(&stride), find_timer_sign(&stride)));
    }
    return sign;
}

// A CPU-time timer pauses, so its samples are its turns. A wall timer runs on, and turns that gave no sample count.
static LockSign examine(const Series *series) {
    if (series->length < FEWEST_REPEATS || is_stratified(series)) return (LockSign){0};
    Pace pace = series_pace(series, 1);
    LockSign sign = search_strides(series, pace.gap_ns);
    Series turns = {.mute = series->mute};
    g_autofree Symbol *symbols = turns.symbols =
        pace.steady ? series_with_blanks(series, pace.gap_ns, &turns.length) : NULL;
    return symbols ? worse_sign(sign, search_strides(&turns, pace.gap_ns)) : sign;
}

// Series are independent, so with weights w and n points each, all of them are worth 1 / sum(w^2 / n) samples.
static void examine_all(const GArray *all, SeriesKey key, double samples, Lockstep *lockstep) {
    Lockstep found = *lockstep;
    double variance = 0, worst = 0, evidence = 0;
    found.locked_series = 0;
    for (size_t i = 0; i < all->len; i++) {
        const Series *series = &g_array_index(all, Series, i);
        lockstep->too_short &= series->length < FEWEST_REPEATS;
        LockSign sign = examine(series);
        double length = (double)series->length, weight = length / samples;
        if (length == 0) continue;
        double part = square(weight) / (sign.points > 0 ? fmin(sign.points, length / LEAST_DESIGN_EFFECT) : length);
        variance += part;
        if (sign.points == 0) continue;
        found.locked_series++;
        evidence += sign.kind == SIGN_REPEAT && sign.stride == 1 ? weight : 1;
        if (part <= worst) continue;
        worst = part;
        found.sign = sign;
        found.source = series->source;
    }
    if (evidence < LEAST_STILL_SHARE || variance * samples < 0.99 * LEAST_DESIGN_EFFECT ||
        (lockstep->verdict == LOCKSTEP_SUSPECTED && 1 / variance >= lockstep->effective_samples))
        return;
    found.verdict = LOCKSTEP_SUSPECTED;
    found.too_short = false;
    found.key = key;
    found.series = all->len;
    found.effective_samples = 1 / variance;
    *lockstep = found;
}

static size_t count_threads(const GArray *by_thread) {
    size_t threads = 0;
    bool has_idle_task = false;
    for (size_t i = 0; i < by_thread->len; i++) {
        const Series *series = &g_array_index(by_thread, Series, i);
        threads += series->length > 0 && series->source.tid > 0;
        has_idle_task |= series->length > 0 && series->source.tid == 0;
    }
    return threads + has_idle_task;
}

Lockstep lockstep_check(const Profile *profile) {
    if (profile->order->len == 0) return (Lockstep){.verdict = LOCKSTEP_UNKNOWN};
    Lockstep lockstep = {.verdict = LOCKSTEP_NONE, .too_short = true};
    for (SeriesKey key = SERIES_BY_THREAD; key <= SERIES_BY_CPU; key++) {
        g_autoptr(GArray) all = series_split(profile, key);
        if (all->len == 0) continue;
        if (key == SERIES_BY_THREAD) lockstep.threads = count_threads(all);
        Pace pace = series_pace(&g_array_index(all, Series, 0), all->len);
        if (key == SERIES_BY_THREAD || (pace.steady && !lockstep.pace.steady)) lockstep.pace = pace;
        examine_all(all, key, profile->order->len, &lockstep);
    }
    return lockstep;
}
