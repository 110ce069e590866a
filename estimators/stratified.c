// The successive-difference estimator for one unit in each stratum (Wolter, "Introduction to Variance Estimation",
// chapter 8). Let x[i] be 1 - p where sample i is of the function, -p where it is of another, and 0 for a blank. Then
//
//     D = sum((x[i + 1] - x[i])^2) / 2,
//
// taken cyclically, has a mean of at least the variance of the hits, for any program. The design effect is
// D / (N p (1 - p)). Without blanks, D is half the number of changes into or out of the function.
//
// Check value: aaaabbbb has D = 1 and a design effect of 0.5.
#include "estimators/stratified.h"

#include "base/arithmetic.h"

#include <string.h>

// Credits the functions that two different stacks share. `marks` is 0 between calls.
static void credit_shared(const Labels *labels, Label first, Label second, uint64_t *repeats, uint64_t *marks) {
    labels_credit(labels, first, 1, marks);
    for (size_t i = labels->first_credited[second]; i < labels->first_credited[second + 1]; i++)
        repeats[labels->credited[i]] += marks[labels->credited[i]];
    labels_credit(labels, first, -(uint64_t)1, marks);
}

void effects_from_changes(const Tally *tally, float *scratch) {
    const Labels *labels = tally->labels;
    size_t functions = labels->function_count, all_by_blanks = 0;
    uint64_t *repeats = memset(scratch + 2 * functions, 0, 3 * functions * sizeof *repeats);
    uint64_t *by_blanks = repeats + functions, *marks = by_blanks + functions;
    // Where each label has its own symbol, most repeats are counted in vectors, and few slots need a visit.
    size_t length = tally->run_length;
    bool counted = !tally->run_labels, visits_all = !counted || labels->inclusive || tally->samples < length;
    if (counted) {
        uint32_t counts[SYMBOL_COUNT];
        symbols_count_repeats(tally->run, length, labels->count, counts);
        labels_credit_all(labels, counts, repeats);
    }
    for (size_t i = visits_all ? 0 : length - 1; i < length; i++) {
        bool wraps = i + 1 == length;
        Label first = tally_label_at(tally, i), second = tally_label_at(tally, wraps ? 0 : i + 1);
        if (first == second) {
            if (first != LABEL_NONE && (!counted || wraps)) labels_credit(labels, first, 1, repeats);
        } else if (MAX(first, second) == LABEL_NONE) {
            all_by_blanks++;
            labels_credit(labels, MIN(first, second), 1, by_blanks);
        } else if (labels->inclusive) {
            credit_shared(labels, first, second, repeats, marks);
        }
    }
    for (size_t i = 0; i < functions; i++) {
        double hits = (double)tally->hits[i], share = hits / (double)tally->samples;
        double squares = (double)(2 * (tally->hits[i] - repeats[i]) - by_blanks[i]) +
                         square(1 - share) * (double)by_blanks[i] +
                         square(share) * (double)(all_by_blanks - by_blanks[i]);
        // No program does worse than independent samples.
        scratch[i] = share > 0 && share < 1 ? (float)fmin(squares / 2 / (hits * (1 - share)), 1) : 1;
    }
}
