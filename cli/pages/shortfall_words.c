#include "cli/pages/shortfall_words.h"

#include "cli/output/text.h"

// A smaller share of the samples or of the time is not worth a word.
#define NOTABLE_SHARE 0.02

static void append_allowance(GString *words, const Estimate *estimate) {
    g_string_append_printf(words, "The intervals allow for the unseen %s being in any function. ",
                           percent_text(estimate->unseen).text);
}

// Under the staggered sampler, the samples of all runs are set against their CPU time.
static bool append_accounting(GString *words, const Estimate *estimate) {
    double sampled_ns = 0, cpu_ns = 0, kernel_ns = 0, error_ns = 0, first_share = 0;
    for (size_t i = 0; i < estimate->runs->len; i++) {
        const Analysis *run = run_at(estimate->runs, i);
        sampled_ns += profile_samples_taken(run->profile) * run->timing.period_ns;
        cpu_ns += run->profile->cpu_time_ns > 0 ? run->profile->cpu_time_ns : NAN;
        error_ns = hypot(error_ns, run->profile->cpu_time_error_ns);
        kernel_ns += run->profile->kernel_time_ns;
        first_share += run->first_share * run->profile->total.samples / estimate->samples;
    }
    if (cpu_ns > 0) {
        g_string_append_printf(words, "The samples account for %s of the %s of %s time",
                               percent_text(fmin(sampled_ns / cpu_ns, 1)).text, seconds_text(cpu_ns / 1e9).text,
                               kernel_ns > 0 ? "user" : "CPU");
        if (3 * error_ns > NOTABLE_SHARE * cpu_ns)
            g_string_append_printf(words, ", which Linux knows only to within %s",
                                   seconds_text(3 * error_ns / 1e9).text);
        g_string_append(words, ". ");
    }
    bool much_kernel = kernel_ns > NOTABLE_SHARE * cpu_ns, doubtful = estimate->unseen + first_share > NOTABLE_SHARE;
    if (much_kernel)
        g_string_append_printf(words, "Shares leave out another %s in the kernel, which this user may not sample. ",
                               seconds_text(kernel_ns / 1e9).text);
    if (doubtful && estimate->unseen > 0) append_allowance(words, estimate);
    if (first_share > NOTABLE_SHARE / 2)
        g_string_append_printf(words,
                               "New threads and processes took %s of the samples as their first, at no random point, "
                               "and the intervals allow for that%s. ",
                               percent_text(first_share).text, doubtful && estimate->unseen > 0 ? " too" : "");
    if (doubtful) g_string_append(words, "Short tasks lose less if recorded at a higher --rate. ");
    return doubtful || much_kernel;
}

static bool has_too_few(const Analysis *run) {
    return profile_samples_taken(run->profile) < (1 - NOTABLE_SHARE) * run->shortfall.due;
}

static bool waits_for_tick(const Analysis *run) {
    return run->timing.tick_ns > run->timing.period_ns;
}

// Where the file shows no more than that the count is short, or that it is not.
static void append_count(GString *words, const Analysis *run) {
    ShortText due = count_text(round(run->shortfall.due)), got = count_text(profile_samples_taken(run->profile));
    if (!has_too_few(run) && run->shortfall.missed > 0)
        g_string_append_printf(words, "All but %s of the samples that were due arrived. ",
                               percent_text(run->shortfall.missed).text);
    else if (!has_too_few(run))
        g_string_append(words, "The samples that were due arrived. ");
    else if (waits_for_tick(run))
        g_string_append_printf(words,
                               "%s samples were due and %s arrived: they wait for a %s tick, which limits the rate. ",
                               due.text, got.text, seconds_text(run->timing.tick_ns / 1e9).text);
    else if (run->shortfall.cause == SHORTFALL_CPU_TIME)
        g_string_append_printf(words,
                               "%s samples were due and %s arrived. Likely causes are a timer that the kernel's tick "
                               "limits, one timer for many threads, and threads that end before their first sample. ",
                               due.text, got.text);
    else if (run->profile->cpu_time_ns > 0)
        g_string_append_printf(words, "%s samples were due and %s arrived, which is within chance. ", due.text,
                               got.text);
    else
        g_string_append_printf(
            words, "%s samples were due if the program never waited, and %s arrived; --cpu-time would check the rest. ",
            due.text, got.text);
}

static void append_cause(GString *words, const Analysis *run) {
    const Shortfall *shortfall = &run->shortfall;
    const Profile *profile = run->profile;
    ShortText missed = percent_text(shortfall->missed);
    g_autofree char *before = shortfall->before ? name_words(shortfall->before) : NULL;
    if (shortfall->cause == SHORTFALL_LOST)
        g_string_append_printf(
            words, "The profiler lost %s of %s samples; a larger buffer or a lower rate would keep them. ",
            count_text(profile->lost).text, count_text(profile_samples_taken(profile) + profile->lost).text);
    else if (shortfall->cause == SHORTFALL_STALL)
        g_string_append_printf(words, "The sampler stalled for %s of the time%s%s. ", missed.text,
                               before ? ", longest just after " : "", before ? before : "");
    else if (shortfall->cause == SHORTFALL_GAPS)
        g_string_append_printf(words,
                               "Long gaps take %s of the time: the recording was switched off, or the program was "
                               "waiting, which --cpu-time would confirm. ",
                               missed.text);
    else if (shortfall->cause == SHORTFALL_TASKS)
        g_string_append_printf(words,
                               "perf misses the first period of each of the %s; a higher rate, or perf record -a, "
                               "would see more of them. ",
                               counted((double)run->threads, "thread").text);
    else
        append_count(words, run);
}

bool append_shortfall(GString *words, const Estimate *estimate) {
    const Analysis *run = estimate->neediest;
    const Shortfall *shortfall = &run->shortfall;
    if (run->timing.timers && shortfall->cause != SHORTFALL_LOST && shortfall->cause != SHORTFALL_GAPS)
        return append_accounting(words, estimate);
    if (isnan(shortfall->due) && shortfall->cause == SHORTFALL_NONE) return false;
    if (estimate->runs->len > 1 && (shortfall->unseen > 0 || has_too_few(run)))
        g_string_append_printf(words, "%s: ", run->profile->name);
    append_cause(words, run);
    if (shortfall->unseen > NOTABLE_SHARE) append_allowance(words, estimate);
    return shortfall->cause != SHORTFALL_NONE || (waits_for_tick(run) && has_too_few(run));
}
