// Neighbours stay alike for the variogram's range, or for half a typical stay if that is longer. Where one sample says
// little of the next, only a lock that wanders fast can be to blame: functions of share p keep a correlation r under a
// random walk that forgets its phase in r^2 / (pi p^2) samples.
//
// Check value: five equal functions with r = 0.4 have a memory of 1.3 samples.
#include "estimators/order.h"

#include "estimators/stays.h"

// A function with this share may be all that a standing lock sees of a loop that is now and then paused.
#define DOMINANT 0.9
// Stays of this many times sqrt(N) samples are too few to tell a program's steps from a lock that pauses shift.
#define LONG_STAY 3
// Under a lock, neighbours differ under half as often as strangers. Scatter puts more of them across an edge: this
// much more, for a function of about a tenth of the loop.
#define BLUR_BY_SCATTER 10

static double slots_each(const Sequence *sequence) {
    return (double)sequence->length / fmax(sequence->samples, 1);
}

static double commonest_share(const Sequence *sequence) {
    return sequence->counts[sequence->commonest] / sequence->samples;
}

static double neighbours_differing(const Order *order) {
    return order->first ? order->strides[0].differing : order->sequence.sill;
}

// Whether one sample says much of the next.
static bool neighbour_decides(const Order *order, const Tally *tally) {
    return order->first &&
           order->strides[0].differing < order->sequence.sill * (0.5 + BLUR_BY_SCATTER * tally->timing.scatter);
}

// Returns whether the labels vary, but neither with a longer stride nor with their phase.
static bool read_patterns(Order *order, const Tally *tally, size_t most_strides) {
    const Sequence *sequence = &order->sequence;
    sequence_read(&order->sequence, tally);
    // Beyond 4 sqrt(N) points, a lock is no worse than the noise of independent samples.
    size_t longest = MIN((size_t)(4 * sqrt((double)tally->samples * slots_each(sequence))), sequence->length / 4);
    order->count = find_strides(sequence, longest, most_strides, order->strides);
    order->first = order->count > 0 && (double)order->strides[0].length < slots_each(sequence) + 0.5;
    bool varies = sequence->kinds > 1, strided = order->count > order->first;
    // A lock that creeps makes all short lags a little alike, and by chance one of them can pass for a stride.
    double rival = strided ? order->strides[order->count - 1].differing : sequence->sill;
    bool by_phase = varies && tally->has_phases && phase_decides_label(sequence, tally->phases, rival);
    if (by_phase) order->count = order->first;
    bool plain = varies && !strided && !by_phase;
    order->neighbours =
        (Neighbours){1 - neighbours_differing(order), by_phase,
                     .mixed = plain && !neighbour_decides(order, tally) && commonest_share(sequence) <= 0.5};
    return plain;
}

static Stays stays_of(const Order *order, Symbol *scratch) {
    const Sequence *sequence = &order->sequence;
    bool has_stays = sequence->kinds > 1 && (order->first || commonest_share(sequence) >= DOMINANT);
    return has_stays ? measure_stays(sequence, scratch) : (Stays){0};
}

static bool are_long(Stays stays, const Tally *tally) {
    return stays.typical > LONG_STAY * sqrt((double)tally->samples);
}

// Under scatter, neighbours that seem independent may be a weak lock, which only the windows can show.
static bool are_own(Stays stays, const Order *order, const Tally *tally) {
    return !are_long(stays, tally) && (order->first ? stays.memoryless : tally->timing.scatter == 0);
}

Neighbours order_neighbours(const Tally *tally, Symbol *scratch) {
    Order order;
    // Of two strides, one is longer than the neighbours'.
    if (read_patterns(&order, tally, 2)) order.neighbours.own_stays = are_own(stays_of(&order, scratch), &order, tally);
    return order.neighbours;
}

void order_read(Order *order, const Tally *tally, Symbol *scratch) {
    const Sequence *sequence = &order->sequence;
    bool plain = read_patterns(order, tally, MOST_STRIDES), decides = neighbour_decides(order, tally);
    Stays stays = stays_of(order, scratch);
    order->neighbours.own_stays = plain && are_own(stays, order, tally);
    order->one_function = sequence->kinds <= 1 || (are_long(stays, tally) && commonest_share(sequence) >= DOMINANT);
    if (order->one_function)
        order->memory = INFINITY;
    else if (decides || (order->first && commonest_share(sequence) > 0.5))
        order->memory =
            fmax(stays.typical * slots_each(sequence) / 2, decides ? stride_range(sequence, order->strides) : 0);
    else
        order->memory = square((1 - neighbours_differing(order) / sequence->sill) / (1 - sequence->sill)) / M_PI;
}
