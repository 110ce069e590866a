#include "cli/pages/thread_words.h"

#include "cli/output/text.h"
#include "experiments/simulate/diagnosis.h"
#include "workloads/thread_layout.h"

char *threads_words(const Workload *workload, const Setup *setup) {
    if (!workload_has_threads(workload)) return NULL;
    uint32_t threads = workload->threads->len, cpus = setup_cpus(setup, workload);
    return g_strdup_printf("%s%s%s%s", workload_has_fresh_threads(workload) ? "up to " : "",
                           counted(threads, "thread").text, cpus < threads ? " on " : "",
                           cpus < threads ? counted(cpus, "CPU").text : "");
}

static void add_mechanism(GString *out, const Sampler *sampler, ThreadFault fault) {
    ShortText period = sampler_period_text(sampler), tick = time_text(sampler->tick);
    if (fault == THREAD_FAULT_SHORT_LIVES && (sampler->inherited || sampler->first == FIRST_PERIOD))
        g_string_append_printf(out,
                               "each new thread's timer waits a whole %s, and short-lived threads end before their "
                               "first sample, or before their next",
                               period.text);
    else if (fault == THREAD_FAULT_SHORT_LIVES)
        g_string_append_printf(out,
                               "each thread's timer is noticed only at a tick of %s, and short-lived threads end "
                               "before the tick comes",
                               tick.text);
    else if (fault == THREAD_FAULT_MERGING)
        g_string_append_printf(out,
                               "all threads share one timer, which gives one signal a tick and so sees at most %s "
                               "CPUs' worth of parallel work",
                               factor_text((double)sampler->period / (double)sampler->tick).text);
    else if (fault == THREAD_FAULT_RACE)
        g_string_append(out, "all threads share one timer, and the thread on one CPU can take most of its signals, by "
                             "odds that vary between machines");
    else if (fault == THREAD_FAULT_ROUND_LIMIT)
        g_string_append_printf(out, "a round samples at most %s, so the work of n threads at once is weighted by %u/n",
                               counted(sampler->round_limit, "thread").text, sampler->round_limit);
    else if (fault == THREAD_FAULT_STALE_LIST)
        g_string_append_printf(out, "threads are listed once in %s, and short-lived threads end before their turn",
                               period.text);
    else
        g_string_append(out, "a round samples all threads at one instant, so its samples are not independent");
}

// Results that differ only in their gaps share a sentence.
static void add_fault(GString *out, const Result *result, GString *last) {
    ThreadFault fault = thread_fault(result);
    g_autoptr(GString) mechanism = g_string_new(NULL);
    add_mechanism(mechanism, &result->setup.sampler, fault);
    if (g_string_equal(mechanism, last)) return;
    g_string_assign(last, mechanism->str);
    g_string_append_printf(out, " Under %s, %s", setup_text(&result->setup).text, mechanism->str);
    if (fault != THREAD_FAULT_RACE && fault != THREAD_FAULT_TOGETHER)
        g_string_append_printf(out, ": the samples account for %s of the time", percent_text(result->accounted).text);
    g_string_append_c(out, '.');
}

static void add_avoider(GString *out, const Result *avoider, bool is_shown) {
    const Setup *setup = &avoider->setup;
    const Sampler *sampler = &setup->sampler;
    g_string_append_printf(out, " %s%s", is_shown ? "" : "--profiler ", setup_text(setup).text);
    if (!is_shown && sampler->period != setup->preset->sampler.period)
        g_string_append_printf(out, " --period %s", time_option_text(sampler->period).text);
    g_string_append_printf(out, " avoids that, with %s",
                           sampler->scope == SCOPE_THREAD ? "a timer for each thread"
                           : sampler->scope == SCOPE_CPU  ? "a timer for each CPU"
                           : sampler_goes_round(sampler)  ? "rounds of all threads"
                                                          : "a timer that outlives the threads");
    size_t function;
    if (!is_shown)
        g_string_append_printf(out, ", and its largest RMSE is %s",
                               percent_text(largest_error(avoider, &function)).text);
    g_string_append_c(out, '.');
}

bool add_thread_faults(GString *conclusion, const Study *study, const GPtrArray *results, Progress progress,
                       GError **error) {
    const Result *faulty = NULL, *sound = NULL;
    g_autoptr(GString) last = g_string_new(NULL);
    for (size_t i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        if (thread_fault(result))
            add_fault(conclusion, faulty = result, last);
        else if (!sound && result->setup.preset && diagnose(result).finding == FINDING_SOUND)
            sound = result;
    }
    g_autofree Result *found = NULL;
    if (faulty && !sound && !find_avoider(study, faulty, progress, &found, error)) return false;
    if (faulty && (sound || found)) add_avoider(conclusion, sound ? sound : found, sound);
    return true;
}
