#include "cli/pages/analyze_page.h"

#include "cli/output/text.h"
#include "cli/pages/interval_plot.h"
#include "cli/pages/shortfall_words.h"
#include "hardware/profilers.h"

static const Share *share_at(const Estimate *estimate, size_t index) {
    return &g_array_index(estimate->shares, Share, index);
}

const char *timing_name(const Timing *timing) {
    static const char *const NAMES[] = {[TIMING_FIXED] = "fixed",
                                        [TIMING_JITTER] = "jitter",
                                        [TIMING_GRID] = "grid",
                                        [TIMING_POISSON] = "poisson",
                                        [TIMING_STAGGERED] = "staggered"};
    return NAMES[timing->rule];
}

const char *known_bias(const Analysis *analysis) {
    const Profile *profile = analysis->profile;
    // perf was measured with clock events alone, and a known CPU time makes the intervals allow for what it misses.
    bool is_perf = profile->profiler && g_str_has_prefix(profile->profiler, "perf");
    if (is_perf && (!profile->event || !strstr(profile->event, "-clock") || profile->cpu_time_ns > 0)) return NULL;
    // JFR's other events have samplers of their own.
    if (g_strcmp0(profile->event, "jdk.NativeMethodSample") == 0) return NULL;
    const RealProfiler *profiler = real_profiler_named(profile->profiler);
    return profiler ? profiler->bias : NULL;
}

// A period that is inferred from timestamps differs a little from run to run.
static bool have_one_timing(const GPtrArray *runs) {
    const Timing *first = &run_at(runs, 0)->timing;
    for (size_t i = 1; i < runs->len; i++) {
        const Timing *own = &run_at(runs, i)->timing;
        if (own->rule != first->rule || fabs(own->period_ns - first->period_ns) > 0.01 * first->period_ns) return false;
    }
    return true;
}

static void write_heading(Report *report, const Estimate *estimate) {
    const Analysis *first = estimate->runs->pdata[0];
    const Profile *profile = first->profile;
    g_autofree char *file = g_path_get_basename(profile->name);
    g_autoptr(GString) words = g_string_new(counted(estimate->samples, "sample").text);
    if (profile->event) g_string_append_printf(words, " of %.60s", profile->event);
    if (!isnan(estimate->duration_s)) g_string_append_printf(words, " in %s", seconds_text(estimate->duration_s).text);
    if (first->threads > 1 && estimate->runs->len == 1)
        g_string_append_printf(words, ", from %s", counted((double)first->threads, "thread").text);
    report_line(report, "%s: %s", estimate->runs->len > 1 ? counted(estimate->runs->len, "run").text : file,
                words->str);
    double period = first->timing.period_ns / 1e9;
    if (period > 0)
        report_line(report, "Timing%s: %s, every %s (%s Hz).",
                    have_one_timing(estimate->runs) ? "" : " of the first run",
                    timing_name(&first->timing) ? timing_name(&first->timing) : "unknown", seconds_text(period).text,
                    factor_text(1 / period).text);
    if (estimate->runs->len == 1 && effective_samples(profile->total) < 0.99 * profile->total.samples)
        report_line(report, "Their periods vary, so they say as much as %s of equal weight.",
                    count_text(effective_samples(profile->total)).text);
}

static void write_table(Report *report, const Estimate *estimate, size_t shown, double confidence) {
    g_autofree char *interval = g_strdup_printf("%s interval", percent_text(confidence).text);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < shown; i++) {
        const Share *share = share_at(estimate, i);
        g_autofree char *rank = share->best_rank == share->worst_rank
                                    ? g_strdup_printf("%zu", share->best_rank)
                                    : g_strdup_printf("%zu-%zu", share->best_rank, share->worst_rank);
        table_row(table, "function", share->name);
        table_count(table, "samples", round(share->samples));
        table_share(table, estimate->neediest->profile->inclusive ? "inclusive" : "self", share->share);
        table_shares(table, interval, share->interval.low, share->interval.high);
        if (may_be_phases(estimate) || may_be_waits(estimate))
            table_shares(table, may_be_phases(estimate) ? "if phases" : "if waits", share->narrow.low,
                         share->narrow.high);
        else
            table_text(table, "rank", rank);
    }
    report_table(report, table);
    size_t left_out = estimate->shares->len - shown;
    if (left_out > 0)
        report_line(report, "and %s more, of at most %s each; --top shows them", count_text((double)left_out).text,
                    percent_text(share_at(estimate, shown)->share).text);
}

