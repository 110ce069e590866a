#include "cli/pages/simulate_page.h"

#include "cli/pages/result_words.h"
#include "cli/pages/thread_words.h"

#include <math.h>

// More intervals than fit beside the estimates get a table of their own.
enum { MOST_COVERAGE_COLUMNS = 2 };
#define NOTABLE_SHORTFALL 0.005
#define NOTABLY_UNDECIDED 0.05
// A range of estimates is seldom this many RMSEs wide, unless the truth itself moves from run to run.
#define PUZZLING_RANGE 10

static void write_heading(const RenderContext *render) {
    const Result *first = render_result(render, 0);
    bool fewer_trials = !render->trials && first->trials < DEFAULT_TRIALS;
    // Each profiler has its own, in its section's title.
    g_autofree char *timing = first->setup.preset ? NULL : timing_words(&first->setup.sampler);
    g_autofree char *threads = threads_words(render->model->workload, &first->setup);
    render_heading(render, "%s of %s%s%s%s, sampled%s%s by %s timer.", counted((double)first->trials, "run").text,
                   time_text(first->setup.duration).text,
                   fewer_trials ? " (fewer than usual, to stay quick; see --trials)" : "", threads ? ", with " : "",
                   threads ? threads : "", timing ? " " : "", timing ? timing : "",
                   first->setup.machine ? "the calibrated" : "an ideal");
}

static void add_section(Table *table, const Result *result) {
    const Setup *setup = &result->setup;
    g_autoptr(GString) title = g_string_new(setup_text(setup).text);
    g_autofree char *timing = timing_words(&setup->sampler);
    if (setup->preset) g_string_append_printf(title, ", %s", timing);
    g_string_append_printf(title, ": %s sample%s a run",
                           (result->samples < 10 ? factor_text : count_text)(result->samples).text,
                           result->samples == 1 ? "" : "s");
    double shortfall = 1 - result->samples / result->asked_samples;
    if (result->has_threads && result->true_ticks > 0)
        g_string_append_printf(title, ", which account for %s of the %s", percent_text(result->accounted).text,
                               setup->sampler.event ? "events" : "time");
    else if (shortfall > NOTABLE_SHORTFALL && (sampler_waits_for_cost(&setup->sampler) || result->lost > 0))
        g_string_append_printf(title, ", %s%% fewer than asked for", factor_text(100 * shortfall).text);
    if (result->lost > 0) g_string_append_printf(title, ", %s lost", factor_text(result->lost).text);
    if (result->overhead > 0) g_string_append_printf(title, ", %s overhead", percent_text(result->overhead).text);
    if (result->empty_trials > 0)
        g_string_append_printf(title, ", none in %s of runs",
                               percent_text((double)result->empty_trials / (double)result->trials).text);
    table_section(table, "%s", title->str);
}

// All that have a share, in the workload's order; or the largest, and the one that the conclusion names.
static Shortlist *functions_to_show(const Result *result, size_t most) {
    Shortlist *shown = functions_with_shares(result, most, IN_ORDER_IF_ALL_FIT);
    size_t named = diagnose(result).function;
    bool lacks_named = shown->left_out > 0 && most > 1;
    for (size_t i = 0; i < shown->count; i++) lacks_named &= shown->rows[i] != named;
    if (lacks_named) shown->rows[most - 1] = named;
    return shown;
}

static void add_estimates(Table *table, const Study *study, const FunctionResult *function, bool biased) {
    g_autofree char *interval = g_strdup_printf("its %s\ninterval", percent_text(study->confidence).text);
    table_share(table, "true\nshare", function->true_share);
    table_share(table, "one\nrun", function->example);
    table_shares(table, interval, function->intervals[0].example.low, function->intervals[0].example.high);
    // Under a bias the runs agree with each other, and their mean says more.
    if (biased)
        table_share(table, "mean of\nall runs", function->mean);
    else
        table_shares(table, "range of\nall runs", function->lowest, function->highest);
    table_share(table, "RMSE", function->rmse.value);
}

static void add_coverages(Table *table, const Study *study, const FunctionResult *function) {
    for (size_t i = 0; i < study->method_count; i++) {
        g_autoptr(GString) heading = g_string_new(study->methods[i]->name);
        if (!g_string_replace(heading, "-", "-\n", 1)) g_string_append(heading, "\ncoverage");
        table_percent(table, heading->str, function->intervals[i].coverage.value);
    }
}

