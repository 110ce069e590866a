// A sample goes through stages: due -> noticed at a tick -> skid -> held while uninterruptible -> read.
#include "base/arithmetic.h"
#include "sim/engine/engine_state.h"

#include "workloads/blame.h"

// The timer runs on meanwhile.
static void delay_program(Engine *engine, Time delay) {
    hold_up_program(engine, delay);
    if (engine->sampler->clock != CLOCK_EVENT) engine->timer_lag += delay;
}

// Stretches what is left of this segment's cold spell.
static void pay_for_cold_caches(Engine *engine) {
    Time until = MIN(engine->cold_until, engine->cursor->segment.end);
    if (until <= engine->cold_paid_until) return;
    if (!cursor_activity(engine->cursor)->blocked)
        delay_program(engine, llround(engine->sampler->slowdown * (double)(until - engine->cold_paid_until)));
    engine->cold_paid_until = until;
}

static void absorb_overrun(Engine *engine) {
    const Cursor *cursor = engine->cursor;
    Time change = segment_absorb_overrun(&cursor->segment, cursor->timeline->workload->period, engine->overrun);
    engine->delay += change;
    if (engine->sampler->clock == CLOCK_WALL) engine->timer_lag += change;
    engine->overrun = 0;
}

// The signal interrupts the program's wait. If its timer is due, it goes on. Otherwise it waits again, for the time
// left rounded up to whole steps, as libuv does with epoll_wait's milliseconds. Either way it starts in step with the
// sample.
static void wake_program(Engine *engine, Time now) {
    static const Distribution RESUMING = {DISTRIBUTION_UNIFORM, .first = QUICKEST_RESUMING, .second = SLOWEST_RESUMING};
    Time step = engine->sampler->wakes, end = engine->cursor->segment.end + engine->delay;
    Time left = end - engine->overslept - now, start = now + distribution_draw(&RESUMING, &engine->random);
    if (left > 0) start += round_up(left, step) + distribution_time(&engine->sampler->wakeup, &engine->random);
    Time change = left > 0 ? start - end : MIN(start - end, 0);
    engine->overslept += change;
    engine->delay += change;
    engine->timer_lag += change;
}

INLINE void deliver(Engine *engine, PendingSample sample) {
    Trial *trial = engine->trial;
    const Activity *activity = cursor_activity(engine->cursor);
    const IndexedTimeline *timeline = engine->cursor->timeline;
    uint32_t seen = blame_after_skid(timeline->workload, engine->cursor->segment.activity, &engine->random);
    Label label = timeline->sample_label[seen];
    Time program_time = MAX(sample.time - engine->delay, engine->cursor->segment.begin);
    tally_choose_timer(trial->tally, sample.timer);
    if (engine->notes_times)
        tally_add_at(trial->tally, label, (double)sample.time / NANOSECOND);
    else
        tally_add(trial->tally, label);
    if (trial->callbacks.sample && label != LABEL_NONE)
        trial->callbacks.sample(trial->callbacks.context,
                                &(SimulatedSample){sample.time, program_time,
                                                   workload_activity(timeline->workload, seen)->blamed, label,
                                                   schedule_period(&trial->schedule, sample.timer), .id = 1});
    if (engine->wakes && activity->blocked) wake_program(engine, sample.time);
    if (!engine->disturbs || activity->blocked) return;
    delay_program(engine, sample.cost);
    if (engine->sampler->slowdown == 0) return;
    engine->cold_until = MAX(engine->cold_until, program_time + engine->sampler->slowdown_for);
    engine->cold_paid_until = MAX(engine->cold_paid_until, program_time);
    pay_for_cold_caches(engine);
}

static bool is_asleep(const Engine *engine) {
    return engine->sampler->clock == CLOCK_CPU && cursor_activity(engine->cursor)->blocked;
}

// A timeline knows when a sample can next be read. A walker finds out as it goes.
static void hold(Engine *engine, PendingSample sample) {
    const Cursor *cursor = engine->cursor;
    engine->seeks = cursor->walker != NULL;
    sample.time = MAX(engine->give_up_time + 1, cursor->segment.end);
    if (!engine->seeks) sample.time = MIN(sample.time, cursor->segment.end + cursor->timeline->holds[cursor->index]);
    engine->held = sample;
}

static inline void read_stack(Engine *engine, PendingSample sample) {
    if (!cursor_activity(engine->cursor)->uninterruptible && !is_asleep(engine))
        deliver(engine, sample);
    else if (engine->held.time != NEVER || engine->cursor->segment.begin > engine->give_up_time ||
             engine->cursor->timeline->readable_share == 0)
        engine->trial->lost++;
    else
        hold(engine, sample);
}

INLINE Time draw(Engine *engine, const Distribution *time) {
    return distribution_time(time, &engine->random);
}

