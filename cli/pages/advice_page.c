#include "cli/pages/advice_page.h"

#include "cli/output/text.h"
#include "cli/pages/profiler_command.h"
#include "cli/pages/result_document.h"
#include "cli/pages/result_words.h"
#include "experiments/record.h"

enum { MOST_ROWS = 8, TERM_COLUMN = 13 };
// The fewest whose spread says anything.
enum { RUNS_TO_COMPARE = 3 };

typedef struct {
    Report *report;
    const Request *request;
    const Advice *advice;
    const Workload *workload;
} Page;

static double overhead_of(const Page *page) {
    return request_overhead(page->request, &page->advice->setup, page->advice->samples);
}

static bool wants_only_counts(const Page *page) {
    return page->request->goal.precision >= 1;
}

static uint64_t runs_of(const Page *page) {
    const Advice *advice = page->advice;
    bool repeats = advice->assumes_no_lock && !advice->obstacle && advice->passes < RUNS_TO_COMPARE;
    return repeats && !wants_only_counts(page) ? RUNS_TO_COMPARE : 1;
}

// NULL where the advice rests on none.
static char *assumption_of(const Page *page) {
    const Sampler *sampler = &page->advice->setup.sampler;
    if (!page->advice->assumes_no_lock) return NULL;
    const char *loop = !page->workload || page->workload->resolution == NEVER ? "no loop in the program keeps"
                       : workload_is_recording(page->workload) ? "no loop that is too fast for the recording keeps"
                                                               : "no loop that the workload leaves out keeps";
    return g_strdup_printf("%s step with the %s %s", loop,
                           (sampler->tick ? time_text(sampler->tick) : sampler_period_text(sampler)).text,
                           sampler->tick ? "tick" : "period");
}

// Whether the passes cannot be runs of their own.
static bool needs_one_process(const Page *page) {
    const Advice *advice = page->advice;
    double unsampled = sampler_cadence(&advice->setup.sampler).timers * (double)advice->passes / advice->samples;
    return advice->passes > 1 && unsampled > 0 &&
           (unsampled > goal_allows_unsampled(&page->request->goal) || advice->passes > MOST_RECORDED_RUNS);
}

static char *command_of(const Page *page) {
    return profiler_command(&page->advice->setup, needs_one_process(page) ? 0 : page->advice->passes);
}

static void put_settings(const Page *page) {
    const Advice *advice = page->advice;
    json_object *document = page->report->document;
    put_text(document, "recommendation", NULL);
    put_text(document, "closest", NULL);
    json_object *object =
        put_object(document, page->report->csv_rows = advice->obstacle ? "closest" : "recommendation");
    g_autofree char *command = command_of(page), *assumption = assumption_of(page);
    double trials = (double)advice->check.result->trials, success = advice->check.success;
    put_setup(object, &advice->setup);
    put_flag(object, "meets_request", !advice->obstacle);
    put_number(object, "overhead", overhead_of(page));
    put_text(object, "command", command);
    put_count(object, "runs", runs_of(page));
    put_text(object, "assumes", assumption);
    put_number(object, "samples", advice->samples);
    put_number(object, "independent_samples", advice->independent_samples);
    put_figure(object, "success", (Figure){success, figure_of_share(success * trials, trials).error});
    put_number(object, "trials", trials);
    put_number(object, "precision", advice->check.error);
    put_number(put_resonance(object, &advice->resonance), "rmse",
               advice->resonance.order ? advice->resonant_rmse : NAN);

    json_object *functions = put_array(document, "functions");
    for (size_t i = 0; i < advice->check.result->function_count; i++) {
        json_object *function = append_object(functions);
        put_text(function, "name", advice->check.result->functions[i].name);
        put_number(function, "true_share", advice->shares[i]);
        put_count(function, "low_count", advice->counts[i].low);
        put_count(function, "high_count", advice->counts[i].high);
    }
}

