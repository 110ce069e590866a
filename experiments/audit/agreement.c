// A parametric bootstrap (Efron and Tibshirani 1993, chapter 6): the figure of n real runs is held against that of n
// simulated runs, drawn again and again. It assumes no shape, as under a lock a run's error is one of a few values.
#include "experiments/audit/agreement.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

// So many draws are expected beyond each end of the usual range.
enum { DRAWS_IN_TAIL = 10 };

static Agreement compare_powers(const GArray *measured, const GArray *predicted, bool squares, double close,
                                double risk, Random *random) {
    const GArray *sides[] = {measured, predicted};
    double figures[2] = {0};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side]->len; i++) {
            double value = g_array_index(sides[side], double, i);
            figures[side] += (squares ? value * value : value) / sides[side]->len;
        }
    size_t draws = (size_t)(2 * DRAWS_IN_TAIL / risk);
    g_autofree double *drawn = g_new0(double, draws);
    for (size_t draw = 0; draw < draws; draw++)
        for (size_t i = 0; i < measured->len; i++) {
            double value = g_array_index(predicted, double, random_below(random, predicted->len));
            drawn[draw] += (squares ? value * value : value) / measured->len;
        }
    double lowest[DRAWS_IN_TAIL], highest[DRAWS_IN_TAIL];
    gsl_sort_smallest(lowest, DRAWS_IN_TAIL, drawn, 1, draws);
    gsl_sort_largest(highest, DRAWS_IN_TAIL, drawn, 1, draws);
    Agreement found = {figures[0], figures[1], {lowest[DRAWS_IN_TAIL - 1], highest[DRAWS_IN_TAIL - 1]}, false};
    if (squares)
        found = (Agreement){
            sqrt(found.measured), sqrt(found.predicted), {sqrt(found.usual.low), sqrt(found.usual.high)}, false};
    // A lock has a few exact outcomes, which a real machine blurs a little. So for sizes, both allowances add up.
    double blur = squares ? close : 0;
    found.differs = fabs(found.measured - found.predicted) > close &&
                    (found.measured < found.usual.low - blur || found.measured > found.usual.high + blur);
    return found;
}

Agreement compare_means(const GArray *measured, const GArray *predicted, double close, double risk, Random *random) {
    return compare_powers(measured, predicted, false, close, risk, random);
}

Agreement compare_sizes(const GArray *measured, const GArray *predicted, double close, double risk, Random *random) {
    return compare_powers(measured, predicted, true, close, risk, random);
}
