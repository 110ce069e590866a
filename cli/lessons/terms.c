#include "cli/lessons/terms.h"

#include <glib.h>

const Term TERMS[] = {
    {"Period", "period", "the time from one sample to the next."},
    {"Locked, or in lockstep", "lock",
     "the samples keep step with a loop, and find the same few points of it each time."},
    {"Sound", "sound", "the error is about that of independent samples, or less. Noisy means that it is clearly more."},
    {"RMSE", "RMSE", "root mean square error: how far a typical run is from the truth."},
    {"Bias", "bias", "an error that stays in the mean of any number of runs."},
    {"Independent samples", "independent",
     "each falls at random, whatever the others do. They are the usual yardstick."},
    {"Jitter", "jitter", "a random shift of each sample, by up to this part of a period."},
    {"Grid", "grid", "even beats, from which each sample strays on its own."},
    {"Staggered", "staggered",
     "several slow timers at once, with random periods. Their rates add up to the one asked for."},
    {"Poisson", "poisson", "a sampler with wholly random gaps, whose samples are independent."},
    {"Point", "\\d points", "one hundredth of the whole. From 20% to 21% is one point."},
    {"Interval", "interval",
     "the range that a run gives for a share. It holds if the truth is inside, as a 95% interval should in 95 runs of "
     "100."},
    {"Coverage", "coverage", "how often an interval holds."},
    {"Wilson", "wilson", "the usual formula for an interval. It takes the samples to be independent."},
    {"Wald", "wald", "a simpler formula: the estimate, give or take two standard errors."},
    {"Clopper-Pearson", "clopper",
     "a cautious formula, which never holds less often than it says on independent samples."},
    {"Robust", "robust",
     "simprof's own interval, which widens where the order of the samples shows that they are not independent."},
    {"Monte Carlo error", "Monte\\s+Carlo", "how much a figure would change with other random numbers."},
    {"Resonance", "resonance",
     "a few samples span a whole number of loops. Its order is how many points of the loop they find."},
    {"Beat", "(whole |a )beat",
     "the time that samples take to creep once through a loop that they almost keep step with."},
    {"Harmonic", "harmonic", "a whole multiple of a loop's frequency. A function that switches on and off has many."},
    {"Duty", "duty", "the part of its loop for which a function runs."},
    {"Folding, or aliasing", "fold", "a frequency above half the sampling rate shows in the samples as a lower one."},
    {"Nyquist's limit", "Nyquist", "to rebuild a signal, you must sample at twice its highest frequency."},
    {"Inlined", "inlin", "copied by the compiler into the place that calls it."},
    {"Tick", "tick", "the kernel's own regular interrupt, at which it looks at some timers."},
    {"Skid", "skid", "the delay between the moment when a sample falls due and the moment when it is read."},
    {"Cache miss", "cache miss",
     "a read that must wait for slower memory. A profiler can count these in place of time."},
    {"Retirement", "retire", "an instruction's last stage, which instructions go through in the program's order."},
    {"Nop", "nops?\\b", "an instruction that does nothing."},
    {"Precise sampling", "precise sampling|PEBS",
     "the CPU notes the instruction itself, as Intel's PEBS and AMD's IBS do."},
    {"Safepoint", "safepoint", "a place in the code at which a runtime, such as Java's, can stop a thread."},
    {"CPU time", "CPU time", "the time for which a program runs. Wall time also counts its waits."},
    {"Tracing", "tracing|instrumentation",
     "timing every call with added code, called hooks. Also known as instrumentation."},
    {"p99", "p99", "the time that 99 frames of 100 stay within."},
};
const size_t TERM_COUNT = G_N_ELEMENTS(TERMS);
G_STATIC_ASSERT(G_N_ELEMENTS(TERMS) <= 8 * sizeof(TermSet));

TermSet terms_in(const char *text) {
    TermSet found = 0;
    for (size_t i = 0; i < TERM_COUNT; i++) {
        g_autofree char *pattern = g_strdup_printf("\\b(%s)", TERMS[i].pattern);
        if (g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0)) found |= (TermSet)1 << i;
    }
    return found;
}
