#include "sim/trial.h"

#include "sim/interference.h"

const char *const METHOD_NAMES[] = {"event engine", "counting kernel", "vector kernel"};

// What things cost, in units of work.
#define ENGINE_SAMPLE_WORK 35.0
#define ENGINE_STEP_WORK 20.0
#define WORK_BETWEEN_POLLS 2e7
#define MOST_SKIDDING 1e5

static double engine_work(const Plan *plan) {
    const Setup *setup = &plan->setup;
    const Workload *workload = plan->course->workload;
    double skid_places = distribution_sd(&setup->sampler.skid) / sampler_mean_gap(&setup->sampler);
    double work = plan->slots * (ENGINE_SAMPLE_WORK + skid_places);
    if (setup->machine) work += 2 * ENGINE_SAMPLE_WORK * interference_mean_count(setup);
    // A cold spell is paid for a segment at a time.
    double cold =
        setup_disturbs(setup) ? fmin(plan->slots * (double)setup->sampler.slowdown_for, (double)setup->duration) : 0;
    work += workload_segments_in(workload, cold) * ENGINE_STEP_WORK;
    double walked = (double)setup->duration + distribution_mean(&setup->sampler.skid);
    if (workload_has_timeline(workload)) {
        // A delayed pass is walked to its end.
        double passes = setup_disturbs(setup) && workload->period ? walked / workload->mean_pass : 0;
        return work + fmin(passes, plan->slots) * workload->pass_visits * ENGINE_STEP_WORK / 2;
    }
    if (setup->phase != RANDOM_PHASE)
        walked += (double)setup->phase;
    else if (workload->period)
        walked += 12 * workload->longest_pass;
    bool walks_every_pass = workload_pass(workload)->random || workload->period;
    double steps = walks_every_pass ? walked / workload->mean_pass * workload->pass_strides : 0;
    double most_steps = walked / workload->mean_pass * workload->pass_visits;
    steps = fmin(steps + plan->slots * STRIDE_VISITS * workload->steps->len, most_steps);
    return work + (steps + workload->steps->len) * ENGINE_STEP_WORK;
}

static double kernel_work(const Plan *plan) {
    double arcs = (double)plan->course->ticks.count, per_lookup = arcs > 2000 ? 3 : 1;
    if (plan->method == METHOD_FIXED_KERNEL)
        return fixed_kernel_counts(plan->course->ticks.count, plan->slots) ? 200 * arcs : plan->slots * per_lookup;
    double per_draw = plan->setup.sampler.kind == SAMPLER_POISSON ? 1 : 0.35;
    return plan->slots * (per_draw + (arcs <= MOST_COMPARED_ARCS ? arcs / 40 : per_lookup));
}

static bool check_limits(const Course *course, const Setup *setup, Method method, GError **error) {
    const Sampler *sampler = &setup->sampler;
    double slots = setup_mean_slots(setup, course), gap = sampler_mean_gap(sampler);
    if (slots * gap > 1.001 * (double)LONGEST_TIME)
        return fail_input(error, "--duration: a trial would count over %s events; shorten it",
                          count_text((double)LONGEST_TIME / EVENT).text);
    if (method != METHOD_FIXED_KERNEL && slots > MOST_RANDOM_SLOTS)
        return fail_input(error,
                          "a trial would take %s samples, and the limit is %s; shorten --duration or lengthen "
                          "--period",
                          count_text(slots).text, count_text(MOST_RANDOM_SLOTS).text);
    if (sampler->kind == SAMPLER_POISSON && sampler->period > LONGEST_TIME / 10)
        return fail_input(error, "--period: the longest for poisson is 24h");
    double wall_gap = (double)setup->duration / slots;
    if (method == METHOD_ENGINE && fmin(distribution_mean(&sampler->skid) / wall_gap, slots) > MOST_SKIDDING)
        return fail_input(error, "--skid: over the limit of %s periods", count_text(MOST_SKIDDING).text);
    double burden = distribution_mean(&sampler->cost);
    if (sampler->clock != CLOCK_EVENT && burden >= fmax(gap, (double)sampler->tick))
        return fail_input(error, "--cost: at %s a sample, the program would never run; keep it under --period, %s",
                          time_text(llround(burden)).text, time_text(sampler->period).text);
    return true;
}

