#include "cli/pages/flame_page.h"
#include "experiments/analyze/estimate.h"
#include "experiments/compare/gate.h"
#include "samples/fold.h"
#include "tests/unit/text_input.h"

#include <gsl/gsl_errno.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void check_comparison_with_itself(Analysis *analysis) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_add(runs, analysis);
    g_ptr_array_add(runs, analysis);
    CompareRequest request = {
        .measure = profile_without_period(runs) ? MEASURE_SHARE : MEASURE_TIME, .confidence = 0.95, .before_count = 1};
    g_autoptr(Comparison) comparison = compare_profiles(runs, &request, NULL);
    g_assert(gate_check(comparison, GATE_ON_CHANGE).verdict != GATE_FAILED);
}

static void check_folding(const Profile *profile) {
    g_autofree char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    fold_profiles(file, &profile, 1, 1);
    fclose(file);
    g_assert(length > 0 || profile->total.samples < 1);
}

static void check_flame(const GPtrArray *runs) {
    g_autofree char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    write_share_flame(file, runs, 0.95);
    fclose(file);
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    g_assert(g_utf8_validate(text, (gssize)length, NULL));
    g_assert(g_markup_parse_context_parse(parser, text, (gssize)length, NULL));
    g_assert(g_markup_parse_context_end_parse(parser, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    gsl_set_error_handler_off();
    // The programs that convert perf.data and its like are not under test.
    g_setenv("PATH", "/nowhere", true);
    static const char *const NAMES[] = {"ma*", NULL}, *const PIDS[] = {"70", NULL};
    g_autoptr(GHashTable) commands = g_hash_table_new(g_str_hash, g_str_equal);
    ProfileRequest request = {.inclusive = length % 2,
                              .tid = length % 19 ? NULL : "1",
                              .event = length % 11 ? NULL : "cycles",
                              .samples = length % 13 ? 0 : 9,
                              .pids = length % 17 ? NULL : PIDS,
                              .focus = length % 23 ? NULL : NAMES,
                              .ignore = length % 29 ? NULL : NAMES,
                              .drops_idle = length % 7 == 0,
                              .lines = length % 3 == 0,
                              .whole_stacks = length % 5 == 0,
                              .perf_commands = length % 31 ? NULL : commands};
    g_autoptr(GError) error = NULL;
    g_autoptr(Input) input = input_of_bytes(bytes, length, &error);
    g_autoptr(Analysis) analysis = input ? analysis_read(input, &request, 0.95, &error) : NULL;
    g_assert(!analysis != !error);
    if (!analysis) return 0;
    if (request.whole_stacks) check_folding(analysis->profile);

    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    for (size_t i = 0; i <= length % 3; i++) g_ptr_array_add(runs, analysis);
    g_autoptr(Estimate) estimate = estimate_new(runs, 0.95, 0.01);
    g_assert(estimate->shares->len > 0);
    if (request.whole_stacks) check_flame(runs);
    for (size_t i = 0; i < estimate->shares->len; i++) {
        const Share *share = &g_array_index(estimate->shares, Share, i);
        g_assert(share->interval.low <= share->share + 1e-9 && share->share <= share->interval.high + 1e-9);
    }
    check_comparison_with_itself(analysis);
    return 0;
}
