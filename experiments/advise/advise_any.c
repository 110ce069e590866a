// The answer for any program comes from theory, and is checked on the hardest one: a few equal functions in a loop
// exactly one gap long.
#include "experiments/advise/advise.h"

#include "sim/theory/worst_case.h"
#include "workloads/loop_of_shares.h"

enum { MOST_RETRIES = 12, SIZING_ROUNDS = 8 };

// The shares of the hardest program: the function to be detected, if any, and equal parts of the rest.
static size_t hardest_shares(const Goal *goal, double **shares) {
    size_t equal = goal->precision > 0 ? hardest_function_count(goal->confidence) : 1,
           count = equal + (goal->detect > 0);
    *shares = g_new(double, count);
    for (size_t i = 0; i < count; i++) (*shares)[i] = i < equal ? (1 - goal->detect) / (double)equal : goal->detect;
    return count;
}

// A prime rate divides no round loop, which is the best that a fixed rate can do blind.
static Time at_prime_rate(const Request *request, Time period) {
    for (uint64_t rate = SECOND / period; rate >= 2; rate--) {
        uint64_t factor = 2;
        while (factor * factor <= rate && rate % factor) factor++;
        if (factor * factor > rate) return request_usable_period(request, (double)SECOND / (double)rate);
    }
    return period;
}

static bool can_be_locked(const Sampler *sampler) {
    return !sampler_cannot_lock(sampler) && (sampler->tick || sampler_timing(sampler).wander == 0);
}

static Setup size_for(const Request *request, const Goal *goal, double independent) {
    Setup setup = request->base;
    setup.drift = 0;
    bool wanders = !sampler_cannot_lock(&setup.sampler) && !can_be_locked(&setup.sampler);
    // A sleeping sampler's jitter depends on its period, and that on the samples, so go round a few times.
    for (int round = 0; round < SIZING_ROUNDS; round++) {
        double effect = wanders ? worst_design_effect(sampler_timing(&setup.sampler).wander,
                                                      goal->precision > 0 ? 0.5 : goal->detect)
                                : 1;
        setup = request_sized(request, setup, independent * effect, 1);
    }
    if (can_be_locked(&setup.sampler) && !request->period_held) {
        setup.sampler.period = at_prime_rate(request, setup.sampler.period);
        if (!request->duration_held) setup = request_sized(request, setup, independent, 1);
    }
    return setup;
}

static bool check_on_hardest(const Study *study, const Goal *goal, size_t functions, Progress progress, Advice *advice,
                             GError **error) {
    const Sampler *sampler = &advice->setup.sampler;
    double loop = sampler->tick ? (double)sampler->tick : sampler_mean_gap(sampler);
    candidate_clear(&advice->check);
    workload_free(advice->hardest);
    if (!(advice->hardest = loop_of_shares(advice->shares, functions, loop, error))) return false;
    g_auto(Study) own = study_new(advice->hardest, false);
    own.threads = study->threads;
    return advice_check(&own, goal, progress, advice, error);
}

bool advise_for_any(const Study *study, const Request *request, Progress progress, Advice *advice, GError **error) {
    Goal goal = request->goal;
    size_t functions = hardest_shares(&goal, &advice->shares);
    goal.shares = advice->shares;
    double samples = advice->independent_samples = independent_samples(&goal, functions);
    if (!check_sample_count(samples, error)) return false;
    for (int retry = 0; retry <= MOST_RETRIES; retry++) {
        Setup before = advice->setup;
        advice->setup = size_for(request, &goal, samples);
        if (before.duration == advice->setup.duration && before.sampler.period == advice->setup.sampler.period) break;
        if (!check_on_hardest(study, &goal, functions, progress, advice, error)) return false;
        bool enough = advice->samples + 1 >= advice->independent_samples * 0.999;
        advice->obstacle = can_be_locked(&advice->setup.sampler)          ? OBSTACLE_NO_GUARANTEE
                           : !enough || advice_falls_short(advice, &goal) ? OBSTACLE_TOO_FEW
                                                                          : OBSTACLE_NONE;
        if (advice->obstacle != OBSTACLE_TOO_FEW) break;
        samples *= 1.03 + 0.05 * retry;
    }
    return true;
}