static void write_goal(const Page *page) {
    const Goal *goal = &page->request->goal;
    g_autofree char *name = page->workload ? text_fitted(page->workload->name, 50) : g_strdup("any program");
    g_autoptr(GString) words = g_string_new(NULL);
    if (goal->precision > 0 && goal->precision < 1)
        g_string_printf(words, "every function within %g point%s of its share", 100 * goal->precision,
                        goal->precision == 0.01 ? "" : "s");
    if (goal->detect > 0)
        g_string_append_printf(words, "%sa function of %g%% seen", words->len ? ", and " : "", 100 * goal->detect);
    g_string_append_printf(words, "%s in %.9g%% of runs", words->len ? "" : "counts that hold", 100 * goal->confidence);
    if (page->advice->setup.drift > 0)
        g_string_append_printf(words, ", with their speeds drawn within %s",
                               percent_text(page->request->base.drift).text);
    report_line(page->report, "For %s: %s.", name, words->str);
    if (page->workload && workload_is_recording(page->workload))
        report_line(page->report, "It is %s.", page->workload->about);
}

G_GNUC_PRINTF(3, 4) static void define(const Page *page, const char *term, const char *format, ...) {
    g_autofree char *meaning = FORMATTED(format);
    text_define(page->report->page, term, TERM_COLUMN, meaning);
}

static void write_check(const Page *page) {
    const Advice *advice = page->advice;
    const Goal *goal = &page->request->goal;
    double trials = (double)advice->check.result->trials, success = advice->check.success;
    // Rounding must not carry a failure up to the goal.
    ShortText share = percent_text(advice->obstacle ? floor(success * 1000) / 1000 : success);
    if (advice->samples < advice->independent_samples)
        define(page, "success", "%s of runs can be counted on to meet the goal", share.text);
    else
        define(page, "checked", "%s of %s simulated runs%s met the goal%s", share.text, count_text(trials).text,
               page->workload            ? ""
               : advice->assumes_no_lock ? " of a loop that is out of step"
                                         : " of a loop one period long",
               check_is_blind(&advice->check, goal) && success >= goal->confidence
                   ? "; rarer failures are judged from the size of the errors"
                   : "");
}

static void write_settings(const Page *page, bool cost_assumed) {
    const Advice *advice = page->advice;
    const Setup *setup = &advice->setup;
    const Sampler *sampler = &setup->sampler;
    report_paragraph(page->report, advice->obstacle == OBSTACLE_WORK
                                       ? "No setting that could be checked meets that. This comes closest:"
                                   : advice->obstacle ? "No setting can promise that. This comes closest:"
                                                      : "Use:");
    define(page, "sampler", "%s", setup_text(setup).text);
    if (sampler->event)
        define(page, "period", "%s", sampler_period_text(sampler).text);
    else
        define(page, "period", "%s (%s)", time_text(sampler->period).text, rate_text(sampler->period).text);
    define(page, "duration", "%s%s, for %s", time_text(setup->duration).text,
           !page->workload && (sampler->clock == CLOCK_CPU || sampler->drop_idle) ? " of busy time" : "",
           counted(advice->samples, "sample").text);
    if (advice->passes > 1)
        define(page, "", "that is, the whole program %s times%s", count_text((double)advice->passes).text,
               needs_one_process(page) ? " in one process" : "");
    if (runs_of(page) > 1) define(page, "runs", "%d of that length", RUNS_TO_COMPARE);
    if (page->request->cost > 0)
        define(page, "overhead", "%s, at %s a sample%s", percent_text(overhead_of(page)).text,
               time_text(llround(page->request->cost)).text,
               cost_assumed ? " (assumed; see --cost and --machine)" : "");
    if (!wants_only_counts(page)) write_check(page);
    // It is worth a line only where it is worse than any function's independent samples.
    if (sampler_cannot_lock(sampler) || advice->resonant_rmse <= 0.5 / sqrt(advice->samples)) return;
    g_autofree char *words = resonance_words(&advice->resonance, sampler);
    double change = advice->resonant_speed - 1;
    g_autofree char *speed =
        g_strdup_printf("if it runs %s %s", percent_text(fabs(change)).text, change > 0 ? "faster" : "slower");
    define(page, "resonance", "%s, the RMSE is %s: %s", fabs(change) < 1e-8 ? "at its own speed" : speed,
           percent_text(advice->resonant_rmse).text, words);
}