static inline void start_skid(Engine *engine, PendingSample sample) {
    Time skid = draw(engine, &engine->sampler->skid) + draw(engine, &cursor_activity(engine->cursor)->skid) +
                (engine->machine ? draw(engine, &engine->machine->lateness) : 0);
    sample.time += skid;
    GArray *skidding = engine->skidding;
    if (skid == 0 || (skidding->len == 0 && sample.time - engine->delay < engine->cursor->segment.end)) {
        read_stack(engine, sample);
        return;
    }
    size_t place = skidding->len;
    while (place > engine->landed && g_array_index(skidding, PendingSample, place - 1).time > sample.time) place--;
    g_array_insert_val(skidding, place, sample);
}

static void end_skid(Engine *engine) {
    PendingSample sample = g_array_index(engine->skidding, PendingSample, engine->landed++);
    if (2 * engine->landed >= engine->skidding->len) {
        g_array_remove_range(engine->skidding, 0, engine->landed);
        engine->landed = 0;
    }
    read_stack(engine, sample);
}

static Time tick_at_or_after(const Engine *engine, Time time) {
    return grid_at_or_after(engine->tick_origin, engine->sampler->tick, time);
}

// The kernel looks at a CPU timer only on the ticks that find the program running.
static void notice_tick(Engine *engine) {
    PendingSample sample = engine->at_tick;
    engine->at_tick.time = NEVER;
    engine->last_tick = sample.time;
    if (!is_asleep(engine))
        start_skid(engine, sample);
    else if (engine->cursor->segment.begin > engine->give_up_time)
        engine->trial->lost++;
    else
        engine->at_tick.time = tick_at_or_after(engine, engine->cursor->segment.end + engine->delay);
}

// ITIMER_PROF charges a whole tick to the program whenever one finds it running, and counts nothing else.
static void count_tick(Engine *engine) {
    Schedule *schedule = &engine->trial->schedule;
    Time time = engine->at_tick.time, tick = engine->sampler->tick;
    bool runs = engine->window_open && !is_asleep(engine);
    engine->at_tick.time = !engine->window_open ? NEVER
                           : runs               ? time + tick
                                                : tick_at_or_after(engine, engine->cursor->segment.end + engine->delay);
    if (!runs || (engine->counted += tick) < schedule->due) return;
    PendingSample sample = {time, schedule->cost, schedule->timer};
    for (schedule_next(schedule); schedule->due <= engine->counted; schedule_next(schedule)) engine->trial->lost++;
    start_skid(engine, sample);
}

inline void engine_fall_due(Engine *engine, Time time) {
    Time cost = engine->trial->schedule.cost;
    size_t timer = engine->trial->schedule.timer;
    if (engine->machine)
        cost = machine_next_sample(engine);
    else
        schedule_next(&engine->trial->schedule);
    // A thread that is woken at a tick starts its next sleep there.
    if (sampler_sleeps_to_tick(engine->sampler))
        schedule_postpone(&engine->trial->schedule, tick_at_or_after(engine, time) - time);
    if (!engine->sampler->tick)
        start_skid(engine, (PendingSample){time, cost, timer});
    else if (engine->at_tick.time == NEVER && time > engine->last_tick)
        engine->at_tick = (PendingSample){tick_at_or_after(engine, time), cost, timer};
    else
        engine->trial->lost++;
}

static void release_held(Engine *engine) {
    PendingSample sample = {engine->held.time + engine->delay, engine->held.cost, engine->held.timer};
    engine->held.time = NEVER;
    engine->seeks = false;
    read_stack(engine, sample);
}

// Returns whether it stopped short, where the held sample can be read.
static bool seek_release(Engine *engine, Time time, Time ticks) {
    Cursor *cursor = engine->cursor;
    engine->seeks = !walker_seek_readable(cursor->walker, time, ticks, engine->overrun > 0);
    cursor->segment = cursor->walker->segment;
    if (!engine->seeks) engine->held.time = cursor->segment.begin;
    return !engine->seeks;
}

static void take_truth(Engine *engine) {
    cursor_true_ticks(engine->cursor, engine->trial->setup->duration, engine->trial->true_ticks);
    engine->truth_taken = true;
    engine->rare_time = NEVER;
    if (engine->trial->setup->to_completion) engine->window_open = false;
}

// Where two fall together, the earlier in this list goes first.
typedef enum { TRUTH, CLOSE, RARE, WARM, RELEASE, LAND, TICK, NOTHING } Event;

