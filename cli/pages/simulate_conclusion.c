#include "cli/pages/simulate_conclusion.h"

#include "cli/options/recording_limits.h"
#include "cli/pages/profiler_command.h"
#include "cli/pages/result_document.h"
#include "cli/pages/result_words.h"
#include "cli/pages/thread_words.h"
#include "experiments/simulate/cure.h"

// These change no result, or name files that running the cure should not overwrite.
#define LEFT_OUT "threads", "format", "plot", "panels", "function", "samples-out", "per-trial", NULL

// The reader's own command, with the cure in it. What came from a preset is spelled out.
static char *simulation_of(const RenderContext *render, const Cure *cure) {
    static const char *const START[] = {"first", LEFT_OUT};
    static const char *const SAMPLER[] = {"sampler", "jitter", "timers", "wakeup",    "profiler",   "first", "tick",
                                          "clock",   "idle",   "timer",  "per-round", "accounting", "wakes", LEFT_OUT};
    const Arguments *arguments = render->arguments;
    const Sampler *sampler = &cure->setup.sampler;
    g_autofree char *kept = arguments_as_typed(arguments, cure->only_starts_at_random ? START : SAMPLER);
    if (cure->only_starts_at_random) return g_strconcat("simprof", kept, " --first random", NULL);
    GString *line = g_string_new("simprof");
    g_string_append_printf(line, "%s --sampler %s", kept, sampler->type->name);
    if (sampler->clock == CLOCK_CPU) g_string_append(line, sampler->inherited ? " --profiler perf" : " --clock cpu");
    if (sampler->scope == SCOPE_PROCESS) g_string_append(line, " --timer process");
    if (sampler->drop_idle != render->model->workload->only_busy && sampler->clock != CLOCK_CPU)
        g_string_append_printf(line, " --idle %s", sampler->drop_idle ? "drop" : "keep");
    if ((argument_given(arguments, "profiler") || sampler->inherited) &&
        !argument_given(arguments, period_option(arguments)))
        g_string_append_printf(line, " %s", period_option_text(sampler->period).text);
    return g_string_free(line, false);
}

static const char *real_profiler_for(const Cure *cure) {
    const Sampler *sampler = &cure->setup.sampler;
    if (cure->only_starts_at_random) return "Go's profiler starts its timer that way";
    if (sampler->event) return "tcmalloc and jemalloc sample bytes that way";
    return sampler->clock == CLOCK_WALL && !sampler->drop_idle ? "py-spy --idle samples that way"
                                                               : "py-spy samples that way";
}

static void add_cure(GString *words, const Cure *cure) {
    ShortText rmse = rmse_text(cure->rmse);
    if (cure->setup.sampler.type == &STAGGERED_SAMPLER && !cure->only_starts_at_random)
        g_string_append_printf(
            words, " Staggered timers cure it, with an RMSE of %s. Record with them, or simulate them:", rmse.text);
    else
        g_string_append_printf(words, " %s it, with an RMSE of %s; %s. To simulate it:",
                               cure->only_starts_at_random ? "--first random would cure" : "Poisson sampling cures",
                               rmse.text, real_profiler_for(cure));
}

static void write_cure(const RenderContext *render, const Cure *cure) {
    g_autofree char *simulation = simulation_of(render, cure);
    g_autofree char *recording = record_command(&cure->setup, "");
    json_object *object = put_object(render->report->document, "cure");
    put_setup(object, &cure->setup);
    put_number(object, "rmse", cure->rmse);
    put_text(object, "command", simulation);
    put_text(object, "record_command", recording);
    if (recording) report_command(render->report, recording);
    g_autofree char *folded = text_folded_command(simulation);
    report_command(render->report, folded);
}

bool conclude_simulation(const RenderContext *render, GError **error) {
    const GPtrArray *results = render->results;
    const Study *study = &render->model->study;
    if (render->report->format == FORMAT_CSV) return true; // it has no room for a conclusion, which takes further runs
    g_autofree Outlook *outlooks = g_new(Outlook, results->len);
    // A cure is sought where no sampler is sound. What threads do to one has a remedy of its own.
    bool needs_cure = !thread_fault(render_result(render, results->len - 1)), flatters = false, woken = false;
    for (size_t i = 0; i < results->len; i++) {
        needs_cure &= diagnose(results->pdata[i]).finding != FINDING_SOUND;
        woken |= setup_wakes(&render_result(render, i)->setup, study->workload) &&
                 diagnose(results->pdata[i]).finding == FINDING_BIASED;
        flatters |= recording_flatters(study->workload, &render_result(render, i)->setup.sampler);
        if (!find_outlook(study, results->pdata[i], render->progress, &outlooks[i], error)) return false;
    }
    Cure cure = {0};
    if (needs_cure && !find_cure(study, results, render->progress, &cure, error)) return false;
    g_autofree char *findings = conclusion_words(results, outlooks);
    g_autoptr(GString) words = g_string_new(findings);
    if (!add_thread_faults(words, study, results, render->progress, error)) return false;
    if (woken)
        g_string_append(
            words,
            " A sample wakes this program, so what follows each wait starts just after one; see simprof demo woken.");
    if (flatters) g_string_append(words, " " FLATTERY_WORDS);
    if (cure.kind == CURE_FOUND) add_cure(words, &cure);
    if (cure.kind == CURE_FAILS) g_string_append(words, " Random timing does not cure it.");
    report_conclusion(render->report, words->str);
    put_text(render->report->document, "cure", NULL);
    if (cure.kind == CURE_FOUND) write_cure(render, &cure);
    return true;
}
