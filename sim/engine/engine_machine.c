// What a machine's stalls and preemptions do to the engine's clocks.
#include "sim/engine/engine_state.h"

Time engine_leave_sample_on_machine(Engine *engine) {
    Schedule *schedule = &engine->trial->schedule;
    Time taken = schedule->due, cost = schedule->cost;
    engine->trial->lost += interference_next_sample(&engine->interference, schedule, &cost);
    engine->timer_lag += (Time)((double)(schedule->due - taken) * engine->interference.sleep_share);
    return cost;
}

// Of the samples that fall due while the program is stopped, the first finds its stack as it was left.
static void run_timer_alone(Engine *engine, Time now, Interruption interruption) {
    Schedule *schedule = &engine->trial->schedule;
    Time until = segment_ticks_at(&engine->cursor->segment, now) + engine->timer_lag + interruption.length;
    bool is_seen = !interruption.preempts || !engine->sampler->drop_idle;
    if (engine->window_open && schedule->due < until) {
        if (is_seen) engine_fall_due(engine, now + engine->delay);
        engine->trial->lost += interference_hold(&engine->interference, schedule, until);
    }
    engine->timer_lag += interruption.length;
}

static void add_missed_ticks(Engine *engine, Time time, uint64_t sign) {
    uint64_t *ticks = engine->trial->true_ticks; // free until the truth is taken
    cursor_true_ticks(engine->cursor, time, ticks);
    for (size_t i = 0; i <= engine->cursor->timeline->labels->function_count; i++)
        engine->missed_ticks[i] += sign * ticks[i];
}

// A program that keeps to deadlines never runs this stretch, so its ticks never reach the timer.
static void skip_program(Engine *engine, Time from, Time to) {
    bool is_missed = engine->missed_ticks && to - from >= SHORTEST_ABSENCE;
    if (is_missed) add_missed_ticks(engine, from, -(uint64_t)1);
    engine->timer_lag += segment_ticks_at(&engine->cursor->segment, from);
    cursor_advance(engine->cursor, to, NEVER, false);
    engine->timer_lag -= segment_ticks_at(&engine->cursor->segment, to);
    if (is_missed) add_missed_ticks(engine, to, 1);
}

void engine_await_interruption(Engine *engine, Time now) {
    Time time = now + interference_wait(&engine->interference);
    bool comes = engine->window_open && time < engine->trial->setup->duration && engine->delay < LONGEST_TIME;
    engine->interruption_time = comes ? time : NEVER;
}

void engine_interrupt(Engine *engine) {
    const Setup *setup = engine->trial->setup;
    Time now = engine->interruption_time;
    Interruption interruption = interference_draw(&engine->interference);
    Time length = interruption.length = MIN(interruption.length, setup->duration - now);
    if (cursor_activity(engine->cursor)->blocked) {
        engine_await_interruption(engine, now);
        return;
    }
    if (engine->sampler->clock != CLOCK_EVENT && (!interruption.preempts || engine->interference.from_outside))
        run_timer_alone(engine, now, interruption);
    if (setup->pace == PACE_WORK)
        hold_up_program(engine, length);
    else
        skip_program(engine, now, now + length);
    engine_await_interruption(engine, setup->pace == PACE_WORK ? now : now + length);
}
