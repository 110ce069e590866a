#include "samples/shortfall.h"

// An exponential gap is this many periods long once in 20,000, and a late timer's seldom.
#define STALL_PERIODS 10
// Programs wait for less than this all the time. Profilers that are switched on and off stay off for longer.
#define SWITCHED_OFF_NS 5e8
// With fewer threads for each sample, what their starts hide is well under sampling noise.
#define MANY_THREADS 0.005
// No profiler's limit on depth is lower.
enum { SHALLOWEST_CUT = 30 };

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
    for (size_t i = 1; i < profile->order->len; i++) {
        double gap = (now += samples[i].gap_ns) - latest;
        earliest = fmin(earliest, now), latest = fmax(latest, now);
        if (gap < shortest || samples[i].others_ran) continue;
        silent += gap - period_ns;
        if (gap <= longest || samples[i - 1].stack == STACK_EMPTY) continue;
        longest = gap;
        shortfall->before = stacks_name(profile->stacks, stacks_top(profile->stacks, samples[i - 1].stack));
    }
    // A program that is often off the CPU between the long gaps is taken to be waiting in them too.
    if (!profile->always_samples && 2 * profile->order->len * period_ns < latest - earliest - silent) return;
    note_cause(shortfall, profile->always_samples ? SHORTFALL_STALL : SHORTFALL_GAPS,
               silent / (latest - earliest + period_ns));
}

static Shortfall of_all_samples(const Profile *profile, const Timers *timers, const Timing *timing,
                                double first_share) {
    double samples = profile_samples_taken(profile), period = timing->period_ns;
    Shortfall shortfall = {.due = NAN};
    note_cause(&shortfall, SHORTFALL_LOST, profile->lost / (samples + profile->lost));
    if (period == 0) return shortfall;
    // Each timer that fired in a thread was left half way to another sample, on average. An exact CPU time says more.
    double left_over = first_share * profile->total.samples / 2;
    if (profile->cpu_time_ns == 0 || profile->cpu_time_error_ns > 0)
        note_cause(&shortfall, SHORTFALL_TASKS, left_over / (samples + left_over));
    if (profile->cpu_time_ns > 0 && timing->timers) {
        shortfall.due = profile->cpu_time_ns / period;
        // A lone thread's last periods are part of its sampling noise.
        double missing = shortfall.due - samples - profile->timer_periods_ns->len;
        if (missing > 3 * profile->cpu_time_error_ns / period)
            note_cause(&shortfall, SHORTFALL_CPU_TIME, missing / (samples + missing));
    } else if (profile->cpu_time_ns > 0) {
        shortfall.due = profile->cpu_time_ns / period;
        note_cause(&shortfall, SHORTFALL_CPU_TIME,
                   unaccounted_share(&timers->log, timing, samples, profile->cpu_time_ns));
    } else if (profile_has_times(profile) && profile->order->len > 0) {
        note_gaps(profile, period, &shortfall);
        // perf starts each new thread's timer with a whole period, so it never sees the start of one.
        double new_threads = (double)timers->threads - 1;
        if (g_strcmp0(profile->profiler, "perf") == 0 && !timing->timers && new_threads > MANY_THREADS * samples)
            note_cause(&shortfall, SHORTFALL_TASKS, new_threads / (samples + new_threads));
        shortfall.due = 0;
        for (size_t i = 0; i < timers->series->len; i++) {
            const Series *series = &g_array_index(timers->series, Series, i);
            if (series->length)
                shortfall.due += 1 + (series->times_ns[series->length - 1] - series->times_ns[0]) / period;
        }
        shortfall.due *= fmax(samples / profile->order->len, 1);
    }
    return shortfall;
}

// All that was missed may have been of the samples that are chosen.
Shortfall shortfall_of(const Profile *profile, const Timers *timers, const Timing *timing, double first_share) {
    Shortfall shortfall = of_all_samples(profile, timers, timing, first_share);
    double missed = shortfall.missed = shortfall.unseen,
           chosen = profile->total.samples / profile_samples_taken(profile);
    if (chosen < 1) shortfall.unseen = missed / (missed + (1 - missed) * chosen);
    return shortfall;
}

// Cut stacks are the deepest, and start in a function where no shallower stack does.
size_t find_cut_stacks(const Profile *profile, bool *cut) {
    size_t count = profile->masses->len, deepest = 0, found = 0, shallower = 0;
    g_autofree uint32_t *depths = g_new0(uint32_t, count);
    g_autofree Stack *roots = g_new0(Stack, count);
    g_autofree bool *is_whole = g_new0(bool, count);
    for (Stack stack = 1; stack < count; stack++) {
        Stack caller = stacks_caller(profile->stacks, stack);
        depths[stack] = depths[caller] + 1;
        roots[stack] = caller == STACK_EMPTY ? stack : roots[caller];
        if (g_array_index(profile->masses, Mass, stack).samples > 0) deepest = MAX(deepest, depths[stack]);
    }
    for (Stack stack = 1; stack < count; stack++)
        if (depths[stack] < deepest && g_array_index(profile->masses, Mass, stack).samples > 0)
            is_whole[roots[stack]] = true, shallower++;
    for (Stack stack = 1; stack < count && deepest >= SHALLOWEST_CUT; stack++)
        found += cut[stack] = depths[stack] == deepest && !is_whole[roots[stack]];
    return found && shallower + found > 1 ? deepest : 0;
}
