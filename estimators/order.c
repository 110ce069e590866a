// Neighbours stay alike for the variogram's range, or for half a typical stay if that is longer. Where one sample says
// little of the next, only a lock that wanders fast can be to blame: functions of share p keep a correlation r under a
// random walk that forgets its phase in r^2 / (pi p^2) samples.
//
// Check value: five equal functions with r = 0.4 have a memory of 1.3 samples.
#include "estimators/order.h"

#include "base/arithmetic.h"
#include "estimators/stays.h"

// A function with this share may be all that a standing lock sees of a loop that is now and then paused.
#define DOMINANT 0.9
// Stays of this many times sqrt(N) samples are too few to tell a program's steps from a lock that pauses shift.
#define LONG_STAY 3
// Under a lock, neighbours differ under half as often as strangers. Scatter puts more of them across an edge: this
// much more, for a function of about a tenth of the loop.
#define BLUR_BY_SCATTER 10

void order_read(Order *order, const Tally *tally, bool wants_memory, Symbol *scratch) {
    const Sequence *sequence = &order->sequence;
    sequence_read(&order->sequence, tally, scratch);
    double samples = (double)tally->samples, slots_each = (double)sequence->length / fmax(sequence->samples, 1);
    // Beyond 4 sqrt(N) points, a lock is no worse than the noise of independent samples.
    order->count =
        find_strides(sequence, MIN((size_t)(4 * sqrt(samples * slots_each)), sequence->length / 4), order->strides);
    order->first = order->count > 0 && (double)order->strides[0].length < slots_each + 0.5;
    bool varies = sequence->kinds > 1, strided = order->count > order->first;
    order->by_phase = varies && !strided && tally->has_phases && phase_decides_label(sequence, tally->phases);
    bool plain = varies && !strided && !order->by_phase;

    double differing = order->first ? order->strides[0].differing : sequence->sill;
    double commonest = sequence->counts[sequence->commonest] / sequence->samples;
    bool decides = order->first && differing < sequence->sill * (0.5 + BLUR_BY_SCATTER * tally->timing.scatter);
    Stays stays = (wants_memory ? varies : plain) && (order->first || commonest >= DOMINANT) ? measure_stays(sequence)
                                                                                             : (Stays){0};
    bool are_long = stays.typical > LONG_STAY * sqrt(samples);
    order->agreement = 1 - differing;
    order->one_function = !varies || (are_long && commonest >= DOMINANT);
    order->mixed = plain && !decides && commonest <= 0.5;
    // Under scatter, neighbours that seem independent may be a weak lock, which only the windows can show.
    order->own_stays = plain && !are_long && (order->first ? stays.memoryless : tally->timing.scatter == 0);
    if (order->one_function)
        order->memory = INFINITY;
    else if (order->first && (decides || commonest > 0.5))
        order->memory = fmax(stays.typical * slots_each / 2, decides ? order->strides[0].range : 0);
    else
        order->memory = square((1 - differing / sequence->sill) / (1 - sequence->sill)) / M_PI;
}
