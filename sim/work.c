#include "sim/work.h"

#include "sim/interference.h"
#include "sim/kernels/kernels.h"
#include "sim/kernels/pass_table.h"
#include "workloads/density.h"
#include "workloads/thread_walker.h"

#define TRIAL_WORK 300.0
#define CREDIT_WORK 3.0 // for each function of each label
#define ENGINE_SAMPLE_WORK 35.0
#define ENGINE_STEP_WORK 20.0
#define SCHEDULER_EVENT_WORK 45.0
#define SCHEDULER_GLANCE_WORK 4.0 // at a thread, by a tick or a round
#define EUCLID_ARC_WORK 200.0
#define UNIFORM_DRAW_WORK 0.35
#define EXPONENTIAL_DRAW_WORK 1.0
#define COMPARISONS_PER_WORK 40
#define LOOK_UP_WORK 1.0
#define UNCACHED_LOOK_UP_WORK 3.0
#define STEP_KERNEL_STEP_WORK 2.0
#define STEP_KERNEL_TIMER_WORK 0.4 // for each step and each of several timers
#define STEP_KERNEL_SAMPLE_WORK 0.7
#define MOST_CACHED_ARCS 2000

static StepLoop loop_of(const Plan *plan, const ThreadLoop *loop) {
    const Workload *workload = plan->timeline->workload;
    return (StepLoop){workload, plan->timeline->counter, loop ? loop->pass : workload_pass(workload),
                      loop ? loop->period : workload->period};
}

// Whether a sample can meet a step in which it cannot be read. A CPU clock falls due in a blocked one only by a delay.
static bool samples_are_held(const Plan *plan) {
    const Workload *workload = plan->timeline->workload;
    const Sampler *sampler = &plan->setup.sampler;
    if (plan->timeline->readable_share == 1 || workload_is_trace(workload)) return false;
    bool held = sampler->tick || !distribution_is_zero(&sampler->skid) || plan->setup.machine;
    for (uint32_t i = 0; i < workload->activities->len && !held; i++)
        held = workload_activity(workload, i)->uninterruptible ||
               !distribution_is_zero(&workload_activity(workload, i)->skid);
    return held;
}

// How far past the window the program runs for its last samples. After `patience` they are given up.
static double time_past_window(const Plan *plan, double patience) {
    const Workload *workload = plan->timeline->workload;
    double hold = 0;
    if (samples_are_held(plan))
        for (size_t i = 0; i < MAX(workload->loops->len, 1); i++)
            hold =
                fmax(hold, loop_hold(loop_of(plan, workload_has_threads(workload) ? workload->loops->pdata[i] : NULL)));
    // The longest of n exponential draws is about ln n times their mean.
    TotalSkid skid = setup_skid(&plan->setup, workload);
    return (double)plan->setup.sampler.tick + skid.mean + skid.sd * log(plan->slots) +
           fmin(hold, patience + workload_longest_wait(workload));
}

// How many of the samples on their way a new one must be sorted past.
static double skid_places(const Plan *plan, double wall_gap) {
    return fmin(setup_skid(&plan->setup, plan->timeline->workload).sd / wall_gap, plan->slots);
}

// The most of a trace's `busy` time in each pass that a window can hold. One that starts at a set phase may hold that.
static double densest_part(const Plan *plan, double busy) {
    double duration = (double)plan->setup.duration;
    return fmin(duration, ceil(duration / plan->timeline->workload->mean_pass) * busy);
}

