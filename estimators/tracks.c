// M(q) is the number of slots whose label differs from the one q later. Independent samples have the same M at every
// lag. A resonance shows as a lag whose M is well under that of all shorter ones, and M then counts the times that a
// track crossed from one function into another. docs/intervals.md gives the reasoning behind each worth.
#include "estimators/tracks.h"

#include "base/arithmetic.h"

#include <string.h>

// A lag counts as a resonance where its M is under this share of the best before it.
#define RESONANT 0.7
// Neighbours count as alike where their M is under this share of the independent level.
#define ALIKE 0.9
// Tracks have lost their identity once M reaches this share of the independent level.
#define SATURATED 0.8
// Below this share, the M of a program with exponential steps still grows at over 60% of its first rate.
#define FAR_FROM_SATURATED 0.65
// A lock that has gone through this many beats begins to average out as a periodic one does.
#define TRUSTED_BEATS 8.0

enum { BYTES_AT_ONCE = 16, BLOCK = 128, LONGEST_BLOCK = 31 * BLOCK, MOST_COMPARED_LABELS = 12 };
enum { SHORTEST_RUN = 1 << 14, LONGEST_RUN = 1 << 20, FEWEST_TO_BE_SURE = 100, FEWEST_STRAYS = 10 };

static const Tracks ONE_TRACK = {1, 1, 1, false};

typedef struct {
    const uint8_t *labels;
    size_t length;
    double slots;       // of the whole run, which may be longer
    double independent; // the M of independent samples
    double kinds;       // of label: a loop has at least this many edges
} Run;

size_t tracks_run_capacity(double slots) {
    return (size_t)fmin(slots + 1, fmin(fmax(SHORTEST_RUN, 16 * sqrt(slots)), LONGEST_RUN));
}

// `b` moves on by `b_step` for each byte of `a`: 1, or 0 if it holds BYTES_AT_ONCE of one value. Up to LONGEST_BLOCK.
INLINE size_t count_equal(const uint8_t *a, const uint8_t *b, size_t b_step, size_t count) {
    typedef uint8_t Bytes __attribute__((vector_size(BYTES_AT_ONCE), aligned(1), may_alias));
    typedef uint64_t Words __attribute__((vector_size(BYTES_AT_ONCE)));
    Bytes equal = {0};
    size_t done = 0;
#pragma GCC unroll 8
    for (; done + BYTES_AT_ONCE <= count; done += BYTES_AT_ONCE)
        equal -= (Bytes)(*(const Bytes *)(a + done) == *(const Bytes *)(b + done * b_step));
    Words pairs = ((Words)equal & 0x00ff00ff00ff00ff) + ((Words)equal >> 8 & 0x00ff00ff00ff00ff);
    size_t total = (pairs[0] + pairs[1]) * 0x0001000100010001 >> 48;
    for (; done < count; done++) total += a[done] == b[done * b_step];
    return total;
}

// A few labels are each looked for. For more, there are four sets of counts, so that a stretch of one label does not
// wait on itself.
INLINE void count_labels(const uint8_t *bytes, size_t length, size_t labels, uint32_t counts[4][256]) {
    if (labels <= MOST_COMPARED_LABELS) {
        counts[0][(uint8_t)LABEL_NONE] = length;
        for (size_t label = 0; label < labels; label++) {
            uint8_t same[BYTES_AT_ONCE];
            memset(same, (int)label, sizeof same);
            for (size_t start = 0; start < length; start += LONGEST_BLOCK)
                counts[0][label] += count_equal(bytes + start, same, 0, MIN(LONGEST_BLOCK, length - start));
            counts[0][(uint8_t)LABEL_NONE] -= counts[0][label];
        }
        return;
    }
    size_t counted = 0;
    for (; counted + 4 <= length; counted += 4)
#pragma GCC unroll 4
        for (size_t set = 0; set < 4; set++) counts[set][bytes[counted + set]]++;
    for (; counted < length; counted++) counts[0][bytes[counted]]++;
}

// Labels are compared by their low byte. One pair in 256 then matches by chance, at every lag alike.
WIDE_LOOPS static Run read_run(const Tally *tally, uint8_t *scratch) {
    size_t length = tally->run_length;
    const Label *labels = tally->run;
#pragma omp simd
    for (size_t i = 0; i < length; i++) scratch[i] = (uint8_t)labels[i];
    uint32_t counts[4][256] = {{0}};
    count_labels(scratch, length, tally->labels->count, counts);
    Run run = {scratch, length, 0, (double)length, 0};
    double delivered = (double)length;
    for (size_t label = 0; label < 256; label++) {
        double count = counts[0][label] + counts[1][label] + counts[2][label] + counts[3][label];
        if (count == 0) continue;
        run.independent -= count * count / (double)length;
        run.kinds++;
        if (label == (uint8_t)LABEL_NONE && tally->labels->count <= label) delivered -= count;
    }
    run.slots = fmax((double)tally->samples / fmax(delivered, 1), 1) * (double)length;
    return run;
}

