#include "cli/pages/result_words.h"

#include "cli/output/text.h"

#include <math.h>

enum { FEW_TRIALS = 10, FEW_SAMPLES = 4 };
// Design effects.
#define CLEARLY_BETTER 0.7
#define SLIGHTLY_WORSE 1.2
#define ROUNDING_ERROR 1e-8

Shortlist *functions_with_shares(const Result *result, size_t most, RowOrder order) {
    g_autofree double *sizes = g_new(double, result->function_count);
    for (size_t i = 0; i < result->function_count; i++) {
        const FunctionResult *function = &result->functions[i];
        sizes[i] = function->true_share != 0 || function->highest > 0 ? fmax(function->true_share, 0) : NAN;
    }
    return shortlist(sizes, result->function_count, most, order);
}

Shortlist *functions_drawn(const Result *result, size_t followed, size_t most) {
    g_autofree double *sizes = g_new(double, result->function_count);
    for (size_t i = 0; i < result->function_count; i++) {
        double size = fmax(result->functions[i].true_share, result->functions[i].mean);
        sizes[i] = i == followed ? INFINITY : size > 0 ? size : NAN;
    }
    return shortlist(sizes, result->function_count, most, IN_ORDER_IF_ALL_FIT);
}

ShortText roughly(double number) {
    double step = number >= 100 ? pow(10, floor(log10(number)) - 1) : 0;
    return factor_text(step > 0 ? round(number / step) * step : number);
}

ShortText rmse_text(double rmse) {
    return percent_text(rmse < ROUNDING_ERROR ? 0 : rmse);
}

char *timing_words(const Sampler *sampler) {
    if (sampler->event)
        return g_strdup_printf("every %s %s", count_text((double)sampler->period / EVENT).text, sampler->event);
    return g_strdup_printf("every %s%s%s%s%s", time_text(sampler->period).text,
                           sampler->clock == CLOCK_CPU ? " of CPU time" : "",
                           sampler->drop_idle ? " (idle dropped)" : "", sampler->tick ? " on a tick of " : "",
                           sampler->tick ? time_text(sampler->tick).text : "");
}

static ShortText loop_text(const Resonance *resonance, const Sampler *sampler) {
    Sampler as_period = {.period = resonance->loop, .clock = resonance->by_tick ? CLOCK_WALL : sampler->clock};
    return sampler_period_text(&as_period);
}

static ShortText beat_text(const Resonance *resonance) {
    return resonance->beat > (double)LONGEST_TIME ? (ShortText){"over 240 h"} : time_text((Time)resonance->beat);
}

char *resonance_words(const Resonance *resonance, const Sampler *sampler) {
    bool exact = isinf(resonance->beat);
    const char *loop = sampler->clock == CLOCK_CPU && !resonance->by_tick ? "busy loop" : "loop";
    return g_strdup_printf("order %s (%s to %s of %s), %s%s", count_text((double)resonance->order).text,
                           counted((double)resonance->order, resonance->by_tick ? "tick" : "sample").text,
                           counted((double)resonance->loops, loop).text, loop_text(resonance, sampler).text,
                           exact ? (resonance->slips ? "though the loop slips" : "exact") : "with a beat of ",
                           exact ? "" : beat_text(resonance).text);
}

static void add_subject(GString *out, const Setup *setup) {
    bool is_noun = setup->preset || setup->sampler.type->name_is_noun;
    g_string_append_printf(out, "%s%s", setup_text(setup).text, is_noun ? "" : " sampling");
}

static void add_reading(GString *out, const FunctionResult *function, bool on_average) {
    g_autofree char *name = name_words(function->name);
    ShortText share = percent_text(function->true_share);
    long whole = strtol(share.text, NULL, 10);
    bool starts_with_vowel = share.text[0] == '8' || whole == 11 || whole == 18;
    g_string_append_printf(out, "reads %s, %s %s function, as ", name, starts_with_vowel ? "an" : "a", share.text);
    if (on_average || function->lowest == function->highest)
        g_string_append(out, percent_text(function->mean).text);
    else
        g_string_append_printf(out, function->two_valued ? "%s or %s" : "anything from %s to %s",
                               percent_text(function->lowest).text, percent_text(function->highest).text);
}

static void add_lock(GString *out, const Result *result, Diagnosis diagnosis, Outlook outlook) {
    const Resonance *resonance = &result->resonance;
    ShortText loop = loop_text(resonance, &result->setup.sampler);
    if (diagnosis.finding == FINDING_LOCKED || diagnosis.finding == FINDING_BEATING)
        g_string_append_printf(out, "%s onto the %s loop%s and ",
                               diagnosis.finding == FINDING_LOCKED && !outlook.helps ? "locks" : "nearly locks",
                               loop.text, resonance->by_tick ? " through the tick" : "");
    else if (diagnosis.finding == FINDING_NOISY && resonance->order && resonance->slips && !outlook.starved &&
             result->setup.sampler.type->timer == TIMER_REPEATS)
        g_string_append_printf(out, "falls into step with the %s loop and ", loop.text);
}

static void add_noise(GString *out, const Result *result, Diagnosis diagnosis, Outlook outlook, bool after_lock) {
    const FunctionResult *function = &result->functions[diagnosis.function];
    if (result->no_theory && result->trials < FEW_TRIALS) {
        add_reading(out, function, false);
        g_string_append(out, ", and more --trials would tell noise from bias");
    } else if (!(diagnosis.design_effect <= fmax(result->samples / FEW_SAMPLES, FEW_SAMPLES))) {
        add_reading(out, function, false);
        g_string_append(out, ", as a handful of samples would");
    } else {
        g_autofree char *name = name_words(function->name);
        bool scales = outlook.kind == OUTLOOK_SCALES;
        g_string_append_printf(out, "%s%s about %s times %s independent sampling%s%s",
                               after_lock ? "breaks the lock but still " : "", scales ? "needs" : "has",
                               roughly(diagnosis.design_effect).text, scales ? "as many samples as" : "the variance of",
                               result->function_count > 2 ? " for " : "", result->function_count > 2 ? name : "");
    }
}

