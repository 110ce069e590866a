// A sample goes through the stages that it has on one thread: skid -> held while uninterruptible -> read. It is lost if
// its thread runs out of work first.
#include "sim/scheduler/scheduler_state.h"

typedef struct {
    Target target;
    Time time;
    Expiry expiry;
} Skidding;

static void deliver(Scheduler *scheduler, Thread *thread, Expiry expiry) {
    Trial *trial = scheduler->trial;
    const Sampler *sampler = scheduler->sampler;
    const Activity *activity = thread_activity(scheduler, thread);
    Label label = scheduler->timeline->sample_label[thread->activity];
    tally_choose_timer(trial->tally, expiry.timer);
    tally_add_of_thread(trial->tally, label, (double)scheduler->now / NANOSECOND,
                        sampler->scope == SCOPE_CPU ? thread->cpu : thread->id - 1);
    if (trial->callbacks.sample && label != LABEL_NONE)
        trial->callbacks.sample(trial->callbacks.context,
                                &(SimulatedSample){scheduler->now, scheduler->now, activity->blamed, label,
                                                   expiry.period, thread->index, thread->id, thread->cpu});
    if (trial->setup->pace != PACE_WORK || activity->blocked) return;
    Time delay = expiry.cost + (Time)(sampler->slowdown * (double)sampler->slowdown_for);
    if (delay > 0) thread_delay(scheduler, thread, delay);
}

static bool must_wait(const Scheduler *scheduler, const Thread *thread) {
    return thread->state != THREAD_PARKED &&
           (thread_activity(scheduler, thread)->uninterruptible ||
            (scheduler->sampler->clock == CLOCK_CPU && thread->state != THREAD_RUNNING));
}

static void read_stack(Scheduler *scheduler, Thread *thread, Expiry expiry) {
    if (thread->state == THREAD_PARKED || thread->holds_sample) {
        scheduler->trial->lost++;
    } else if (must_wait(scheduler, thread)) {
        thread->holds_sample = true;
        thread->held_expiry = expiry;
        scheduler->held++;
    } else {
        deliver(scheduler, thread, expiry);
    }
}

void sample_release(Scheduler *scheduler, Thread *thread) {
    if (must_wait(scheduler, thread)) return;
    thread->holds_sample = false;
    scheduler->held--;
    read_stack(scheduler, thread, thread->held_expiry);
}

static void await_landing(Scheduler *scheduler) {
    const Skidding *first = g_queue_peek_head(&scheduler->skidding);
    scheduler_set(scheduler, EVENT_LANDING, first ? first->time : NEVER);
}

void sample_send(Scheduler *scheduler, Thread *thread, Expiry expiry) {
    const Machine *machine = scheduler->trial->setup->machine;
    Time skid = distribution_time(&scheduler->sampler->skid, &scheduler->random) +
                distribution_time(&thread_activity(scheduler, thread)->skid, &scheduler->random) +
                (machine ? distribution_time(&machine->lateness, &scheduler->random) : 0);
    if (skid == 0) {
        read_stack(scheduler, thread, expiry);
        return;
    }
    Skidding sample = {{thread, thread->id}, scheduler->now + skid, expiry};
    GList *earlier = scheduler->skidding.tail;
    while (earlier && ((const Skidding *)earlier->data)->time > sample.time) earlier = earlier->prev;
    g_queue_insert_after(&scheduler->skidding, earlier, g_memdup2(&sample, sizeof sample));
    if (!earlier) await_landing(scheduler);
}

void sample_land(Scheduler *scheduler) {
    g_autofree Skidding *sample = g_queue_pop_head(&scheduler->skidding);
    await_landing(scheduler);
    if (sample->target.thread->id == sample->target.id)
        read_stack(scheduler, sample->target.thread, sample->expiry);
    else
        scheduler->trial->lost++;
}