// M(lag), scaled to the run's length. Gives up, with INFINITY, once it is clear that M is over `limit`.
WIDE_LOOPS static double mismatches(const Run *run, size_t lag, double limit) {
    int64_t pairs = (int64_t)(run->length - lag), total = 0, block = BLOCK;
    double rate = limit / (double)run->length;
    for (int64_t start = 0, count; start < pairs; start += count) {
        count = MIN(block, pairs - start);
        const uint8_t *labels = run->labels + start;
        // The usual size is compiled apart.
        total += count - (int64_t)(count == BLOCK ? count_equal(labels, labels + lag, 1, BLOCK)
                                                  : count_equal(labels, labels + lag, 1, count));
        double excess = (double)total - rate * (double)(start + count);
        // The second test trusts the pairs so far to be typical, as they are where the run repeats.
        if ((double)total > limit || (lag > 1 && excess > 0 && square(excess) > 4 * (double)total + 64))
            return INFINITY;
        // Neither can give up until the pairs to come have made up what M is short of.
        block = G_LIKELY(-excess < BLOCK) ? BLOCK : (int64_t)MIN(-excess, LONGEST_BLOCK) / BLOCK * BLOCK;
    }
    return (double)total * (double)run->length / (double)pairs;
}

// How M goes on at 2, 4, 8... times a resonant lag. Each figure is a growth for one further round.
typedef struct {
    bool saturates;
    double steepest; // clear of noise
    double latest;   // over the last doubling
    double lasting;  // on average, up to the longest lag that is far from saturated
    bool diffuses;   // M keeps growing, but like a square root: the loop's own timing wanders
} Growth;

static Growth growth_from(const Run *run, size_t order, double first) {
    Growth growth = {.latest = first, .lasting = first};
    double before = first;
    bool keeps_growing = true;
    for (size_t rounds = 2; rounds * order <= run->length / 2 && !growth.saturates; rounds *= 2) {
        double now = mismatches(run, rounds * order, INFINITY);
        growth.steepest = fmax(growth.steepest, (now - first - 3 * sqrt(first)) / (double)(rounds - 1));
        growth.latest = CLAMP((now - before) / ((double)rounds / 2), 0, first);
        growth.saturates = now >= SATURATED * run->independent;
        if (rounds == 4) keeps_growing = now > 1.3 * first && now > 1.1 * before;
        if (rounds >= 4 && now < FAR_FROM_SATURATED * run->independent) {
            growth.lasting = now / (double)rounds;
            // A square root has slowed to 1 / sqrt(rounds) of its first rate by now.
            if (rounds <= 16) growth.diffuses = keeps_growing && growth.lasting < (0.45 + 0.6 / (double)rounds) * first;
        }
        before = now;
    }
    return growth;
}

static Tracks judge(const Run *run, size_t order, double first, bool blurred) {
    Growth growth = first > 0 ? growth_from(run, order, first) : (Growth){0};
    double crossings = growth.diffuses ? growth.lasting : first;
    if (order > 1 && !growth.saturates) crossings = fmin(crossings, growth.latest);
    if (blurred) crossings = fmin(crossings, growth.steepest);
    crossings *= run->slots / (double)run->length;
    double beats = crossings / fmax(run->kinds, 2);
    // Stays in one function, taken as independent draws.
    double stays = crossings > 0 ? crossings * (double)run->length / (2 * run->independent) : 0;
    double regularity = growth.diffuses ? 1 : fmax(square(beats / TRUSTED_BEATS), 1);
    return (Tracks){order, (double)order * fmax(stays, 1) * regularity, beats < 1.5 ? 1 / (double)order : 0, false};
}

Tracks find_tracks(const Tally *tally, bool blurred, uint8_t *scratch) {
    Run run = read_run(tally, scratch);
    // A few strays from one function say no more than none would.
    if (run.length < 4 || run.independent < fmin(2 * FEWEST_STRAYS, 0.15 * (double)run.length)) return ONE_TRACK;
    double noise = 4 * run.independent / sqrt((double)run.length) + 4;
    double best = mismatches(&run, 1, INFINITY);
    Tracks worst = {0, run.slots, 0, run.independent >= FEWEST_TO_BE_SURE && best >= ALIKE * run.independent};
    if (best < ALIKE * run.independent) worst = judge(&run, 1, best, blurred);
    best = fmin(best, run.independent);
    // Beyond this order, a lock is no worse than the noise of independent samples.
    size_t highest = MIN((size_t)(4 * sqrt(run.slots)), run.length / 4);
    for (size_t order = 2; order <= highest && (double)order < worst.worth && best > 0; order++) {
        double limit = fmin(RESONANT * best, run.independent - noise), now = mismatches(&run, order, limit);
        if (!(now <= limit)) continue;
        Tracks found = judge(&run, order, best = now, blurred);
        if (found.worth < worst.worth || !worst.order) worst = found;
    }
    // Blurred samples that stand still on an edge look independent.
    if (blurred && !worst.order) worst = ONE_TRACK;
    worst.plainly_independent &= !worst.order;
    double delivered = (double)tally->samples / run.slots;
    worst.worth = fmin(worst.worth * delivered, (double)tally->samples);
    worst.unseen /= delivered;
    return worst;
}
