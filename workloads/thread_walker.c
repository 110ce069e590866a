#include "workloads/thread_walker.h"

#include "base/arithmetic.h"

ThreadWalker thread_walker_new(const Workload *workload, uint32_t thread) {
    const ThreadLoop *loop = workload_thread(workload, thread)->loop;
    bool counts_visits = false;
    for (size_t i = 0; i < workload->steps->len && !counts_visits; i++)
        counts_visits = ((const Step *)workload->steps->pdata[i])->every > 1;
    return (ThreadWalker){.workload = workload,
                          .thread = thread,
                          .timeline = loop->pass ? NULL : &loop->timeline,
                          .frames = g_new(WalkerFrame, MIN(workload->steps->len, MOST_DEPTH + 1)),
                          .visits = counts_visits ? g_new0(uint64_t, workload->steps->len) : NULL};
}

void thread_walker_clear(ThreadWalker *walker) {
    g_free(walker->frames);
    g_free(walker->visits);
}

static Random stream_of(uint64_t seed, uint64_t trial, uint64_t part) {
    return random_stream(random_stream(seed, trial, STREAM_PROGRAM).state, part, STREAM_PROGRAM);
}

// A whole number of passes. One is enough for a loop that repeats exactly; any other needs several of its longest to
// forget its start. Too few CPUs lengthen a pass by at most its work over their number.
static double warm_up_span(const Workload *workload, const ThreadLoop *loop, uint32_t cpus) {
    bool crowded = cpus < workload->threads->len;
    if (!loop->pass || (!loop->pass->random && workload->cycle_passes == 1 && !crowded)) return loop->mean_pass;
    double longest = loop->longest_pass * (1 + (crowded ? workload->mean_busy_threads / cpus : 0));
    return fmin(ceil(WARM_UP_PASSES * longest / loop->mean_pass) * loop->mean_pass, (double)LONGEST_TIME);
}

double mean_warm_up(const Workload *workload, const ThreadLoop *loop, Time phase, uint32_t cpus) {
    if (phase != RANDOM_PHASE) return (double)(loop->pass ? phase : phase % loop->period);
    return (loop->pass ? 1.5 : 0.5) * warm_up_span(workload, loop, cpus);
}

Time thread_walker_rewind(ThreadWalker *walker, uint64_t seed, uint64_t trial, Time phase, uint32_t cpus) {
    const Workload *workload = walker->workload;
    uint32_t leader = walker->thread;
    while (workload_thread(workload, leader)->parent != NO_THREAD) leader = workload_thread(workload, leader)->parent;
    const ThreadLoop *loop = workload_thread(workload, leader)->loop;
    walker->random = stream_of(seed, trial, walker->thread);
    // Each loop's thread has a phase of its own, which those that work for it share. A trace has one for all.
    Random shared = stream_of(seed, trial, MOST_WORKLOAD_THREADS + (loop->pass ? leader : 0));
    if (!loop->pass)
        return loop->begin - (phase == RANDOM_PHASE ? (Time)random_below(&shared, loop->period) : phase % loop->period);
    if (walker->visits && phase == RANDOM_PHASE) set_visits(walker->visits, loop->pass, random_bits(&shared), &shared);
    for (size_t i = 0; walker->visits && phase != RANDOM_PHASE && i < workload->steps->len; i++) walker->visits[i] = 0;
    Time span = MAX((Time)warm_up_span(workload, loop, cpus), 1);
    return phase == RANDOM_PHASE ? -span - (Time)random_below(&shared, span) : -phase;
}

void thread_walker_begin(ThreadWalker *walker, const Step *step) {
    walker->depth = walker->timeline ? 0 : 1;
    if (!walker->timeline) walker->frames[0] = (WalkerFrame){step, 1, 0};
}

static Move next_on_timeline(ThreadWalker *walker) {
    const Timeline *timeline = walker->timeline;
    if (walker->depth == timeline->ends->len) return (Move){.kind = MOVE_END};
    size_t index = walker->depth++;
    return (Move){MOVE_STEP, timeline_activity(timeline, index), timeline_segment_length(timeline, index), NULL};
}

static void end_runs(ThreadWalker *walker, WalkerFrame *frame, uint64_t runs) {
    frame->next = 0;
    frame->runs_left -= runs;
    walker->depth -= frame->runs_left == 0;
}

Move thread_walker_next(ThreadWalker *walker) {
    if (walker->timeline) return next_on_timeline(walker);
    while (walker->depth > 0) {
        WalkerFrame *frame = &walker->frames[walker->depth - 1];
        const Step *step = frame->step;
        if (step->threads && walker->depth > 1) {
            end_runs(walker, frame, 1);
            return (Move){MOVE_FORK, .parallel = step};
        }
        if (!step->steps) {
            bool random = distribution_is_random(&step->time);
            uint64_t runs = random ? 1 : frame->runs_left;
            Time length = random ? distribution_draw(&step->time, &walker->random) : step->time.first * (Time)runs;
            end_runs(walker, frame, runs);
            if (length > 0) return (Move){MOVE_STEP, step->activity, length, NULL};
        } else if (frame->next == step->steps->len) {
            end_runs(walker, frame, 1);
        } else {
            const Step *inner = step_in(step, frame->next++);
            if (step_is_due(inner, walker->visits, &walker->random))
                walker->frames[walker->depth++] = (WalkerFrame){inner, inner->repeat, 0};
        }
    }
    return (Move){.kind = MOVE_END};
}