static void write_counts(const Page *page) {
    const Advice *advice = page->advice;
    const Result *result = advice->check.result;
    g_autofree double *sizes = g_new(double, result->function_count);
    for (size_t i = 0; i < result->function_count; i++) sizes[i] = advice->shares[i] > 0 ? advice->shares[i] : NAN;
    g_autofree Shortlist *shown = shortlist(sizes, result->function_count, MOST_ROWS, LARGEST_FIRST);
    g_autoptr(Table) table = table_new();
    for (const size_t *row = shown->rows; row < shown->rows + shown->count; row++) {
        g_autofree char *counts = g_strconcat(count_text((double)advice->counts[*row].low).text, " to ",
                                              count_text((double)advice->counts[*row].high).text, NULL);
        table_row(table, "function", result->functions[*row].name);
        table_share(table, "share", advice->shares[*row]);
        table_figure(table, "samples", counts);
    }
    report_paragraph(page->report,
                     "A test can assert these counts of about %s. They all hold in %.9g%% of runs or more:",
                     count_text(advice->samples).text, 100 * page->request->goal.confidence);
    report_table(page->report, table);
    if (shown->left_out)
        report_line(page->report, "--format json has %s more.",
                    count_text((double)(result->function_count - shown->count)).text);
}

static void add_samples(const Page *page, GString *words) {
    const Advice *advice = page->advice;
    double ratio = advice->samples / advice->independent_samples;
    bool analyze_asks_less = advice->samples_for_one > 0 && page->request->goal.detect == 0 &&
                             advice->independent_samples > 1.05 * advice->samples_for_one;
    g_string_append_printf(
        words, "Independent sampling needs %s%s%s", counted(advice->independent_samples, "sample").text,
        page->workload ? "" : " on the hardest program", analyze_asks_less ? ", for all functions at once" : "");
    if (ratio > 1.1) g_string_append_printf(words, ", and this takes %s times as many", roughly(ratio).text);
    if (analyze_asks_less)
        g_string_append_printf(words, "; simprof analyze takes each alone, and asks for about %s",
                               roughly(advice->samples_for_one).text);
    g_string_append(words, ". ");
    if (!page->request->duration_held && advice->setup.duration == page->request->shortest_duration)
        g_string_append(words, "A shorter run would be largely the program's loading. ");
    if (needs_one_process(page))
        g_string_append(words, "The program is too short to record run by run, so make it repeat its work. ");
    if (advice->slowed) g_string_append(words, "The rate is low so that a run spans enough of the program. ");
    if (!page->workload) g_string_append(words, "The run must also be long enough to be typical of the program. ");
}

static void add_reason(const Page *page, GString *words) {
    const Advice *advice = page->advice;
    const Sampler *sampler = &advice->setup.sampler;
    g_autofree char *assumption = assumption_of(page);
    if (assumption)
        g_string_append_printf(words, "This assumes that %s. ", assumption);
    else if (sampler_cannot_lock(sampler))
        g_string_append_printf(words, "%s ", sampler->type->why_no_lock);
    else
        g_string_append(words, "This sampler's phase wanders, which breaks any lock, but only slowly. ");
    if (wants_only_counts(page)) return;
    if (runs_of(page) > 1) g_string_append(words, "One run then meets the goal, and the others test that. ");
    if (assumption)
        g_string_append(
            words,
            "Give all the runs to simprof analyze: a lock makes them disagree, though a few can agree by chance. ");
    if (!sampler_cannot_lock(sampler) && page->request->goal.precision > 0 &&
        advice->resonant_rmse > fmax(2 * page->request->goal.precision, 0.5 / sqrt(advice->samples)))
        g_string_append(words, "Mind the resonance above: a run at just that speed misses the goal. ");
    add_samples(page, words);
    if (sampler->clock == CLOCK_CPU || sampler->drop_idle)
        g_string_append_printf(words, "It is the samples that count: a program that %s must run longer for them. ",
                               page->workload ? "shares its CPU" : "waits, or shares its CPU,");
    if (!page->workload && sampler->type == &STAGGERED_SAMPLER)
        g_string_append(words,
                        "Tasks that live for only a few periods lose samples, and simprof record says how many. ");
    if (!advice->setup.preset && sampler->type == &GRID_SAMPLER)
        g_string_append(words, "For a command that records a real program, add --profiler perf.");
}

