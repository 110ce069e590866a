#include "sim/trial.h"

#include "sim/work.h"

#define WORK_BETWEEN_POLLS 2e7

Runner *runner_new(const Plan *plan, TallyShape shape) {
    const IndexedTimeline *timeline = plan->timeline;
    bool threaded = workload_has_threads(timeline->workload);
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){plan,
                       threaded ? NULL : cursor_new(timeline),
                       plan->method == METHOD_FIXED_KERNEL ? fixed_kernel_new() : NULL,
                       plan->method == METHOD_VECTOR_KERNEL ? vector_kernel_new(plan->slots) : NULL,
                       plan->method == METHOD_STEP_KERNEL ? step_kernel_new(timeline) : NULL,
                       plan->table ? g_new0(SplitCount, plan->table->dropped + 1) : NULL,
                       tally_new(timeline->labels, sampler_timing(&plan->setup.sampler), shape),
                       g_new0(uint64_t, timeline->labels->function_count + 1),
                       .scheduler = threaded ? scheduler_new(timeline, &plan->setup, plan->lanes) : NULL};
    return runner;
}

void runner_free(Runner *runner) {
    if (!runner) return;
    cursor_free(runner->cursor);
    scheduler_free(runner->scheduler);
    fixed_kernel_free(runner->fixed_kernel);
    vector_kernel_free(runner->vector_kernel);
    step_kernel_free(runner->step_kernel);
    g_free(runner->counts);
    tally_free(runner->tally);
    g_free(runner->true_ticks);
    g_free(runner);
}

static bool run_kernel(Runner *runner, Trial *trial) {
    const Cadence *cadence = &trial->schedule.cadence;
    Tally *tally = runner->tally;
    tally->has_phases = cadence->draw != DRAW_NONE && !cadence->sums && !timing_is_randomised(&tally->timing);
    if (tally->has_phases) schedule_phases(&trial->schedule, tally->shape.run_capacity, tally->phases);
    if (runner->step_kernel) return step_kernel_run(runner->step_kernel, trial);
    const IndexedTimeline *timeline = runner->plan->timeline;
    Time start = runner->cursor->start, duration = trial->setup->duration, ticks = timeline_ticks_at(timeline, start);
    PhaseWindow window = {runner->plan->table, ticks + trial->setup->sampler.skid.first,
                          timeline_ticks_at(timeline, start + duration) - ticks, runner->counts};
    timeline_true_ticks(timeline, start, duration, runner->true_ticks);
    if (!runner->vector_kernel) return fixed_kernel_run(runner->fixed_kernel, trial, &window);
    return vector_kernel_run(runner->vector_kernel, trial, &window);
}

static bool run_one_thread(Runner *runner, Trial *trial) {
    const Plan *plan = runner->plan;
    const Setup *setup = trial->setup;
    cursor_start(runner->cursor, setup->seed, trial->number, setup->phase);
    schedule_start(&trial->schedule, &setup->sampler, plan->lanes, setup->seed, trial->number);
    if (plan->method != METHOD_ENGINE && !trial->callbacks.sample) return run_kernel(runner, trial);
    double work = plan->method == METHOD_ENGINE ? plan->work : engine_work(plan);
    trial->poll_interval = 1 + (Time)((double)setup->duration * fmin(1, WORK_BETWEEN_POLLS / work));
    return engine_run(trial);
}

bool runner_run(Runner *runner, uint64_t number, Callbacks callbacks) {
    const Plan *plan = runner->plan;
    Setup setup = setup_for_trial(&plan->setup, number);
    Trial trial = {.setup = &setup,
                   .number = number,
                   .cursor = runner->cursor,
                   .callbacks = callbacks,
                   .tally = runner->tally,
                   .true_ticks = runner->true_ticks};
    tally_clear(runner->tally);
    if (setup.drift > 0) runner->tally->timing = sampler_timing(&setup.sampler);
    bool finished = runner->scheduler ? scheduler_run(runner->scheduler, &trial) : run_one_thread(runner, &trial);
    tally_finish(runner->tally);
    runner->lost = trial.lost;
    runner->thread_counts = trial.thread_counts;
    return finished;
}