// Names the stretches of the table in which neighbours cannot be told apart.
static void append_ties(GString *words, const Estimate *estimate, size_t shown) {
    if (estimate->shares->len == 1 || may_be_phases(estimate) || may_be_waits(estimate)) return;
    g_autoptr(GString) ties = g_string_new(NULL);
    for (size_t first = 0, last; first < shown; first = last + 1) {
        for (last = first; share_at(estimate, last)->worst_rank > last + 1;) last++;
        if (last > first) g_string_append_printf(ties, "%s%zu-%zu", ties->len ? ", " : "", first + 1, last + 1);
    }
    if (ties->len == 0)
        g_string_append(words, "The order of these functions is beyond sampling noise. ");
    else
        g_string_append_printf(words, "Within ranks %s, a function cannot be told apart from the next. ", ties->str);
}

char *evidence_words(const Analysis *analysis) {
    const Dependence *dependence = &analysis->dependence;
    const char *unit = analysis->profile->inclusive ? "stack" : "function";
    GString *words = g_string_new(NULL);
    if (analysis->source.cpu != NO_ID) g_string_printf(words, "on CPU %d, ", analysis->source.cpu);
    if (analysis->source.tid != NO_ID) g_string_printf(words, "in thread %d, ", analysis->source.tid);
    if (dependence->sign == SIGN_PHASE)
        g_string_append_printf(words, "a sample's place in the timer's period decides its %s", unit);
    else if (dependence->sign == SIGN_STRIDE)
        g_string_append_printf(words, "%s of the samples follow a pattern that repeats every %zu",
                               percent_text(dependence->agreement).text, dependence->stride);
    else
        g_string_append_printf(words, "%s of the samples show the same %s as the one before",
                               percent_text(dependence->agreement).text, unit);
    return g_string_free(words, false);
}

// What the intervals rest on.
static void write_assumption(Report *report, const Estimate *estimate) {
    const Analysis *first = estimate->runs->pdata[0];
    g_autofree char *evidence = estimate->suspect ? evidence_words(estimate->suspect) : NULL;
    bool randomised = true;
    for (size_t i = 0; i < estimate->runs->len; i++)
        randomised &= timing_is_randomised(&run_at(estimate->runs, i)->timing);
    if (randomised)
        report_paragraph(report, "%s",
                         first->timing.timers ? "The timers' periods are random, so no program can lock onto them all, "
                                                "and the intervals allow for any one that disagrees."
                                              : "The timing is random and cannot lock onto any program.");
    else if (estimate->runs->len > 1)
        report_paragraph(report, "%s",
                         estimate->standing ? "In some runs the samples never moved from a few points, so the runs may "
                                              "agree by chance. The intervals allow for that."
                         : estimate->widened ? "The runs differ by more than sampling noise: the program varies, or a "
                                               "lock moves its shares. The intervals cover both."
                         : estimate->suspect
                             ? "One run alone could be a lock, but the runs agree, which a lock's would not."
                             : "The runs agree, so a lock has done no harm.");
    else if (may_be_phases(estimate))
        report_paragraph(report,
                         "Two readings fit, since %s. Either the program has long phases, or the timer keeps step with "
                         "a loop and stays long in each part of it. The interval covers both.",
                         evidence);
    else if (evidence)
        report_paragraph(report, "Lockstep suspected: %s. The intervals allow for it.", evidence);
    else
        report_paragraph(
            report,
            "%s The intervals assume that the timer did not keep step with a loop%s; several runs would check that.",
            !first->has_order  ? "Lockstep unknown: the file has no order."
            : first->too_short ? "There are too few samples to show lockstep."
                               : "No lockstep seen.",
            first->too_short ? "" : " whose work is random, which leaves no trace");
}

static void append_length_needed(GString *words, const Estimate *estimate, double precision) {
    double growth = estimate->growth;
    if (growth <= 1) {
        g_string_append_printf(words, "Every share is known to within %s each way.", points_text(precision).text);
        return;
    }
    g_string_append_printf(words, "To know every share to within %s, record ", points_text(precision).text);
    if (growth < 1.5)
        g_string_append_printf(words, "%.0f%% longer", ceil(100 * (growth - 1)));
    else
        g_string_append_printf(words, "%s times as long", factor_text(growth).text);
    g_string_append_printf(words, ": %s", counted(ceil(growth * estimate->samples), "sample").text);
    if (!isnan(estimate->duration_s))
        g_string_append_printf(words, ", or %s", seconds_text(growth * estimate->duration_s).text);
    g_string_append_c(words, '.');
}

