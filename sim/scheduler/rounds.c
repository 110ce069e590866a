// A process's wall-clock timer is a sampling thread, which goes round the program's threads each time that it wakes.
#include "sim/scheduler/scheduler_state.h"

static bool is_eligible(const Scheduler *scheduler, const Thread *thread) {
    return thread->state != THREAD_PARKED && !(thread->state == THREAD_BLOCKED && scheduler->sampler->drop_idle);
}

// As JFR does (jfrThreadSampler.cpp): a round that reaches its limit leaves the next to go on from there.
static void visit_at_once(Scheduler *scheduler, Expiry expiry) {
    uint32_t limit = scheduler->sampler->round_limit, visited = 0, first = scheduler->next_visited;
    scheduler->next_visited = 0;
    for (uint32_t i = 0, index = first; i < scheduler->thread_count; i++) {
        Thread *thread = &scheduler->threads[index];
        index = index + 1 < scheduler->thread_count ? index + 1 : 0;
        if (!is_eligible(scheduler, thread)) continue;
        if (limit && visited == limit) {
            scheduler->trial->thread_counts.passed_over++;
            continue;
        }
        sample_send(scheduler, thread, expiry);
        if (++visited == limit) scheduler->next_visited = index;
    }
}

// As async-profiler does (wallClock.cpp): after k of the n listed threads, it sleeps until k / n of the period.
void round_continue(Scheduler *scheduler) {
    uint32_t count = scheduler->listed_count,
             end = MIN(scheduler->listed_done + scheduler->sampler->round_batch, count);
    for (; scheduler->listed_done < end; scheduler->listed_done++) {
        Target target = scheduler->listed[scheduler->listed_done];
        if (target.thread->id != target.id)
            scheduler->trial->thread_counts.gone++;
        else if (is_eligible(scheduler, target.thread))
            sample_send(scheduler, target.thread, scheduler->round_expiry);
    }
    scheduler_set(scheduler, EVENT_BATCH,
                  end < count ? scheduler->round_begin + scheduler->sampler->period / count * end : NEVER);
}

void round_begin(Scheduler *scheduler, Expiry expiry) {
    if (!scheduler->sampler->round_batch) {
        visit_at_once(scheduler, expiry);
        return;
    }
    // A random gap can be shorter than the last round.
    while (scheduler->listed_done < scheduler->listed_count) round_continue(scheduler);
    scheduler->listed_count = scheduler->listed_done = 0;
    for (Thread *thread = scheduler->threads; thread < scheduler->threads + scheduler->thread_count; thread++)
        if (thread->id) scheduler->listed[scheduler->listed_count++] = (Target){thread, thread->id};
    scheduler->round_begin = scheduler->now;
    scheduler->round_expiry = expiry;
    round_continue(scheduler);
}