bool plan_outline(const Course *course, const Setup *setup, Plan *plan, GError **error) {
    Cadence cadence = cadence_of(&setup->sampler);
    Method method = !setup_is_plain(setup, course) || cadence.irregular ? METHOD_ENGINE
                    : cadence.draw == DRAW_NONE                         ? METHOD_FIXED_KERNEL
                                                                        : METHOD_VECTOR_KERNEL;
    if (!check_limits(course, setup, method, error)) return false;
    double slots = setup_mean_slots(setup, course);
    double gap_sd = cadence.draw == DRAW_EXPONENTIAL ? 1 : cadence.unit * UNIFORM_SPAN / sqrt(12) / (double)cadence.gap;
    *plan = (Plan){
        course, *setup, method, lanes_chosen(), NULL, slots + 1 + (cadence.sums ? 2.5 * gap_sd * sqrt(slots) : 0), 0};
    const Labels *labels = course->labels;
    double credits = (double)labels->first_credited[labels->count];
    plan->work = 300 + 3 * credits + (method == METHOD_ENGINE ? engine_work(plan) : kernel_work(plan)) +
                 (labels->inclusive ? plan->slots * credits / (double)labels->count : 0);
    return true;
}

Plan *plan_new(const Course *course, const Setup *setup, GError **error) {
    Plan plan;
    if (!plan_outline(course, setup, &plan, error)) return NULL;
    if (plan.method != METHOD_ENGINE) plan.dial = dial_new(course);
    return g_memdup2(&plan, sizeof plan);
}

void plan_free(Plan *plan) {
    if (plan) dial_free(plan->dial);
    g_free(plan);
}

Runner *runner_new(const Plan *plan, TallyShape shape) {
    const Course *course = plan->course;
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){plan,
                       cursor_new(course),
                       plan->method == METHOD_FIXED_KERNEL ? fixed_kernel_new() : NULL,
                       plan->method == METHOD_VECTOR_KERNEL ? vector_kernel_new(plan->slots) : NULL,
                       plan->dial ? g_new0(SplitCount, plan->dial->dropped + 1) : NULL,
                       tally_new(course->labels, shape),
                       g_new0(uint64_t, course->labels->function_count + 1),
                       0};
    return runner;
}

void runner_free(Runner *runner) {
    if (!runner) return;
    cursor_free(runner->cursor);
    fixed_kernel_free(runner->fixed_kernel);
    vector_kernel_free(runner->vector_kernel);
    g_free(runner->counts);
    tally_free(runner->tally);
    g_free(runner->true_ticks);
    g_free(runner);
}

static bool run_kernel(Runner *runner, Trial *trial) {
    const Course *course = runner->plan->course;
    Time start = runner->cursor->start, duration = trial->setup->duration, ticks = course_ticks_at(course, start);
    DialWindow window = {runner->plan->dial, ticks + trial->setup->sampler.skid.first,
                         course_ticks_at(course, start + duration) - ticks, runner->counts};
    course_true_ticks(course, start, duration, runner->true_ticks);
    return runner->vector_kernel ? vector_kernel_run(runner->vector_kernel, trial, &window)
                                 : fixed_kernel_run(runner->fixed_kernel, trial, &window);
}

bool runner_run(Runner *runner, uint64_t number, Watcher watcher) {
    const Plan *plan = runner->plan;
    Setup setup = setup_for_trial(&plan->setup, number);
    Trial trial = {.setup = &setup,
                   .number = number,
                   .cursor = runner->cursor,
                   .watcher = watcher,
                   .tally = runner->tally,
                   .true_ticks = runner->true_ticks};
    cursor_start(runner->cursor, setup.seed, number, setup.phase);
    schedule_start(&trial.schedule, &setup.sampler, plan->lanes, setup.seed, number);
    tally_clear(runner->tally);
    bool by_engine = plan->method == METHOD_ENGINE || watcher.sample;
    if (by_engine)
        trial.poll_interval = 1 + (Time)((double)setup.duration * fmin(1, WORK_BETWEEN_POLLS / engine_work(plan)));
    bool finished = by_engine ? engine_run(&trial) : run_kernel(runner, &trial);
    tally_finish(runner->tally);
    runner->lost = trial.lost;
    return finished;
}
