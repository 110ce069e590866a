#include "sim/schedule.h"

static int32_t current_draw(Schedule *schedule) {
    if (schedule->index >= schedule->buffered_until) {
        uint64_t first = schedule->index - schedule->index % SCHEDULE_BUFFER;
        Draws draws = {schedule->cadence.draw, schedule->key, first, 1, schedule->lanes->width, false};
        schedule->lanes->draw(&draws, SCHEDULE_BUFFER / schedule->lanes->width, schedule->buffer);
        schedule->buffered_until = first + SCHEDULE_BUFFER;
    }
    return schedule->buffer[schedule->index % SCHEDULE_BUFFER];
}

static inline void settle(Schedule *schedule) {
    const Cadence *cadence = &schedule->cadence;
    if (cadence->draw != DRAW_NONE && (schedule->index > 0 || !cadence->sums))
        schedule->x = (cadence->sums ? schedule->x : 0) + current_draw(schedule);
    schedule->due = schedule->origin + cadence_offset(cadence, schedule->index, schedule->x);
    if (distribution_is_random(&schedule->sampler->cost))
        schedule->cost = distribution_draw(&schedule->sampler->cost, &schedule->random);
}

void schedule_start(Schedule *schedule, const Sampler *sampler, const Lanes *lanes, uint64_t seed, uint64_t trial) {
    Random random = random_stream(seed, trial, STREAM_TIMER);
    Time anywhere = (Time)random_below(&random, sampler->period);
    Time first = sampler->first == FIRST_RANDOM ? anywhere : sampler->first == FIRST_PERIOD ? sampler->period : 0;
    // Field by field, since clearing the buffer would be much of a short trial's work.
    schedule->cost = sampler->cost.first;
    schedule->sampler = sampler;
    schedule->lanes = lanes;
    schedule->cadence = sampler_cadence(sampler);
    schedule->key = random_bits(&random);
    schedule->random = random;
    schedule->index = schedule->x = schedule->buffered_until = 0;
    // On a grid, the point before the first can be moved into the window.
    schedule->origin = schedule->cadence.sums ? first : first - sampler->period;
    settle(schedule);
    while (schedule->due < 0) schedule_next(schedule);
}

void schedule_next(Schedule *schedule) {
    if (schedule->cadence.irregular)
        schedule->origin += schedule->cost + distribution_draw(&schedule->sampler->wakeup, &schedule->random);
    schedule->index++;
    settle(schedule);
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
