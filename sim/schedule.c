#include "sim/schedule.h"

#include "sim/samplers/staggered.h"

static int32_t current_draw(Schedule *schedule) {
    if (schedule->index >= schedule->buffered_until) {
        uint64_t first = schedule->index - schedule->index % SCHEDULE_BUFFER;
        Draws draws = {schedule->cadence.draw, schedule->key, first, 1, schedule->lanes->width, false};
        schedule->lanes->draw(&draws, SCHEDULE_BUFFER / schedule->lanes->width, schedule->buffer);
        schedule->buffered_until = first + SCHEDULE_BUFFER;
    }
    return schedule->buffer[schedule->index % SCHEDULE_BUFFER];
}

static void take_soonest_timer(Schedule *schedule) {
    Time soonest = NEVER;
    size_t owner = 0;
    for (size_t i = 0; i < schedule->cadence.timers; i++) {
        owner = schedule->timers[i].due < soonest ? i : owner;
        soonest = MIN(soonest, schedule->timers[i].due);
    }
    schedule->timer = owner;
    schedule->due = soonest;
}

static inline void settle(Schedule *schedule) {
    const Cadence *cadence = &schedule->cadence;
    if (cadence->draw != DRAW_NONE && (schedule->index > 0 || !cadence->sums))
        schedule->x = (cadence->sums ? schedule->x : 0) + current_draw(schedule);
    if (cadence->timers)
        take_soonest_timer(schedule);
    else
        schedule->due = schedule->origin + cadence_offset(cadence, schedule->index, schedule->x);
    if (distribution_is_random(&schedule->sampler->cost))
        schedule->cost = distribution_draw(&schedule->sampler->cost, &schedule->random);
}

static Time first_due(FirstSample first, Time period, Random *random) {
    Time anywhere = (Time)random_below(random, period);
    return first == FIRST_RANDOM ? anywhere : first == FIRST_PERIOD ? period : 0;
}

static void start_timers(Schedule *schedule) {
    Time periods[MOST_STAGGERED_TIMERS];
    staggered_periods(schedule->cadence.gap, schedule->cadence.timers, &schedule->random, periods);
    for (size_t i = 0; i < schedule->cadence.timers; i++)
        schedule->timers[i] = (Timer){periods[i], first_due(schedule->sampler->first, periods[i], &schedule->random)};
}

// The wait from a random instant to the next sample, where gaps add up. Such an instant is more likely to fall in a
// long gap (the inspection paradox): gaps uniform from a to b are met with a density that rises with their length.
// `part` is uniform in [0, 1).
static Time residual_gap(const Sampler *sampler, const Cadence *cadence, double part, Random *random) {
    if (cadence->draw == DRAW_EXPONENTIAL) return (Time)(-log(random_uniform(random)) * (double)cadence->gap);
    if (cadence->irregular) return (Time)(part * sampler_mean_gap(sampler));
    double reach = cadence->unit * UNIFORM_SPAN / 2, a = (double)cadence->gap - reach, b = (double)cadence->gap + reach;
    return (Time)(part * sqrt(a * a + random_uniform(random) * (b * b - a * a)));
}

void schedule_start(Schedule *schedule, const Sampler *sampler, const Lanes *lanes, uint64_t seed, uint64_t trial) {
    Random random = random_stream(seed, trial, STREAM_TIMER);
    Time first = first_due(sampler->first, sampler->period, &random);
    // Field by field, since clearing the buffer would be much of a short trial's work.
    schedule->cost = sampler->cost.first;
    schedule->sampler = sampler;
    schedule->lanes = lanes;
    schedule->cadence = sampler_cadence(sampler);
    schedule->key = random_bits(&random);
    if (sampler->first == FIRST_RANDOM && schedule->cadence.sums &&
        (schedule->cadence.sd > 0 || schedule->cadence.gap != sampler->period))
        first = residual_gap(sampler, &schedule->cadence, (double)first / (double)sampler->period, &random);
    schedule->random = random;
    schedule->index = schedule->x = schedule->buffered_until = schedule->timer = 0;
    if (schedule->cadence.timers) start_timers(schedule);
    // On a grid, the point before the first can be moved into the window.
    schedule->origin = schedule->cadence.sums ? first : first - sampler->period;
    settle(schedule);
    while (schedule->due < 0) schedule_next(schedule);
}

void schedule_next(Schedule *schedule) {
    if (schedule->cadence.irregular)
        schedule->origin += schedule->cost + distribution_draw(&schedule->sampler->wakeup, &schedule->random);
    if (schedule->cadence.timers) schedule->timers[schedule->timer].due += schedule->timers[schedule->timer].period;
    schedule->index++;
    settle(schedule);
}

void schedule_take_periods(Schedule *schedule, const Schedule *other) {
    for (size_t i = 0; i < schedule->cadence.timers; i++) {
        Time period = other->timers[i].period;
        schedule->timers[i] = (Timer){period, first_due(schedule->sampler->first, period, &schedule->random)};
    }
    take_soonest_timer(schedule);
}

void schedule_phases(const Schedule *schedule, size_t count, uint8_t *phases) {
    int32_t block[MOST_ROWS * MOST_LANES];
    size_t width = schedule->lanes->width;
    float scale = (float)(256 * schedule->cadence.unit / (double)schedule->cadence.gap);
    for (size_t done = 0, part; (part = MIN(count - done, MOST_ROWS * width)) > 0; done += part) {
        Draws draws = {schedule->cadence.draw, schedule->key, schedule->index + done, 1, width, false};
        schedule->lanes->draw(&draws, (part + width - 1) / width, block);
#pragma omp simd
        for (size_t i = 0; i < part; i++) phases[done + i] = (uint8_t)(int32_t)(128 + scale * (float)block[i]);
    }
}
