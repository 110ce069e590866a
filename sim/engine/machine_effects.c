// What a machine does during a trial: its timer's limits, and its stalls and preemptions.
#include "sim/engine/engine_state.h"

static void await_interruption(Engine *engine, Time now) {
    Time time = now + interference_wait(&engine->interference, 1);
    bool comes = engine->window_open && time < engine->trial->setup->duration && engine->delay < LONGEST_TIME;
    engine->interruption_time = comes ? time : NEVER;
}

void machine_start(Engine *engine) {
    const Setup *setup = engine->trial->setup;
    const IndexedTimeline *timeline = engine->cursor->timeline;
    engine->interference = interference_of(setup, engine->trial->number);
    if (setup->sampler.clock == CLOCK_CPU && !distribution_is_zero(&setup->machine->sleep_cost)) {
        Time cost = distribution_draw(&setup->machine->sleep_cost, &engine->interference.random);
        double in_sleeps = counted_in_sleeps(timeline->workload, (double)cost);
        engine->sleep_share = in_sleeps / (in_sleeps + timeline->mean_ticks);
    }
    await_interruption(engine, 0);
}

// No sample comes before `ready`, and those due before `oldest` are lost.
static void put_off(Trial *trial, Time oldest, Time ready) {
    for (; trial->schedule.due < oldest; schedule_next(&trial->schedule)) trial->lost++;
    trial->schedule.due = MAX(trial->schedule.due, ready);
}

Time machine_next_sample(Engine *engine) {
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
    engine->timer_lag += (Time)((double)(schedule->due - taken) * engine->sleep_share);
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

void machine_interrupt(Engine *engine) {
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
