#include "cli/pages/result_words.h"

#include "cli/output/text.h"

#include <math.h>

enum { FEW_TRIALS = 10, FEW_SAMPLES = 4 };
#define CLEARLY_BETTER 0.7 // a design effect
#define ROUNDING_ERROR 1e-8

Shortlist *functions_with_shares(const Result *result, size_t most, RowOrder order) {
    g_autofree double *sizes = g_new(double, result->function_count);
    for (size_t i = 0; i < result->function_count; i++) {
        const FunctionResult *function = &result->functions[i];
        sizes[i] = function->true_share != 0 || function->highest > 0 ? fmax(function->true_share, 0) : NAN;
    }
    return shortlist(sizes, result->function_count, most, order);
}

ShortText roughly(double number) {
    double step = number >= 100 ? pow(10, floor(log10(number)) - 1) : 0;
    return factor_text(step > 0 ? round(number / step) * step : number);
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

static void add_unsound(GString *out, const Result *result, Diagnosis diagnosis, bool after_lock) {
    const FunctionResult *function = &result->functions[diagnosis.function];
    const Resonance *resonance = &result->resonance;
    ShortText loop = loop_text(resonance, &result->setup.sampler);
    if (diagnosis.finding == FINDING_NOISY && resonance->order && resonance->slips &&
        result->setup.sampler.type->timer == TIMER_REPEATS)
        g_string_append_printf(out, "falls into step with the %s loop and ", loop.text);
    if (diagnosis.finding == FINDING_EMPTY) {
        g_string_append(out, "delivers no sample at all");
    } else if (diagnosis.finding == FINDING_NOISY && result->no_theory && result->trials < FEW_TRIALS) {
        add_reading(out, function, false);
        g_string_append(out, ", and more --trials would tell noise from bias");
    } else if (diagnosis.finding == FINDING_NOISY &&
               diagnosis.design_effect > fmax(result->samples / FEW_SAMPLES, FEW_SAMPLES)) {
        // How such a run would go on is anyone's guess, so no factor is claimed.
        add_reading(out, function, false);
        g_string_append_printf(out, ", as a handful of samples would");
    } else if (diagnosis.finding == FINDING_NOISY) {
        g_autofree char *name = name_words(function->name);
        g_string_append_printf(out, "%sneeds about %s times as many samples as independent sampling%s%s",
                               after_lock ? "breaks the lock but still " : "", roughly(diagnosis.design_effect).text,
                               result->function_count > 2 ? " for " : "", result->function_count > 2 ? name : "");
    } else if (diagnosis.finding == FINDING_BIASED) {
        add_reading(out, function, true);
        g_string_append(out, " on average, a bias that more samples do not cure");
    } else {
        bool locked = diagnosis.finding == FINDING_LOCKED;
        g_string_append_printf(out, "%s the %s loop%s and ", locked ? "locks onto" : "nearly locks onto", loop.text,
                               resonance->by_tick ? " through the tick" : "");
        add_reading(out, function, false);
        if (locked)
            g_string_append(out, ", and no longer run helps");
        else
            g_string_append_printf(out, ", unless a run lasts several beats of %s", beat_text(resonance).text);
    }
}

// Samplers that did well share one clause.
static void add_sound(GString *out, const GPtrArray *sound, bool after_lock) {
    Diagnosis worst = {.rmse = -1};
    const Result *worst_result = sound->pdata[0];
    double highest_effect = 0;
    for (size_t i = 0; i < sound->len; i++) {
        const Result *result = sound->pdata[i];
        Diagnosis diagnosis = diagnose(result);
        if (i > 0) g_string_append(out, i + 1 == sound->len ? " and " : ", ");
        add_subject(out, &result->setup);
        highest_effect = fmax(highest_effect, diagnosis.design_effect);
        if (diagnosis.rmse <= worst.rmse) continue;
        worst = diagnosis;
        worst_result = result;
    }
    bool one = sound->len == 1;
    g_autofree char *name = name_words(worst_result->functions[worst.function].name);
    if (after_lock) g_string_append(out, one ? " avoids the lock and" : " avoid the lock and");
    g_string_append_printf(out, " %s %s independent sampling: ", one ? "is" : "are",
                           highest_effect < CLEARLY_BETTER && !isnan(worst.design_effect) ? "better than"
                                                                                          : "as good as");
    if (worst.rmse < ROUNDING_ERROR)
        g_string_append(out, "every estimate is exact");
    else
        g_string_append_printf(out, "the largest RMSE is %s, for %s", percent_text(worst.rmse).text, name);
}

char *conclusion_words(const GPtrArray *results, const Cure *cure) {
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
        add_unsound(fault, result, diagnosis, locked && locked->setup.preset == result->setup.preset);
        g_string_append(out, g_string_equal(fault, last_fault) ? "does the same" : fault->str);
        g_string_assign(last_fault, fault->str);
        if (diagnosis.finding == FINDING_LOCKED || diagnosis.finding == FINDING_BEATING) locked = result;
    }
    if (out->len && sound->len) g_string_append(out, "; ");
    if (sound->len) add_sound(out, sound, locked != NULL);
    g_string_append_c(out, '.');
    if (cure && cure->options)
        g_string_append_printf(out, " %s would cure it, with an RMSE of %s.", cure->options,
                               percent_text(cure->rmse).text);
    else if (cure && cure->tried)
        g_string_append(out, " No jitter cures it, nor does another sampler.");
    // A profiler's name keeps its case.
    if (!((const Result *)results->pdata[0])->setup.preset) out->str[0] = g_ascii_toupper(out->str[0]);
    return g_string_free(out, false);
}

void warn_of_fewer_trials(const Arguments *arguments, const Study *study, Report *report) {
    if (!argument_given(arguments, "trials") && study->trials < DEFAULT_TRIALS && report->format != FORMAT_TABLE)
        report_warning(report, "ran %s trials to stay quick; --trials sets more",
                       count_text((double)study->trials).text);
}