// The next event, and its program time, other than a sample's falling due.
static inline Event next_event(const Engine *engine, Time *time) {
    Time duration = engine->trial->setup->duration;
    Time times[NOTHING] = {
        [TRUTH] = engine->truth_taken ? NEVER : duration,
        [CLOSE] = engine->window_open ? engine->close_time - engine->delay : NEVER,
        [RARE] = engine->rare_time,
        [WARM] = engine->cold_paid_until < engine->cold_until ? engine->cold_paid_until : NEVER,
        [RELEASE] = engine->held.time,
        [LAND] = engine->skidding->len
                     ? g_array_index(engine->skidding, PendingSample, engine->landed).time - engine->delay
                     : NEVER,
        [TICK] = engine->at_tick.time == NEVER ? NEVER : engine->at_tick.time - engine->delay,
    };
    Event first = NOTHING;
    *time = NEVER;
#pragma GCC unroll 8
    for (Event event = 0; event < NOTHING; event++) {
        first = times[event] < *time ? event : first;
        *time = MIN(*time, times[event]);
    }
    return first;
}

static bool handle_rare(Engine *engine) {
    Trial *trial = engine->trial;
    bool polls = engine->poll_time == engine->rare_time;
    double done = (double)engine->rare_time / (double)trial->setup->duration;
    if (polls)
        engine->poll_time += trial->poll_interval;
    else
        machine_interrupt(engine);
    engine->rare_time = MIN(engine->poll_time, engine->interruption_time);
    return !polls || trial->callbacks.keep_going(trial->callbacks.context, done);
}

static bool handle(Engine *engine, Event event) {
    if (event == TRUTH) take_truth(engine);
    if (event == CLOSE) engine->window_open = false;
    if (event == WARM) pay_for_cold_caches(engine);
    if (event == RELEASE) release_held(engine);
    if (event == LAND) end_skid(engine);
    if (event == TICK && engine->counts_ticks) count_tick(engine);
    if (event == TICK && !engine->counts_ticks) notice_tick(engine);
    return event != RARE || handle_rare(engine);
}

// A sample can fall due in an instruction that takes no time, and the cursor stops there. These events need it to go
// on.
static bool must_follow_sample(const Cursor *cursor, Event event) {
    return (event == WARM || event == RELEASE) && cursor->segment.end == cursor->segment.begin;
}

static bool run(Engine *engine) {
    Cursor *cursor = engine->cursor;
    Time time;
    for (Event event; (event = next_event(engine, &time)) != NOTHING;) {
        Time ticks =
            engine->window_open && !engine->counts_ticks ? engine->trial->schedule.due - engine->timer_lag : NEVER;
        bool found = G_UNLIKELY(engine->seeks) && seek_release(engine, time, ticks);
        if (G_LIKELY(!engine->seeks) && !found) cursor_advance(cursor, time, ticks, engine->overrun > 0);
        Time due_time = ticks < cursor->segment.ticks_end ? segment_time_at(&cursor->segment, ticks) : NEVER;
        if (engine->overrun > 0 && cursor_activity(cursor)->ends_pass)
            absorb_overrun(engine);
        else if (found)
            continue;
        else if (due_time < time || (due_time == time && must_follow_sample(cursor, event)))
            engine_fall_due(engine, due_time + engine->delay);
        else if (!handle(engine, event))
            return false;
    }
    return true;
}

bool engine_run(Trial *trial) {
    const Setup *setup = trial->setup;
    const Workload *workload = trial->cursor->timeline->workload;
    g_autoptr(GArray) skidding = g_array_new(false, false, sizeof(PendingSample));
    Time tick = setup->sampler.tick;
    // A sample that waits this long never lands: every tick finds the program asleep, or nothing can be interrupted.
    double patience = (double)setup->duration + workload_longest_wait(workload) + 100 * (double)tick;
    Engine engine = {
        .trial = trial,
        .sampler = &setup->sampler,
        .cursor = trial->cursor,
        .random = random_stream(setup->seed, trial->number, STREAM_DELIVERY),
        .disturbs = setup_disturbs(setup) || (setup->machine && setup->pace == PACE_WORK),
        .notes_times = trial->tally->shape.run_capacity && (tick || trial->tally->timing.scatter > 0 || setup->machine),
        .counts_ticks = sampler_counts_ticks(&setup->sampler),
        .wakes = setup_wakes(setup, workload),
        .window_open = true,
        .close_time = setup->to_completion ? NEVER / 2 : setup->duration,
        .poll_time = trial->callbacks.keep_going ? trial->poll_interval : NEVER,
        .at_tick.time = NEVER,
        .last_tick = INT64_MIN,
        .held.time = NEVER,
        .skidding = skidding,
        .give_up_time = setup->duration + (Time)fmin(patience, (double)LONGEST_TIME),
        .machine = setup->machine,
        .interruption_time = NEVER,
    };
    if (setup->machine) machine_start(&engine);
    engine.rare_time = MIN(engine.poll_time, engine.interruption_time);
    if (tick && setup->phase == RANDOM_PHASE) engine.tick_origin = -(Time)random_below(&engine.random, tick);
    if (engine.counts_ticks) engine.at_tick.time = tick_at_or_after(&engine, 0);
    return run(&engine);
}
