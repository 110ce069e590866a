#include "samples/shortfall.h"

// An exponential gap is this many periods long once in 20,000, and a late timer's seldom.
#define STALL_PERIODS 10
// Programs wait for less than this all the time. Profilers that are switched on and off stay off for longer.
#define SWITCHED_OFF_NS 5e8
// With fewer threads for each sample, what their starts hide is well under sampling noise.
#define MANY_THREADS 0.005

static void note_cause(Shortfall *shortfall, ShortfallCause cause, double unseen) {
    if (!(unseen > shortfall->unseen)) return;
    shortfall->cause = cause;
    shortfall->unseen = unseen;
}

// Gaps in all threads at once.
static void note_gaps(const Profile *profile, double period_ns, Shortfall *shortfall) {
    double shortest = fmax(STALL_PERIODS * period_ns, profile->always_samples ? 0 : SWITCHED_OFF_NS);
    double now = 0, earliest = 0, latest = 0, silent = 0, longest = 0;
    const OrderedSample *samples = &g_array_index(profile->order, OrderedSample, 0);
    Stack last = samples[0].stack; // at `latest`, since a file can be out of order
    for (size_t i = 1; i < profile->order->len; i++) {
        double gap = (now += samples[i].gap_ns) - latest;
        Stack before = last;
        if (gap >= 0) last = samples[i].stack;
        earliest = fmin(earliest, now), latest = fmax(latest, now);
        if (gap < shortest || samples[i].others_ran) continue;
        silent += gap - period_ns;
        if (gap <= longest) continue;
        longest = gap;
        shortfall->before =
            before == STACK_EMPTY ? NULL : stacks_name(profile->stacks, stacks_top(profile->stacks, before));
    }
    // A program that is often off the CPU between the long gaps is taken to be waiting in them too.
    if (!profile->always_samples && 2 * profile->order->len * period_ns < latest - earliest - silent) return;
    note_cause(shortfall, profile->always_samples ? SHORTFALL_STALL : SHORTFALL_GAPS,
               silent / (latest - earliest + period_ns));
}

static void check_against_cpu_time(const Profile *profile, const Timers *timers, const Timing *timing,
                                   Shortfall *shortfall) {
    double samples = profile_samples_taken(profile);
    shortfall->due = profile->cpu_time_ns / timing->period_ns;
    if (!timing->timers) {
        note_cause(shortfall, SHORTFALL_CPU_TIME,
                   unaccounted_share(&timers->log, timing, samples, profile->cpu_time_ns));
        return;
    }
    // A lone thread's last periods are part of its sampling noise.
    double missing = shortfall->due - samples - (double)profile->fixed_timers;
    if (missing > 3 * profile->cpu_time_error_ns / timing->period_ns)
        note_cause(shortfall, SHORTFALL_CPU_TIME, missing / (samples + missing));
}

static void check_against_timestamps(const Profile *profile, const Timers *timers, const Timing *timing,
                                     Shortfall *shortfall) {
    double samples = profile_samples_taken(profile), period = timing->period_ns;
    note_gaps(profile, period, shortfall);
    // perf starts each new thread's timer with a whole period, so it never sees the start of one.
    double new_threads = (double)timers->threads - 1;
    if (g_strcmp0(profile->profiler, "perf") == 0 && !timing->timers && new_threads > MANY_THREADS * samples)
        note_cause(shortfall, SHORTFALL_TASKS, new_threads / (samples + new_threads));
    shortfall->due = 0;
    for (size_t i = 0; i < timers->series->len; i++) {
        const Series *series = &g_array_index(timers->series, Series, i);
        if (series->length) shortfall->due += 1 + (series->times_ns[series->length - 1] - series->times_ns[0]) / period;
    }
    // Only the first samples of a long recording are kept in order.
    shortfall->due *= fmax(samples / profile->order->len, 1);
}

static Shortfall of_all_samples(const Profile *profile, const Timers *timers, const Timing *timing,
                                double first_share) {
    double samples = profile_samples_taken(profile);
    Shortfall shortfall = {.due = NAN};
    note_cause(&shortfall, SHORTFALL_LOST, profile->lost / (samples + profile->lost));
    if (timing->period_ns == 0) return shortfall;
    // Each timer that fired in a thread was left half way to another sample, on average. An exact CPU time says more.
    double left_over = first_share * profile->total.samples / 2;
    if (profile->cpu_time_ns == 0 || profile->cpu_time_error_ns > 0)
        note_cause(&shortfall, SHORTFALL_TASKS, left_over / (samples + left_over));
    if (profile->cpu_time_ns > 0)
        check_against_cpu_time(profile, timers, timing, &shortfall);
    else if (profile_has_times(profile) && profile->order->len > 0)
        check_against_timestamps(profile, timers, timing, &shortfall);
    return shortfall;
}

// All that was missed may have been of the samples that are chosen.
Shortfall shortfall_of(const Profile *profile, const Timers *timers, const Timing *timing, double first_share) {
    Shortfall shortfall = of_all_samples(profile, timers, timing, first_share);
    shortfall.missed = shortfall.unseen;
    double missed = shortfall.missed, chosen = profile->total.samples / profile_samples_taken(profile);
    if (chosen < 1) shortfall.unseen = missed / (missed + (1 - missed) * chosen);
    return shortfall;
}
