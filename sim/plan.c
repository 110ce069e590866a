#include "sim/plan.h"

#include "sim/kernels/kernels.h"
#include "sim/work.h"

const char *const METHOD_NAMES[] = {"event engine", "counting kernel", "vector kernel", "step kernel"};

#define MOST_SKIDDING 1e5
// A plan allows for this many standard deviations more slots than the mean.
#define SPARE_SLOT_SDS 2.5

static bool check_limits(const IndexedTimeline *timeline, const Setup *setup, Method method, GError **error) {
    const Sampler *sampler = &setup->sampler;
    double slots = setup_mean_slots(setup, timeline), gap = sampler_mean_gap(sampler);
    double threads = timeline->workload->threads->len;
    if (threads * (double)setup->duration > (double)LONGEST_TIME)
        return fail_input(error, "--duration: %s threads would run for over 240h together; keep it under %s",
                          count_text(threads).text, time_text(LONGEST_TIME / (Time)threads).text);
    if (slots * gap > 1.001 * (double)LONGEST_TIME)
        return fail_input(error, "--duration: a trial would count over %s events; shorten it",
                          count_text((double)LONGEST_TIME / EVENT).text);
    if (method != METHOD_FIXED_KERNEL && slots > MOST_RANDOM_SLOTS)
        return fail_input(error,
                          "a trial would take %s samples, and the limit is %s; shorten --duration or lengthen "
                          "--period",
                          count_text(slots).text, count_text(MOST_RANDOM_SLOTS).text);
    if (sampler->type->longest_period && sampler->period > sampler->type->longest_period)
        return fail_input(error, "--period: the longest for %s is %gh", sampler->type->name,
                          (double)sampler->type->longest_period / HOUR);
    double wall_gap = (double)setup->duration / slots;
    if (method == METHOD_ENGINE && fmin(setup_skid(setup, timeline->workload).mean / wall_gap, slots) > MOST_SKIDDING)
        return fail_input(error, "--skid, with any of a step or a machine, is over the limit of %s periods",
                          count_text(MOST_SKIDDING).text);
    double burden = distribution_mean(&sampler->cost);
    if (sampler->clock != CLOCK_EVENT && burden >= fmax(gap, (double)sampler->tick))
        return fail_input(error, "--cost: at %s a sample, the program would never run; keep it under --period, %s",
                          time_text(llround(burden)).text, time_text(sampler->period).text);
    return true;
}

bool plan_outline(const IndexedTimeline *timeline, const Setup *setup, Plan *plan, GError **error) {
    Cadence cadence = sampler_cadence(&setup->sampler);
    Method method = !setup_is_plain(setup, timeline) || cadence.irregular ? METHOD_ENGINE
                    : cadence.draw == DRAW_NONE                           ? METHOD_FIXED_KERNEL
                                                                          : METHOD_VECTOR_KERNEL;
    if (!check_limits(timeline, setup, method, error)) return false;
    double slots = setup_mean_slots(setup, timeline);
    double spare =
        cadence.irregular ? 0 : cadence.timers + SPARE_SLOT_SDS * sampler_timing(&setup->sampler).wander * sqrt(slots);
    *plan = (Plan){
        .timeline = timeline, .setup = *setup, .method = method, .lanes = lanes_chosen(), .slots = slots + 1 + spare};
    if (step_kernel_can_run(timeline, setup) && step_kernel_work(plan) < engine_work(plan))
        plan->method = METHOD_STEP_KERNEL;
    plan->work = sampling_work(plan);
    return true;
}
