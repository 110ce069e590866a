// Wilson's interval at the effective sample size, N over the design effect (Kish, "Survey Sampling", 1965).
//
// - A randomised timing has an effect of 1 at most, whatever the program does. See stratified.c.
//   Under a staggered one that holds in most runs, and its timers show the others. See replicates.c.
// - Otherwise the samples stay correlated for some memory, which the timing gives where it wanders, and the variogram
//   where it does not. A run of many memories shows its own design effect: see batch_means.c.
// - A run too short for that has seen n = N / (2 memory) independent stretches, and its effective sample size is n - 1.
// - At a stride q > 1 it has seen q evenly spaced points of the loop, so a function that runs once in the loop is off
//   by at most 1 / q. Once the points have moved n times, that is 1 / (q sqrt(n)).
//
// Check value: aabcc repeated gives a the interval 0.2 to 0.6.
#include "estimators/robust.h"

#include "base/arithmetic.h"
#include "estimators/batch_means.h"
#include "estimators/order.h"
#include "estimators/replicates.h"
#include "estimators/stratified.h"

// With few hits Wilson's inner end covers as seldom as 84%. It gets the continuity correction of half a hit (Newcombe
// 1998), which fades out by this many.
#define FEW_HITS 30
// A weak lock can pass for a program's own stays. Up to this effect is allowed for even then.
#define WEAK_LOCK_EFFECT 1.5F
// The rule of three: after n memories, a function of share 3 / n has still gone unseen in one run of twenty.
#define HIDING_ROOM 3
// The order of a longer run is not all kept, to bound the work of a trial.
enum { USUAL_ORDER = 1 << 16, LONGEST_ORDER = 1 << 22 };

TallyShape robust_shape(const Timing *timing, double slots, bool order_is_cheap) {
    double turns = slots * (timing->tick_ns > 0 ? fmax(timing->period_ns / timing->tick_ns, 1) : 1) + 1;
    if (timing_is_randomised(timing) && timing->timers) return tally_shape_by_timer(timing->timers);
    if (timing_is_randomised(timing))
        return tally_shape(slots, 1, timing->rule == TIMING_GRID && turns < LONGEST_ORDER ? (size_t)turns + 1 : 0);
    // The longest stride then has four samples in each sub-series.
    size_t order = (size_t)fmin(turns, fmin(fmax(USUAL_ORDER, 16 * sqrt(turns)), LONGEST_ORDER));
    TallyShape batched = tally_shape(slots, MOST_BATCHES, order_is_cheap ? order : 0);
    return batches_suffice(timing, batched) ? batched : tally_shape(slots, 1, order);
}

float *robust_scratch_new(const Tally *tally) {
    return g_malloc0(effects_room(tally->labels->function_count) * sizeof(float) + tally->shape.run_capacity +
                     SYMBOLS_READ_PAST);
}

// For a timing that keeps its phase too long for batches to show it.
static void measure_order(const Tally *tally, const Order *order, Confidence confidence, Dependence *found,
                          float *effects) {
    const Sequence *sequence = &order->sequence;
    double length = (double)sequence->length, delivered = sequence->samples / length;
    double slots = (double)tally->samples / delivered, longest_memory = length / (FEWEST_WINDOWS * MEMORIES_PER_WINDOW);
    double memory = order->neighbours.by_phase && tally->timing.scatter > 0 ? INFINITY : order->memory;
    if (memory > longest_memory) {
        found->most_samples = fmax(slots / memory / 2 - 1, 1);
        found->sign = MAX(found->sign, SIGN_STAYS);
        found->standing = order->one_function || order->neighbours.by_phase;
    } else if (!order->neighbours.own_stays && order->count == order->first) {
        found->margin = HIDING_ROOM * memory / slots;
    }

    double unit = 1;
    bool repeats = false;
    for (const Stride *stride = order->strides + order->first; stride < order->strides + order->count; stride++) {
        double q = (double)stride->length, range = stride_range(sequence, stride), memories = slots / range;
        if (range <= longest_memory) memory = fmax(memory, range);
        if (q <= longest_memory) unit = q, repeats = stride->differing == 0;
        // A longer stride shows that the samples have spread over more points than this one's.
        if (stride + 1 < order->strides + order->count && isfinite(range)) continue;
        // Each further pair of edges that a function has in the loop adds the variance of one toss of a coin.
        double more_edges = fmax(stride_edges(stride) / (double)sequence->kinds - 1, 0);
        double spacings = range <= longest_memory
                              ? HIDING_ROOM / memories
                              : sqrt((1 + square(confidence.z) * more_edges) / fmax(memories / 2, 1));
        if (spacings / q / delivered > found->margin && isinf(found->most_samples))
            *found = (Dependence){INFINITY,    spacings / q / delivered, isinf(range),
                                  SIGN_STRIDE, stride->length,           1 - stride->differing};
    }

    // Whole strides keep the loop's own swing out of the differences. Many functions make short windows slow.
    double shortest =
        order->neighbours.mixed && tally->timing.rule != TIMING_GRID ? FEWEST_SAMPLES / delivered : sqrt(slots);
    double window = fmax(fmax(shortest, (double)tally->labels->function_count / 32), MEMORIES_PER_WINDOW * memory);
    window = fmin(ceil(window / unit), floor(length / FEWEST_WINDOWS / unit)) * unit;
    if (window >= 1 && !repeats && isinf(found->most_samples))
        effects_from_order(tally, (size_t)window, fmin(memory, window / MEMORIES_PER_WINDOW), confidence, effects);
}