static double scheduler_work(const Plan *plan) {
    const Setup *setup = &plan->setup;
    const Sampler *sampler = &setup->sampler;
    const Workload *workload = plan->timeline->workload;
    double threads = workload->threads->len, cpus = setup_cpus(setup, workload), duration = (double)setup->duration;
    double walked = duration + time_past_window(plan, 0), warm_up = 0, events = 6 * threads, dense_ticks = 0;
    for (size_t i = 0; i < workload->loops->len; i++) {
        const ThreadLoop *loop = workload->loops->pdata[i];
        double own = mean_warm_up(workload, loop, setup->phase, (uint32_t)cpus);
        double visits = (walked + own) / loop->mean_pass * loop->pass_visits;
        if (loop->pass) {
            visits = fmax(visits, loop_density(loop_of(plan, loop), walked + own, false).visits);
            dense_ticks += loop->count * loop_density(loop_of(plan, loop), duration, false).ticks;
        } else if (setup->phase != RANDOM_PHASE) {
            visits = fmax(visits, loop->pass_visits);
            dense_ticks +=
                densest_part(plan, fmin((double)timeline_length(&loop->timeline), plan->timeline->mean_ticks));
        }
        events += loop->count * visits;
        warm_up = fmax(warm_up, own);
    }
    if (sampler->clock == CLOCK_CPU) dense_ticks = fmin(dense_ticks, cpus * duration);
    double slots = fmax(plan->slots, sampler->clock == CLOCK_WALL ? 0 : dense_ticks / sampler_mean_gap(sampler));
    events += slots;
    if (cpus < threads) events += (walked + warm_up) / KERNEL_TICK * (1 + 2 * fmin(cpus, threads - cpus));
    if (setup->machine) events += cpus * interference_mean_count(setup);
    // A wall-clock timer runs on while there is nothing to sample.
    double turns = sampler->clock == CLOCK_WALL ? duration / sampler_mean_gap(sampler) : 0;
    double ticks = sampler->clock == CLOCK_CPU && sampler->tick ? duration / (double)sampler->tick : 0;
    double timers = setup_timers(setup, workload);
    double glances =
        turns * threads + ticks * cpus + slots * skid_places(plan, duration / slots) + threads * workload->steps->len;
    return SCHEDULER_EVENT_WORK * (events + fmax(turns * timers - slots, 0) + ticks / 2) +
           SCHEDULER_GLANCE_WORK * (glances + workload->activities->len);
}

// A CPU timer runs on through stalls, and for a while in each sleep.
static double machine_lengthening(const Plan *plan) {
    const Machine *machine = plan->setup.machine;
    double in_sleeps = counted_in_sleeps(plan->timeline->workload, distribution_mean(&machine->sleep_cost));
    return (1 + in_sleeps / plan->timeline->mean_ticks) * (1 + interruptions_load(&machine->stalls, 0));
}