static void add_obstacle(const Page *page, GString *words) {
    const Advice *advice = page->advice;
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    g_ptr_array_add(results, advice->check.result);
    g_autofree char *fault = conclusion_words(results, NULL);
    switch (advice->obstacle) {
    case OBSTACLE_OVERHEAD:
        g_string_printf(words, "This rate costs %s, and the limit is %s. The period must be %s or more.",
                        percent_text(overhead_of(page)).text, percent_text(page->request->most_overhead).text,
                        time_text(request_shortest_period(page->request)).text);
        return;
    case OBSTACLE_TOO_FEW:
        g_string_printf(words, "There is no room for enough samples in %s at %s. ",
                        time_text(advice->setup.duration).text,
                        page->request->period_held ? "this rate" : "the highest rate allowed");
        if (advice->samples < advice->independent_samples)
            g_string_append_printf(
                words,
                "Independent sampling needs %s, and fewer can meet the goal only by leaning on exact step times. ",
                count_text(advice->independent_samples).text);
        g_string_append(words, "Allow a longer --duration.");
        break;
    case OBSTACLE_UNTYPICAL:
        g_string_printf(words,
                        "A run of %s is not typical of this program: its own true shares stray by %s points. Allow a "
                        "longer --duration.",
                        time_text(advice->setup.duration).text, factor_text(100 * advice->check.truth_error).text);
        break;
    case OBSTACLE_TOO_SLOW:
        g_string_assign(words, "The error falls too slowly: no run that was tried met the goal.");
        break;
    case OBSTACLE_WORK:
        g_string_printf(words, "A run of %s at a period of %s may meet the goal, but is too much work to check.",
                        time_text(advice->unchecked.duration).text,
                        sampler_period_text(&advice->unchecked.sampler).text);
        break;
    default:
        g_string_assign(words, fault);
    }
    if (page->request->goal.precision > 0)
        g_string_append_printf(words, " The closest setting reaches %s points.",
                               factor_text(100 * advice->check.error).text);
    if (advice->runs_to_pool > 1)
        g_string_append_printf(
            words, " Each run starts at a new phase, so simprof analyze would meet the goal by pooling about %s.",
            counted(advice->runs_to_pool, "such run").text);
    if (advice->obstacle == OBSTACLE_LOCK)
        g_string_append(words, " Staggered timers cannot lock: try --profiler perf.");
}

void write_advice(Report *report, const Request *request, const Advice *advice, const Workload *workload,
                  bool cost_assumed) {
    Page page = {report, request, advice, workload};
    put_settings(&page);
    write_goal(&page);
    write_settings(&page, cost_assumed);
    // Made-up functions are of use only to someone who is after a test's bounds.
    if (!advice->obstacle && (workload || request->goal.confidence > 0.99)) write_counts(&page);
    g_autoptr(GString) words = g_string_new(NULL);
    (advice->obstacle ? add_obstacle : add_reason)(&page, words);
    g_autofree char *command = advice->obstacle ? NULL : command_of(&page);
    if (command && runs_of(&page) > 1)
        g_string_append(words, "The command makes one run; keep each run's profile in a file of its own.");
    if (words->len) report_conclusion(report, g_strchomp(words->str));
    if (command) report_command(report, command);
}