static Dependence dependence_of(Neighbours neighbours) {
    LockSign sign = neighbours.mixed ? SIGN_NONE : neighbours.by_phase ? SIGN_PHASE : SIGN_STAYS;
    return (Dependence){INFINITY, .sign = sign, .stride = 1, .agreement = neighbours.agreement};
}

static void cap_own_stays(Neighbours neighbours, size_t functions, float *effects) {
    for (size_t i = 0; neighbours.own_stays && i < functions; i++) effects[i] = MIN(effects[i], WEAK_LOCK_EFFECT);
}

Dependence robust_measure(const Tally *tally, Confidence confidence, float *scratch) {
    size_t functions = tally->labels->function_count;
    bool ordered = tally->run_length > 0 && tally->samples >= FEWEST_SAMPLES;
    bool batched = batches_suffice(&tally->timing, tally->shape), randomised = timing_is_randomised(&tally->timing);
    if (batched)
        effects_from_batches(tally, confidence, scratch);
    else if (randomised && tally->timing.timers)
        effects_from_timers(tally, confidence, scratch);
    else if (ordered && randomised && tally->timing.rule == TIMING_GRID &&
             tally->run_length < tally->shape.run_capacity)
        effects_from_changes(tally, scratch);
    else
        for (size_t i = 0; i < functions; i++) scratch[i] = 1;
    // Beside batches, the order can only lower an effect to the cap.
    bool above_cap = false;
    for (size_t i = 0; ordered && i < functions; i++) above_cap |= scratch[i] > WEAK_LOCK_EFFECT;
    if (!ordered || randomised || (batched && !above_cap)) return INDEPENDENT;

    Symbol *symbols = (Symbol *)(scratch + effects_room(functions));
    if (batched) {
        Neighbours neighbours = order_neighbours(tally, symbols);
        cap_own_stays(neighbours, functions, scratch);
        return dependence_of(neighbours);
    }
    Order order;
    order_read(&order, tally, symbols);
    Dependence found = dependence_of(order.neighbours);
    if (order.sequence.samples > 0) measure_order(tally, &order, confidence, &found, scratch);
    cap_own_stays(order.neighbours, functions, scratch);
    return found;
}

// The upper end of Wilson's interval, in a form that needs one division. A hit weighs 1 / (effective sample size).
INLINE double upper_end(double share, double per_hit, double margin, double z) {
    double raised = MIN(share + MAX(per_hit - (1 - share) * (1.0 / FEW_HITS), 0) * MAX(share - 0.5, 0), 1),
           pull = z * z * per_hit;
    double end = (raised + pull / 2 + sqrt(pull * (raised * (1 - raised) + pull / 4))) * (1 / (1 + pull));
    // With no miss, or under one effective sample, it is exactly 1. The sign says so without a branch.
    end = MAX(end, share + margin) + (1 + copysign(1, MAX(per_hit, raised) - 1));
    return MIN(end, 1);
}

Interval robust_interval(double share, double samples, double effect, const Dependence *dependence, double z) {
    double per_hit = fmax(fmax(effect, 1) / samples, 1 / dependence->most_samples), margin = dependence->margin;
    Interval interval = {1 - upper_end(1 - share, per_hit, margin, z), upper_end(share, per_hit, margin, z)};
    if (effect >= 1) return interval;
    // The score interval of a count whose variance is D, and grows by as much as the count is moved.
    double reach = (z * z / 2 + z * sqrt(effect * samples * share * (1 - share) + z * z / 4)) / samples;
    return (Interval){fmax(interval.low, share - reach), fmin(interval.high, share + reach)};
}

WIDE_LOOPS static void widened_intervals(const Tally *tally, Dependence dependence, const float *effects, double z,
                                         Interval *by_function) {
    double samples = (double)tally->samples, least = 1 / fmin(samples, dependence.most_samples);
    const uint64_t *hits = tally->hits;
    size_t functions = tally->labels->function_count;
#pragma omp simd
    for (size_t i = 0; i < functions; i++) {
        double share = count_to_double(hits[i]) / samples, per_hit = MAX(effects[i] * (1 / samples), least);
        by_function[i].low = 1 - upper_end(1 - share, per_hit, dependence.margin, z);
        by_function[i].high = upper_end(share, per_hit, dependence.margin, z);
    }
}

void robust_intervals(const Tally *tally, const Dependence *dependence, const float *effects, double z,
                      Interval *by_function) {
    widened_intervals(tally, *dependence, effects, z, by_function);
    double samples = (double)tally->samples;
    for (size_t i = 0; tally->timing.rule == TIMING_GRID && i < tally->labels->function_count; i++)
        by_function[i] = robust_interval((double)tally->hits[i] / samples, samples, effects[i], dependence, z);
}
