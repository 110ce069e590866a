#include "workloads/density.h"

#include <math.h>

static double frequency(const Step *step) {
    return step->chance / (double)step->every;
}

// Of so many runs, leaving out each step that is not due even once.
static double time_of(const Step *step, double runs) {
    double time = step->steps ? 0 : runs * distribution_mean(&step->time);
    for (size_t i = 0; step->steps && runs > 0 && i < step->steps->len; i++) {
        const Step *inner = step_in(step, i);
        time += time_of(inner, floor(runs * frequency(inner)) * (double)inner->repeat);
    }
    return time;
}

// How many of `most` runs start within `time`, to within a few percent.
static double runs_within(const Step *step, double most, double time) {
    if (time_of(step, most) <= time) return most;
    double fitting = 1;
    while (most > 1.05 * fitting) {
        double runs = sqrt(fitting * most);
        *(time_of(step, runs) <= time ? &fitting : &most) = runs;
    }
    return most;
}

static Density density_of(const StepLoop *loop, const Step *step, double runs, double time, bool strides) {
    runs = runs_within(step, runs, time);
    double threads = MAX(step->threads, 1), forks = 2 * runs * step->threads;
    if (!step->steps) {
        Time length = llround(distribution_mean(&step->time));
        double ticks = (double)counter_ticks(loop->counter, workload_activity(loop->workload, step->activity), length);
        double inside = length > 0 ? fmin(runs, time / (double)length) : runs;
        return (Density){forks + (distribution_is_random(&step->time) ? threads * runs : 0), threads * inside * ticks};
    }
    Density sum = {runs * step->steps->len, 0};
    for (size_t i = 0; i < step->steps->len; i++) {
        const Step *inner = step_in(step, i);
        double turns = runs * frequency(inner);
        Density each = density_of(loop, inner, fmax(turns, 1) * (double)inner->repeat, time, strides);
        // Each turn at a constant caller takes strides of its own.
        if (strides && !inner->random && inner->steps) each.visits *= fmin(STRIDE_VISITS / (double)inner->repeat, 1);
        sum = (Density){sum.visits + fmin(turns, 1) * each.visits, sum.ticks + fmin(turns, 1) * each.ticks};
    }
    return (Density){forks + threads * sum.visits, threads * sum.ticks};
}

Density loop_density(StepLoop loop, double time, bool strides) {
    return density_of(&loop, loop.pass, loop.period ? time / (double)loop.period + 1 : 1e30, time, strides);
}

// In one run of a step.
typedef struct {
    double mean, longest; // of the time that cannot be read
    double chance;        // that some can
} Hold;

static Hold hold_of(const StepLoop *loop, const Step *step) {
    double time = distribution_mean(&step->time);
    if (!step->steps)
        return is_readable(loop->counter, workload_activity(loop->workload, step->activity)) ? (Hold){0, 0, time > 0}
                                                                                             : (Hold){time, time, 0};
    Hold sum = {0, 0, 0};
    for (size_t i = 0; i < step->steps->len; i++) {
        const Step *inner = step_in(step, i);
        Hold each = hold_of(loop, inner);
        // The repeats after one that can be read hold nothing up.
        double runs = fmin((double)inner->repeat, 1 / each.chance);
        sum = (Hold){sum.mean + frequency(inner) * runs * each.mean, sum.longest + runs * each.longest,
                     fmin(sum.chance + frequency(inner) * runs * each.chance, 1)};
    }
    return sum;
}

double loop_hold(StepLoop loop) {
    Hold hold = hold_of(&loop, loop.pass);
    if (loop.period && loop.counter.clock != CLOCK_CPU) return hold.longest;
    return fmax(hold.longest, (hold.mean + (double)loop.period) / hold.chance);
}
