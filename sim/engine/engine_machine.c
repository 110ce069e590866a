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

// A program that keeps to deadlines never runs this stretch, so its ticks never reach the timer.
static void skip_program(Engine *engine, Time from, Time to) {
    engine->timer_lag += segment_ticks_at(&engine->cursor->segment, from);
    if (engine->trial->setup->omits_absences && to - from >= SHORTEST_ABSENCE)
        cursor_omit(engine->cursor, from, to);
    else
        cursor_advance(engine->cursor, to, NEVER, false);
    engine->timer_lag -= segment_ticks_at(&engine->cursor->segment, to);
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
