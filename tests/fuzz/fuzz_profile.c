#include "experiments/analyze/estimate.h"
#include "experiments/compare.h"
#include "tests/unit/text_input.h"

#include <gsl/gsl_errno.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void check_comparison_with_itself(Analysis *analysis) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_add(runs, analysis);
    g_autoptr(Comparison) comparison = compare_profiles((GPtrArray *const[]){runs, runs}, 0.95);
    g_assert(comparison->changed == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    gsl_set_error_handler_off();
    ProfileRequest request = {length % 2, length % 7 ? NULL : "1", length % 11 ? NULL : "cycles",
                              .samples = length % 13 ? 0 : 9};
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_of_bytes(bytes, length, &error);
    g_autoptr(Analysis) analysis = input ? analysis_read(input, &request, 0.95, &error) : NULL;
    g_assert(!analysis != !error);
    if (!analysis) return 0;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t i = 0; i <= length % 3; i++) g_ptr_array_add(runs, analysis);
    g_autoptr(Estimate) estimate = estimate_new(runs, 0.95, 0.01);
    g_assert(estimate->shares->len > 0);
    for (size_t i = 0; i < estimate->shares->len; i++) {
        const Share *share = &g_array_index(estimate->shares, Share, i);
        g_assert(share->interval.low <= share->share + 1e-9 && share->share <= share->interval.high + 1e-9);
    }
    check_comparison_with_itself(analysis);
    return 0;
}