// The functions left out are mentioned once, under the table of coverages.
static void write_table(const RenderContext *render, bool with_estimates, bool with_coverages) {
    g_autoptr(Table) table = table_new();
    bool biased = false;
    for (size_t i = 0; i < render->results->len; i++)
        biased |= diagnose(render_result(render, i)).finding == FINDING_BIASED;
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        g_autofree Shortlist *shown = functions_to_show(result, render_most_rows(render));
        if (with_coverages) table_leaves_out(table, shown->left_out);
        add_section(table, result);
        for (size_t row = 0; row < shown->count; row++) {
            const FunctionResult *function = &result->functions[shown->rows[row]];
            table_row(table, "function", function->name);
            if (with_estimates) add_estimates(table, &render->model->study, function, biased);
            if (with_coverages) add_coverages(table, &render->model->study, function);
        }
    }
    report_table(render->report, table);
}

static void note_undecided(const RenderContext *render, GString *notes) {
    const Study *study = &render->model->study;
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        const FunctionResult *function = &result->functions[diagnose(result).function];
        for (size_t method = 0; method < study->method_count; method++)
            if (function->intervals[method].undecided >= NOTABLY_UNDECIDED)
                g_string_append_printf(notes, " Under %s, %s says \"cannot tell\" in %s of runs.",
                                       setup_text(&result->setup).text, study->methods[method]->name,
                                       percent_text(function->intervals[method].undecided).text);
    }
}

static bool has_puzzling_range(const RenderContext *render) {
    bool found = false;
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        g_autofree Shortlist *shown = functions_to_show(result, render_most_rows(render));
        for (size_t row = 0; row < shown->count; row++) {
            const FunctionResult *function = &result->functions[shown->rows[row]];
            found |= function->highest - function->lowest > fmax(PUZZLING_RANGE * function->rmse.value, 0.001);
        }
    }
    return found;
}

static void write_notes(const RenderContext *render) {
    double rmse_error = 0, coverage_error = 0;
    for (size_t i = 0; i < render->results->len; i++) {
        const Result *result = render_result(render, i);
        for (size_t f = 0; f < result->function_count; f++) {
            rmse_error = fmax(rmse_error, result->functions[f].rmse.error);
            for (size_t method = 0; method < render->model->study.method_count; method++)
                coverage_error = fmax(coverage_error, result->functions[f].intervals[method].coverage.error);
        }
    }
    g_autoptr(GString) notes = g_string_new("Coverage is how often the interval contains the true share.");
    if (has_puzzling_range(render)) g_string_append(notes, " Each run is judged against its own true shares.");
    note_undecided(render, notes);
    g_autofree char *of_rmse = g_strconcat(percent_text(rmse_error).text, " in RMSE and ", NULL);
    if (coverage_error > 0)
        g_string_append_printf(notes, " Monte Carlo error is at most %s%s in coverage.", rmse_error > 0 ? of_rmse : "",
                               percent_text(coverage_error).text);
    report_paragraph(render->report, "%s", notes->str);
}

static bool share_resonance(const Result *a, const Result *b) {
    g_autofree char *first = resonance_words(&a->resonance, &a->setup.sampler),
                    *second = resonance_words(&b->resonance, &b->setup.sampler);
    return a->setup.preset == b->setup.preset && g_str_equal(first, second);
}

// Of the samplers from `first` up to `end`, which share it.
static void write_resonance(const RenderContext *render, size_t first, size_t end) {
    const Result *result = render_result(render, first);
    bool harmless = true, is_one_of_several = end - first == 1 && render->results->len > 1;
    for (size_t i = first; i < end; i++) harmless &= diagnose(render_result(render, i)).finding == FINDING_SOUND;
    ShortText own = setup_text(&result->setup);
    const char *whose = is_one_of_several ? own.text : result->setup.preset ? result->setup.preset->name : NULL;
    g_autofree char *words = resonance_words(&result->resonance, &result->setup.sampler);
    report_line(render->report, "%s%s%s: %s.", harmless ? "Harmless resonance" : "Resonance", whose ? " of " : "",
                whose ? whose : "", words);
}

static void write_resonances(const RenderContext *render) {
    for (size_t first = 0, end = 0; first < render->results->len; first = end) {
        const Result *result = render_result(render, first);
        while (end < render->results->len && share_resonance(result, render_result(render, end))) end++;
        // Over random phases a resonance makes no bias, so naming it would point to the wrong cause.
        bool is_beside_the_point =
            end - first == 1 && result->resonance.slips && diagnose(result).finding == FINDING_BIASED;
        if (result->resonance.order && !is_beside_the_point) write_resonance(render, first, end);
    }
}

void write_simulate_page(const RenderContext *render) {
    bool apart = render->model->study.method_count > MOST_COVERAGE_COLUMNS;
    write_heading(render);
    if (apart) write_table(render, true, false);
    write_table(render, !apart, true);
    write_notes(render);
    write_resonances(render);
    if (workload_is_instructions(render->model->workload) && !argument_given(render->arguments, "precise"))
        report_line(render->report, "An interrupt blames the instruction after the slow one; --precise does not.");
}