double engine_work(const Plan *plan) {
    const Setup *setup = &plan->setup;
    const Workload *workload = plan->timeline->workload;
    if (workload_has_threads(workload)) return scheduler_work(plan);
    double duration = (double)setup->duration, tick = (double)setup->sampler.tick, slots = plan->slots;
    double walked = duration + time_past_window(plan, duration);
    // A trial that starts at a random instant does what the long-run means say. Others start with a pass.
    bool starts_anywhere = setup->phase == RANDOM_PHASE && (!workload->period || workload_has_timeline(workload));
    double gap = sampler_mean_gap(&setup->sampler);
    if (!starts_anywhere && setup->sampler.clock != CLOCK_WALL)
        slots = fmax(slots, (workload_is_trace(workload) ? densest_part(plan, plan->timeline->mean_ticks)
                                                         : loop_density(loop_of(plan, NULL), duration, true).ticks) /
                                gap);
    if (setup->machine && setup->sampler.clock == CLOCK_CPU) slots *= machine_lengthening(plan);
    double work = slots * (ENGINE_SAMPLE_WORK * (1 + samples_are_held(plan)) + skid_places(plan, gap));
    // A sample waits from tick to tick for the program to wake, perhaps until it is given up.
    double ticks =
        sampler_counts_ticks(&setup->sampler) || (tick > 0 && plan->timeline->hides_idle) ? walked / tick : 0;
    work += ENGINE_SAMPLE_WORK / 3 * ticks;
    double interruptions = setup->machine ? interference_mean_count(setup) : 0;
    work += 2 * ENGINE_SAMPLE_WORK * interruptions;
    // A cold spell is paid for a segment at a time.
    double spell = setup_disturbs(setup) ? (double)setup->sampler.slowdown_for : 0;
    double cold = fmin(plan->slots * spell, walked + spell);
    work += workload_segments_in(workload, cold) * ENGINE_STEP_WORK;
    if (workload_has_timeline(workload)) {
        // A delayed pass is walked to its end.
        double passes = setup_disturbs(setup) && workload->period ? walked / workload->mean_pass : 0;
        return work + fmin(passes, plan->slots) * workload->pass_visits * ENGINE_STEP_WORK / 2;
    }
    if (setup->phase != RANDOM_PHASE)
        walked += (double)setup->phase;
    else if (workload->period)
        walked += 1.5 * WARM_UP_PASSES * workload->longest_pass;
    bool walks_every_pass = workload_pass(workload)->random || workload->period;
    double steps = walks_every_pass ? walked / workload->mean_pass * workload->pass_strides : 0;
    double most_steps = walked / workload->mean_pass * workload->pass_visits;
    if (!starts_anywhere) {
        if (walks_every_pass) steps = fmax(steps, loop_density(loop_of(plan, NULL), walked, true).visits);
        most_steps = fmax(most_steps, loop_density(loop_of(plan, NULL), walked, false).visits);
    }
    // Each event ends a stride.
    steps = fmin(steps + (slots + ticks + interruptions) * STRIDE_VISITS * workload->steps->len, most_steps);
    return work + (steps + workload->steps->len) * ENGINE_STEP_WORK;
}

double step_kernel_work(const Plan *plan) {
    const Workload *workload = plan->timeline->workload;
    double passes = (double)plan->setup.duration / workload->mean_pass, entries = pass_table_size(workload);
    // Up to the end of the first pass, it goes as the engine does.
    Plan start = *plan;
    start.setup.duration = (Time)fmin(workload->mean_pass, (double)plan->setup.duration);
    start.slots /= fmax(passes, 1);
    double step = STEP_KERNEL_STEP_WORK + STEP_KERNEL_TIMER_WORK * sampler_cadence(&plan->setup.sampler).timers;
    return engine_work(&start) + step * entries * (passes + STEP_ROW) +
           STEP_KERNEL_SAMPLE_WORK * plan->slots * (1 + entries * STEP_ROW / MOST_DUE);
}

static double kernel_work(const Plan *plan) {
    if (plan->method == METHOD_STEP_KERNEL) return step_kernel_work(plan);
    double arcs = (double)plan->timeline->ticks.count,
           look_up = arcs > MOST_CACHED_ARCS ? UNCACHED_LOOK_UP_WORK : LOOK_UP_WORK;
    double timers = MAX(sampler_cadence(&plan->setup.sampler).timers, 1);
    if (plan->method == METHOD_FIXED_KERNEL)
        return fixed_kernel_counts(plan->timeline->ticks.count, plan->slots / timers) ? EUCLID_ARC_WORK * arcs * timers
                                                                                      : plan->slots * look_up;
    double draw =
        sampler_cadence(&plan->setup.sampler).draw == DRAW_EXPONENTIAL ? EXPONENTIAL_DRAW_WORK : UNIFORM_DRAW_WORK;
    return plan->slots * (draw + (arcs <= MOST_COMPARED_ARCS ? arcs / COMPARISONS_PER_WORK : look_up));
}

double sampling_work(const Plan *plan) {
    const Labels *labels = plan->timeline->labels;
    double credits = (double)labels->first_credited[labels->count];
    return TRIAL_WORK + CREDIT_WORK * credits +
           (plan->method == METHOD_ENGINE ? engine_work(plan) : kernel_work(plan)) +
           (labels->inclusive ? plan->slots * credits / (double)labels->count : 0);
}
