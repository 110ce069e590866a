#include "sim/engine/interference.h"

// Under deadlines a brief stall shifts nothing, and what it does to a sample is part of the lateness.
static Time shortest_stall(const Setup *setup) {
    return setup->pace == PACE_WORK ? 0 : SHORTEST_ABSENCE;
}

// The time that a CPU timer counts in the blocked steps of a mean pass, at `cost` for each sleep.
static double count_in_sleeps(const Workload *workload, double cost) {
    double sum = workload->period ? cost : 0;
    for (size_t i = 0; i < workload->steps->len; i++) {
        const Step *step = g_ptr_array_index(workload->steps, i);
        if (step->steps || !workload_activity(workload, step->activity)->blocked) continue;
        double joined = step_runs_joined(step);
        double length = distribution_mean(&step->time) * joined;
        sum += step->mean_runs / joined * (length < SHORTEST_SLEEP ? length : cost);
    }
    return sum;
}

Interference interference_start(const Setup *setup, const IndexedTimeline *timeline, uint64_t trial) {
    const Machine *machine = setup->machine;
    const Sampler *sampler = &setup->sampler;
    Interference made = {.machine = machine,
                         .random = random_stream(setup->seed, trial, STREAM_MACHINE),
                         .rearmed = sampler->type->timer == TIMER_REARMED,
                         .from_outside = !sampler->per_thread && sampler->clock == CLOCK_WALL &&
                                         (sampler->drop_idle || sampler->type->timer == TIMER_SLEEPS),
                         .shortest_stall = shortest_stall(setup),
                         .preemption_rate = interruptions_rate(&machine->preemptions, 0)};
    made.rate = made.preemption_rate + interruptions_rate(&machine->stalls, made.shortest_stall);
    if (sampler->clock != CLOCK_CPU || distribution_is_zero(&machine->sleep_cost)) return made;
    double in_sleeps =
        count_in_sleeps(timeline->workload, (double)distribution_draw(&machine->sleep_cost, &made.random));
    made.sleep_share = in_sleeps / (in_sleeps + timeline->mean_ticks);
    return made;
}

double interference_mean_count(const Setup *setup) {
    const Machine *machine = setup->machine;
    if (!machine) return 0;
    return (double)setup->duration *
           (interruptions_rate(&machine->preemptions, 0) + interruptions_rate(&machine->stalls, shortest_stall(setup)));
}

Time interference_wait(Interference *interference) {
    return (Time)fmin(-log(random_uniform(&interference->random)) / interference->rate, (double)LONGEST_TIME);
}

Interruption interference_draw(Interference *interference) {
    double pick = random_uniform(&interference->random) * interference->rate;
    bool preempts = pick < interference->preemption_rate;
    const Interruptions *list = preempts ? &interference->machine->preemptions : &interference->machine->stalls;
    if (!preempts) pick -= interference->preemption_rate;
    const Distribution *length = &list->kinds[0].length;
    for (size_t i = 0; i < list->count && pick >= 0; i++) {
        if (!preempts && distribution_mean(&list->kinds[i].length) < (double)interference->shortest_stall) continue;
        length = &list->kinds[i].length;
        pick -= 1 / (double)list->kinds[i].every;
    }
    return (Interruption){distribution_draw(length, &interference->random), preempts};
}

// No sample comes before `ready`, and those due before `oldest` never do.
static uint64_t put_off(Schedule *schedule, Time oldest, Time ready) {
    uint64_t given_up = 0;
    for (; schedule->due < oldest; schedule_next(schedule)) given_up++;
    schedule->due = MAX(schedule->due, ready);
    return given_up;
}

uint64_t interference_next_sample(Interference *interference, Schedule *schedule, Time *cost) {
    const Machine *machine = interference->machine;
    Time taken = schedule->due, gap = machine->shortest_period;
    schedule_next(schedule);
    if (interference->rearmed) *cost += distribution_draw(&machine->rearm, &interference->random);
    if (schedule->sampler->clock == CLOCK_EVENT || gap == 0) return 0;
    if (!interference->rearmed) return put_off(schedule, taken + gap - schedule->sampler->period, taken + gap);
    Time ready = taken + MAX(gap, *cost + MIN(gap, SHORTEST_TIMER));
    return put_off(schedule, ready - LONGEST_BACKLOG, ready);
}

uint64_t interference_hold(const Interference *interference, Schedule *schedule, Time until) {
    return put_off(schedule, until - (interference->rearmed ? LONGEST_BACKLOG : 0), until);
}