static void add_unsound(GString *out, const Result *result, Outlook outlook, bool after_lock) {
    Diagnosis diagnosis = diagnose(result);
    if (diagnosis.finding == FINDING_EMPTY) {
        g_string_append(out, "delivers no sample at all");
        return;
    }
    add_lock(out, result, diagnosis, outlook);
    if (diagnosis.often_empty)
        g_string_append_printf(out, "sees nothing in %s of runs", percent_text(empty_share(result)).text);
    else if (diagnosis.finding == FINDING_NOISY)
        add_noise(out, result, diagnosis, outlook, after_lock);
    else
        add_reading(out, &result->functions[diagnosis.function], diagnosis.finding == FINDING_BIASED);
    if (diagnosis.finding == FINDING_BIASED && !diagnosis.often_empty) g_string_append(out, " on average, a bias");
    if (diagnosis.finding == FINDING_UNCLEAR) g_string_append(out, ", and more --trials would tell a lock from a bias");
    if (outlook.starved) g_string_append(out, " from the tick, which starves the start of each burst");
    if (outlook.kind == OUTLOOK_HOPELESS) g_string_append(out, ", and a longer run does not help");
    if (outlook.kind != OUTLOOK_MEASURED) return;
    g_string_append_printf(out, " (over %s, ", time_text(outlook.duration).text);
    if (diagnosis.often_empty)
        g_string_append_printf(out, "in %s)", percent_text(outlook.empty).text);
    else
        g_string_append_printf(out, "the largest RMSE is %sabout %s)", outlook.helps ? "" : "still ",
                               rmse_text(outlook.rmse).text);
}

// Samplers that did well share one clause.
static void add_sound(GString *out, const GPtrArray *sound, bool after_lock) {
    Diagnosis worst = {.rmse = -1};
    const Result *worst_result = sound->pdata[0];
    double highest_effect = 0, emptiest = 0;
    for (size_t i = 0; i < sound->len; i++) {
        const Result *result = sound->pdata[i];
        Diagnosis diagnosis = diagnose(result);
        if (i > 0) g_string_append(out, i + 1 == sound->len ? " and " : ", ");
        add_subject(out, &result->setup);
        highest_effect = fmax(highest_effect, diagnosis.design_effect);
        emptiest = fmax(emptiest, empty_share(result));
        if (diagnosis.rmse <= worst.rmse) continue;
        worst = diagnosis;
        worst_result = result;
    }
    bool one = sound->len == 1;
    g_autofree char *name = name_words(worst_result->functions[worst.function].name);
    if (after_lock) g_string_append(out, one ? " avoids the lock and" : " avoid the lock and");
    g_string_append_printf(out, " %s %s independent sampling: ", one ? "is" : "are",
                           highest_effect < CLEARLY_BETTER && !isnan(worst.design_effect) ? "better than"
                           : highest_effect > SLIGHTLY_WORSE                              ? "nearly as good as"
                                                                                          : "as good as");
    if (worst.rmse < ROUNDING_ERROR)
        g_string_append(out, "every estimate is exact");
    else
        g_string_append_printf(out, "the largest RMSE is %s, for %s", percent_text(worst.rmse).text, name);
    if (emptiest > 0) g_string_append_printf(out, ", but %s of runs take no sample", percent_text(emptiest).text);
}

char *conclusion_words(const GPtrArray *results, const Outlook *outlooks) {
    GString *out = g_string_new(NULL);
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    g_autoptr(GString) last_fault = g_string_new(NULL);
    const Result *locked = NULL;
    for (size_t i = 0; i < results->len; i++) {
        Result *result = results->pdata[i];
        Diagnosis diagnosis = diagnose(result);
        if (diagnosis.finding == FINDING_SOUND) {
            g_ptr_array_add(sound, result);
            continue;
        }
        if (out->len) g_string_append(out, "; ");
        add_subject(out, &result->setup);
        g_string_append_c(out, ' ');
        g_autoptr(GString) fault = g_string_new(NULL);
        add_unsound(fault, result, outlooks ? outlooks[i] : (Outlook){0},
                    locked && locked->setup.preset == result->setup.preset);
        g_string_append(out, g_string_equal(fault, last_fault) ? "does the same" : fault->str);
        g_string_assign(last_fault, fault->str);
        if (diagnosis.finding == FINDING_LOCKED || diagnosis.finding == FINDING_BEATING) locked = result;
    }
    if (out->len && sound->len) g_string_append(out, "; ");
    if (sound->len) add_sound(out, sound, locked != NULL);
    g_string_append_c(out, '.');
    // A profiler's name keeps its case.
    if (!((const Result *)results->pdata[0])->setup.preset) out->str[0] = g_ascii_toupper(out->str[0]);
    return g_string_free(out, false);
}

void warn_of_fewer_trials(const Arguments *arguments, const Study *study, Report *report) {
    if (!argument_given(arguments, "trials") && study->trials < DEFAULT_TRIALS && report->format != FORMAT_TABLE)
        report_warning(report, "ran %s trials to stay quick; --trials sets more",
                       count_text((double)study->trials).text);
}
