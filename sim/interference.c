#include "sim/interference.h"

// Under deadlines a brief stall shifts nothing, and what it does to a sample is part of the lateness.
static Time shortest_stall(const Setup *setup) {
    return setup->pace == PACE_WORK ? 0 : SHORTEST_ABSENCE;
}

Interference interference_of(const Setup *setup, uint64_t trial) {
    double preemption_rate = interruptions_rate(&setup->machine->preemptions, 0);
    return (Interference){random_stream(setup->seed, trial, STREAM_MACHINE), preemption_rate,
                          preemption_rate + interruptions_rate(&setup->machine->stalls, shortest_stall(setup))};
}

Time interference_wait(Interference *interference, uint32_t cpus) {
    return (Time)fmin(-log(random_uniform(&interference->random)) / interference->rate / cpus, (double)LONGEST_TIME);
}

Interruption interference_draw(Interference *interference, const Setup *setup) {
    double pick = random_uniform(&interference->random) * interference->rate;
    bool preempts = pick < interference->preemption_rate;
    const Interruptions *list = preempts ? &setup->machine->preemptions : &setup->machine->stalls;
    if (!preempts) pick -= interference->preemption_rate;
    const Distribution *length = &list->kinds[0].length;
    for (size_t i = 0; i < list->count && pick >= 0; i++) {
        if (!preempts && distribution_mean(&list->kinds[i].length) < (double)shortest_stall(setup)) continue;
        length = &list->kinds[i].length;
        pick -= 1 / (double)list->kinds[i].every;
    }
    return (Interruption){distribution_draw(length, &interference->random), preempts};
}

double interference_mean_count(const Setup *setup) {
    const Machine *machine = setup->machine;
    return (double)setup->duration *
           (interruptions_rate(&machine->preemptions, 0) + interruptions_rate(&machine->stalls, shortest_stall(setup)));
}

double counted_in_sleeps(const Workload *workload, double cost) {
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
