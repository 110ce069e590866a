#include "sim/setup.h"

#include <math.h>

static const char *const PACE_NAMES[] = {"clock", "work"};
const Choices PACE_CHOICES = CHOICES(PACE_NAMES);

static Time scaled(Time time, double factor) {
    return time ? MAX(llround((double)time * factor), 1) : 0;
}

static Distribution scaled_distribution(const Distribution *distribution, double factor) {
    return distribution_of(distribution->kind, scaled(distribution->first, factor),
                           scaled(distribution->second, factor));
}

Setup setup_at_speed(const Setup *setup, double speed) {
    Setup own = *setup;
    Sampler *sampler = &own.sampler;
    own.duration = scaled(own.duration, speed);
    if (sampler->clock != CLOCK_EVENT) sampler->period = scaled(sampler->period, speed);
    sampler->tick = scaled(sampler->tick, speed);
    sampler->wakes = scaled(sampler->wakes, speed);
    sampler->slowdown_for = scaled(sampler->slowdown_for, speed);
    sampler->wakeup = scaled_distribution(&sampler->wakeup, speed);
    sampler->skid = scaled_distribution(&sampler->skid, speed);
    sampler->cost = scaled_distribution(&sampler->cost, speed);
    return own;
}

Setup setup_for_trial(const Setup *setup, uint64_t trial) {
    if (setup->drift == 0) return *setup;
    Random random = random_stream(setup->seed, trial, STREAM_DRIFT);
    return setup_at_speed(setup, 1 + setup->drift * (2 * random_uniform(&random) - 1));
}

ShortText setup_text(const Setup *setup) {
    ShortText sampler = sampler_text(&setup->sampler), out;
    if (!setup->preset) return sampler;
    bool as_it_is =
        setup->sampler.type == setup->preset->sampler.type && setup->sampler.jitter == setup->preset->sampler.jitter;
    g_snprintf(out.text, sizeof out.text, "%s%s%s", setup->preset->name, as_it_is ? "" : " with ",
               as_it_is ? "" : sampler.text);
    return out;
}

uint32_t setup_cpus(const Setup *setup, const Workload *workload) {
    uint32_t threads = MAX(workload->threads->len, 1);
    return setup->cpus ? MIN(setup->cpus, threads) : threads;
}

uint32_t setup_timers(const Setup *setup, const Workload *workload) {
    TimerScope scope = setup->sampler.scope;
    return scope == SCOPE_THREAD ? workload->threads->len : scope == SCOPE_CPU ? setup_cpus(setup, workload) : 1;
}

bool setup_disturbs(const Setup *setup) {
    return setup->pace == PACE_WORK && (!distribution_is_zero(&setup->sampler.cost) || setup->sampler.slowdown > 0);
}

bool setup_wakes(const Setup *setup, const Workload *workload) {
    bool waits = false;
    if (!setup->sampler.wakes || setup->sampler.clock != CLOCK_WALL) return false;
    for (uint32_t i = 0; i < workload->activities->len; i++) waits |= workload_activity(workload, i)->blocked;
    return waits && !workload_is_trace(workload) && !workload_has_threads(workload);
}

bool setup_reads_when_due(const Setup *setup, const IndexedTimeline *timeline) {
    const Sampler *sampler = &setup->sampler;
    const Workload *workload = timeline->workload;
    if (setup->machine || sampler->tick || setup_disturbs(setup) || setup_wakes(setup, workload) ||
        distribution_is_random(&sampler->skid) || distribution_is_random(&workload->instruction_skid))
        return false;
    // Skid is wall time, so it is a constant number of ticks only where they keep step with the wall.
    bool ticks_keep_step = sampler->clock == CLOCK_WALL || (sampler->clock == CLOCK_CPU && !timeline->hides_idle);
    if (sampler->skid.first && !ticks_keep_step) return false;
    for (uint32_t i = 0; i < workload->activities->len; i++) {
        const Activity *activity = workload_activity(workload, i);
        if (activity->uninterruptible || !distribution_is_zero(&activity->skid)) return false;
    }
    return true;
}

bool setup_is_plain(const Setup *setup, const IndexedTimeline *timeline) {
    return workload_has_timeline(timeline->workload) && setup_reads_when_due(setup, timeline);
}

TotalSkid setup_skid(const Setup *setup, const Workload *workload) {
    const Distribution *own = &setup->sampler.skid,
                       *late = setup->machine ? &setup->machine->lateness : &(Distribution){0};
    double mean = 0, sd = 0;
    for (uint32_t i = 0; i < workload->activities->len && !workload_is_trace(workload); i++) {
        mean = fmax(mean, distribution_mean(&workload_activity(workload, i)->skid));
        sd = fmax(sd, distribution_sd(&workload_activity(workload, i)->skid));
    }
    // Steps with different skids put samples out of order, as a random one does.
    return (TotalSkid){distribution_mean(own) + distribution_mean(late) + mean,
                       distribution_sd(own) + distribution_sd(late) + sd + mean};
}

double setup_sample_cost(const Setup *setup) {
    const Sampler *sampler = &setup->sampler;
    return distribution_mean(&sampler->cost) + sampler->slowdown * (double)sampler->slowdown_for +
           (setup->machine && sampler->type->timer == TIMER_REARMED ? distribution_mean(&setup->machine->rearm) : 0);
}

double setup_cpu_shortage(const Setup *setup, const IndexedTimeline *timeline) {
    double wanted = timeline->workload->mean_busy_threads;
    return setup->cpus && setup->cpus < wanted && !sampler_sees_waiting(&setup->sampler) ? setup->cpus / wanted : 1;
}

double setup_mean_slots(const Setup *setup, const IndexedTimeline *timeline) {
    double ticks = (double)setup->duration * (timeline->mean_ticks / timeline->workload->mean_pass);
    return ticks * setup_cpu_shortage(setup, timeline) / sampler_mean_gap(&setup->sampler);
}
