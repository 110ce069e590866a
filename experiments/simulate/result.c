#include "experiments/simulate/result.h"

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