// The largest share that is not the idle loop's. Where that passes over some, it says how much was idle.
static const Share *top_of_work(GString *words, const Estimate *estimate) {
    double idle = 0, all = 0;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < estimate->runs->len; i++) {
        const Profile *profile = run_at(estimate->runs, i)->profile;
        idle += profile->idle.weight;
        all += profile->total.weight;
        g_autoptr(GList) own = g_hash_table_get_keys(profile->idle_functions);
        for (GList *link = own; link; link = link->next) g_hash_table_add(names, link->data);
    }
    size_t first = 0;
    while (first < estimate->shares->len && g_hash_table_contains(names, share_at(estimate, first)->name)) first++;
    if (first == 0 || first == estimate->shares->len) return share_at(estimate, 0);
    g_string_append_printf(words, "%s of the samples are idle; --idle drop gives shares of the work alone. ",
                           percent_text(idle / all).text);
    return share_at(estimate, first);
}

static void conclude(Report *report, const Estimate *estimate, const char *shortfall, double precision) {
    const Analysis *cut = NULL;
    for (size_t i = estimate->runs->len; i-- > 0;)
        if (run_at(estimate->runs, i)->cut_depth) cut = estimate->runs->pdata[i];
    g_autoptr(GString) words = g_string_new(shortfall);
    if (cut)
        g_string_append_printf(words,
                               "%s of the stacks seem cut at %zu frames, and the intervals allow for any function "
                               "being among the callers that they lost; raise the profiler's limit on depth. ",
                               percent_text(cut->cut_share).text, cut->cut_depth);
    const Share *top = top_of_work(words, estimate);
    g_autofree char *name = name_words(top->name);
    if (may_be_phases(estimate))
        g_string_append_printf(words, "%s has %s of this run if these are phases, and %s if they are a lock. ", name,
                               range_text(top->narrow).text, range_text(top->interval).text);
    else
        g_string_append_printf(words, "%s has %s of %s. ", name, range_text(top->interval).text,
                               estimate->runs->len > 1 ? "these runs" : "this run");
    if (estimate->widened && estimate->runs->len > 1)
        g_string_append(words, estimate->suspect
                                   ? "More runs would narrow that, and simprof record -- COMMAND would rule out a lock."
                                   : "More runs would narrow that.");
    else if (estimate->widened)
        g_string_append_printf(words,
                               "To settle it, use timers that cannot lock: simprof record -- COMMAND. Or record four "
                               "or more runs and give them all to simprof analyze: %s.",
                               may_be_phases(estimate) ? "phases repeat, and a lock's shares move"
                                                       : "each meets the loop at new points");
    else if (estimate->unseen + estimate->first_share < precision && !cut)
        append_length_needed(words, estimate, precision);
    report_conclusion(report, g_strchomp(words->str));
}

void write_analyze_page(Report *report, const Estimate *estimate, size_t shown, double confidence, double precision) {
    write_heading(report, estimate);
    write_table(report, estimate, shown, confidence);
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GString) shortfall = g_string_new(NULL);
    bool matters = append_shortfall(shortfall, estimate);
    append_ties(notes, estimate, shown);
    report_paragraph(report, "%s%sA function with no sample could have up to %s.", notes->str,
                     matters ? "" : shortfall->str, percent_text(estimate->unlisted_high).text);
    write_assumption(report, estimate);
    if (known_bias(estimate->runs->pdata[0])) report_paragraph(report, "%s", known_bias(estimate->runs->pdata[0]));
    conclude(report, estimate, matters ? shortfall->str : "", precision);
}

void plot_estimate(Plot *plot, const Estimate *estimate, size_t shown, double confidence) {
    g_autofree IntervalRow *rows = g_new(IntervalRow, shown);
    for (size_t i = 0; i < shown; i++) {
        const Share *share = &g_array_index(estimate->shares, Share, i);
        rows[i] = (IntervalRow){share->name, share->share, share->interval, false};
    }
    g_autofree char *title =
        g_strdup_printf("%s samples, %s intervals%s", count_text(estimate->samples).text, percent_text(confidence).text,
                        estimate->widened ? ", widened for a possible lock" : "");
    const char *axis = estimate->neediest->profile->inclusive ? "inclusive share (%)" : "self share (%)";
    plot_intervals(plot, rows, shown, (IntervalPlot){.title = title, .axis = axis});
}
