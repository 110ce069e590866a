// What a machine does during a trial: its timer's limits, and its stalls and preemptions.
#include "sim/engine/engine_state.h"

// Under deadlines a brief stall shifts nothing, and what it does to a sample is part of the lateness.
static Time shortest_stall(const Setup *setup) {
    return setup->pace == PACE_WORK ? 0 : SHORTEST_ABSENCE;
}

double interference_mean_count(const Setup *setup) {
    const Machine *machine = setup->machine;
    return (double)setup->duration *
           (interruptions_rate(&machine->preemptions, 0) + interruptions_rate(&machine->stalls, shortest_stall(setup)));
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

static void await_interruption(Engine *engine, Time now) {
    double wait = -log(random_uniform(&engine->interference.random)) / engine->interference.rate;
    Time time = now + (Time)fmin(wait, (double)LONGEST_TIME);
    bool comes = engine->window_open && time < engine->trial->setup->duration && engine->delay < LONGEST_TIME;
    engine->interruption_time = comes ? time : NEVER;
}

Interference interference_of(const Setup *setup, uint64_t trial) {
    double preemption_rate = interruptions_rate(&setup->machine->preemptions, 0);
    return (Interference){random_stream(setup->seed, trial, STREAM_MACHINE), preemption_rate,
                          preemption_rate + interruptions_rate(&setup->machine->stalls, shortest_stall(setup)), 0};
}

void interference_start(Engine *engine) {
    const Setup *setup = engine->trial->setup;
    const Machine *machine = setup->machine;
    const IndexedTimeline *timeline = engine->cursor->timeline;
    Interference *made = &engine->interference;
    *made = interference_of(setup, engine->trial->number);
    if (setup->sampler.clock == CLOCK_CPU && !distribution_is_zero(&machine->sleep_cost)) {
        double in_sleeps =
            count_in_sleeps(timeline->workload, (double)distribution_draw(&machine->sleep_cost, &made->random));
        made->sleep_share = in_sleeps / (in_sleeps + timeline->mean_ticks);
    }
    await_interruption(engine, 0);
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

// No sample comes before `ready`, and those due before `oldest` are lost.
static void put_off(Trial *trial, Time oldest, Time ready) {
    for (; trial->schedule.due < oldest; schedule_next(&trial->schedule)) trial->lost++;
    trial->schedule.due = MAX(trial->schedule.due, ready);
}

Time interference_next_sample(Engine *engine) {
    Schedule *schedule = &engine->trial->schedule;
    const Machine *machine = engine->machine;
    bool rearmed = engine->sampler->type->timer == TIMER_REARMED;
    Time taken = schedule->due, cost = schedule->cost, gap = machine->shortest_period;
    schedule_next(schedule);
    if (rearmed) cost += distribution_draw(&machine->rearm, &engine->interference.random);
    if (engine->sampler->clock != CLOCK_EVENT && gap > 0) {
        Time ready = taken + (rearmed ? MAX(gap, cost + MIN(gap, SHORTEST_TIMER)) : gap);
        put_off(engine->trial, ready - (rearmed ? LONGEST_BACKLOG : engine->sampler->period), ready);
    }
    engine->timer_lag += (Time)((double)(schedule->due - taken) * engine->interference.sleep_share);
    return cost;
}

// Of the samples that fall due while the program is stopped, each timer's first finds its stack as it was left.
static void run_timer_alone(Engine *engine, Time now, Interruption interruption) {
    Schedule *schedule = &engine->trial->schedule;
    Time until = segment_ticks_at(&engine->cursor->segment, now) + engine->timer_lag + interruption.length;
    bool is_seen = !interruption.preempts || !engine->sampler->drop_idle;
    if (engine->window_open && schedule->due < until) {
        for (int left = is_seen ? MAX(schedule->cadence.timers, 1) : 0; left > 0 && schedule->due < until; left--)
            engine_fall_due(engine, now + engine->delay);
        put_off(engine->trial, until - (engine->sampler->type->timer == TIMER_REARMED ? LONGEST_BACKLOG : 0), until);
    }
    engine->timer_lag += interruption.length;
}

// A program that keeps to deadlines never runs this stretch, so its ticks never reach the timer.
static void skip_program(Engine *engine, Time from, Time to) {
    engine->timer_lag += segment_ticks_at(&engine->cursor->segment, from);
    if (engine->trial->setup->omits_absences && to - from >= SHORTEST_ABSENCE)
        cursor_omit(engine->cursor, from, to);
    else
        cursor_advance(engine->cursor, to, NEVER, false);
    engine->timer_lag -= segment_ticks_at(&engine->cursor->segment, to);
    // A held sample tries again where the program comes back.
    if (engine->held.time == NEVER) return;
    engine->held.time = to;
    engine->seeks = false;
}

// A timer that is not the program's own runs on through a preemption.
static bool samples_from_outside(const Sampler *sampler) {
    return !sampler->per_thread && sampler->clock == CLOCK_WALL &&
           (sampler->drop_idle || sampler->type->timer == TIMER_SLEEPS);
}

void interference_interrupt(Engine *engine) {
    const Setup *setup = engine->trial->setup;
    Time now = engine->interruption_time;
    Interruption interruption = interference_draw(&engine->interference, setup);
    Time length = interruption.length = MIN(interruption.length, setup->duration - now);
    if (cursor_activity(engine->cursor)->blocked) {
        await_interruption(engine, now);
        return;
    }
    if (engine->sampler->clock != CLOCK_EVENT && !engine->counts_ticks &&
        (!interruption.preempts || samples_from_outside(engine->sampler)))
        run_timer_alone(engine, now, interruption);
    if (setup->pace == PACE_WORK)
        hold_up_program(engine, length);
    else
        skip_program(engine, now, now + length);
    await_interruption(engine, setup->pace == PACE_WORK ? now : now + length);
}
