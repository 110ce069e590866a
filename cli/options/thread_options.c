#include "cli/options/thread_options.h"

static bool check_timer(const Arguments *arguments, const Sampler *sampler, GError **error) {
    if (sampler->event && sampler->scope != SCOPE_THREAD)
        return fail_input(error, "--timer: each thread counts its own events, so --event needs --timer thread");
    if (sampler->swaps > 1 || (sampler->swaps > 0 && sampler->scope != SCOPE_THREAD))
        return fail_input(error, "--swap takes 0 to 100%%, and needs --timer thread");
    if (argument_given(arguments, "per-round") && !sampler_goes_round(sampler))
        return fail_input(error,
                          "--per-round is for a sampler that goes round the threads: --timer process --clock wall");
    if (argument_given(arguments, "accounting") && sampler->accounting == ACCOUNTING_TICKS &&
        !sampler_counts_ticks(sampler))
        return fail_input(error, "--accounting ticks needs --clock cpu and a tick, such as --tick 4ms");
    return true;
}

// A CPU's timer finds only the thread that is running there.
static bool drop_unseen_idle(const Arguments *arguments, const Workload *workload, Sampler *sampler, GError **error) {
    if (sampler->scope != SCOPE_CPU || sampler->clock != CLOCK_WALL || sampler->drop_idle) return true;
    if (!workload_has_threads(workload) && !argument_given(arguments, "timer")) return true;
    sampler->drop_idle = true;
    return !argument_given(arguments, "idle") ||
           fail_input(error, "--idle keep: a CPU's timer never finds a blocked thread; use --timer thread or process");
}

bool read_timer_options(const Arguments *arguments, const Workload *workload, Setup *setup, GError **error) {
    Sampler *sampler = &setup->sampler;
    bool goes_round = argument_given(arguments, "per-round") ||
                      (sampler->type->timer == TIMER_SLEEPS && sampler->clock == CLOCK_WALL);
    size_t scope = !setup->preset && goes_round ? SCOPE_PROCESS : sampler->scope, accounting = sampler->accounting;
    uint64_t cpus = 0, limit = sampler->round_limit;
    if (!argument_choice(arguments, "timer", &scope, error) ||
        !argument_choice(arguments, "accounting", &accounting, error) ||
        !argument_fraction(arguments, "swap", &sampler->swaps, error) ||
        !argument_count(arguments, "per-round", 1, MOST_WORKLOAD_THREADS, &limit, error) ||
        !argument_count(arguments, "cpus", 1, MOST_WORKLOAD_THREADS, &cpus, error))
        return false;
    sampler->scope = scope;
    sampler->accounting = accounting;
    sampler->round_limit = limit;
    if (argument_given(arguments, "per-round")) sampler->round_batch = 0;
    if (argument_given(arguments, "first")) sampler->inherited = false;
    setup->cpus = cpus;
    return check_timer(arguments, sampler, error) && drop_unseen_idle(arguments, workload, sampler, error);
}
