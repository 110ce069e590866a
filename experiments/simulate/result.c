#include "experiments/simulate/result.h"

Figure figure_of_share(double occurrences, double count) {
    double share = CLAMP(occurrences, 1, count - 1) / count;
    return (Figure){occurrences / count, count > 1 ? sqrt((share - share * share) / (count - 1)) : NAN};
}

double largest_error(const Result *result, size_t *function) {
    double largest = NAN;
    *function = 0;
    for (size_t i = 0; i < result->function_count; i++) {
        double error = result->method ? result->functions[i].rmse.value : result->functions[i].rmse_theory;
        if (isnan(error) || error <= largest * (1 + 1e-9)) continue;
        largest = error;
        *function = i;
    }
    return largest;
}
