#include "experiments/simulate/simulate.h"

#include "base/arithmetic.h"
#include "experiments/simulate/totals.h"
#include "sim/trial.h"

// Threads take trials in chunks of about this much work, whose size never depends on the threads.
#define CHUNK_WORK 1e6
// Or this much for each function, if that is more, since one thread merges every chunk's totals.
#define CHUNK_WORK_PER_FUNCTION 400.0
// A thread's chunks in a round hold about this many functions' totals.
#define ROUND_FUNCTIONS 20000

// One setup's trials, as all threads see them.
typedef struct {
    const Study *study;
    const Plan *plan;
    Progress progress;
    Totals *totals;
    uint64_t chunk_trials;
    double done;  // in trials
    bool stopped; // may change at any time
    bool ended;   // the same, but changes only between rounds
} Job;

typedef struct {
    Job *job;
    Runner *runner;
    Estimator *estimators[MOST_INTERVAL_METHODS];
    double *true_shares, *estimates;
    Interval *intervals;
    double reported;   // how much of the current chunk is in the job's `done`
    uint64_t finished; // trials of the current chunk
} Worker;

static Worker worker_new(Job *job) {
    const Study *study = job->study;
    size_t functions = job->plan->timeline->labels->function_count;
    Worker worker = {.job = job,
                     .runner = runner_new(job->plan, trial_shape(study, job->plan)),
                     .true_shares = g_new(double, functions),
                     .estimates = g_new0(double, functions),
                     .intervals = g_new0(Interval, functions * study->method_count + 1)};
    for (size_t i = 0; i < study->method_count; i++)
        worker.estimators[i] = estimator_new(study->methods[i], study->confidence);
    return worker;
}

static void worker_clear(Worker *worker) {
    runner_free(worker->runner);
    for (size_t i = 0; i < MOST_INTERVAL_METHODS; i++) estimator_free(worker->estimators[i]);
    g_free(worker->true_shares);
    g_free(worker->estimates);
    g_free(worker->intervals);
}

static bool keep_going(void *context, double done_of_trial) {
    Worker *worker = context;
    Job *job = worker->job;
    bool going;
#pragma omp critical(progress)
    {
        double done = (double)worker->finished + done_of_trial;
        job->done += done - worker->reported;
        worker->reported = done;
        job->stopped |= !progress_report(job->progress, job->done / (double)job->study->trials);
        going = !job->stopped;
    }
    return going;
}

WIDE_LOOPS static void to_shares(const uint64_t *amounts, uint64_t total, size_t count, double *shares) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) shares[i] = count_to_double(amounts[i]) / (double)total;
}

static bool run_trial(Worker *worker, uint64_t number, Totals *totals) {
    const Study *study = worker->job->study;
    Runner *runner = worker->runner;
    if (!runner_run(runner, number, (Callbacks){.keep_going = keep_going, .context = worker})) return false;
    const Tally *tally = runner->tally;
    size_t functions = tally->labels->function_count;
    TrialOutcome outcome = {number,
                            tally,
                            runner->lost,
                            worker->true_shares,
                            worker->estimates,
                            {0},
                            (double)runner->true_ticks[functions],
                            runner->thread_counts};
    to_shares(runner->true_ticks, runner->true_ticks[functions], functions, worker->true_shares);
    to_shares(tally->hits, tally->samples, functions, worker->estimates);
    for (size_t i = 0; i < study->method_count; i++) {
        outcome.intervals[i] = worker->intervals + i * functions;
        if (tally->samples) estimator_apply(worker->estimators[i], tally, worker->intervals + i * functions);
    }
    totals_add(totals, &outcome);
    if (study->listener.call) study->listener.call(study->listener.context, &worker->job->plan->setup, &outcome);
    return true;
}

static void run_chunk(Worker *worker, uint64_t chunk, Totals *totals) {
    const Job *job = worker->job;
    uint64_t first = chunk * job->chunk_trials, count = MIN(job->chunk_trials, job->study->trials - first);
    worker->reported = 0;
    worker->finished = 0;
    if (!keep_going(worker, 0)) return;
    while (worker->finished < count && run_trial(worker, first + worker->finished, totals)) worker->finished++;
    keep_going(worker, 0);
}

// Threads take a round of chunks in any order. Their totals are then merged in order, so that sums round alike on any
// number of threads.
static void run_job(Job *job) {
    const Study *study = job->study;
    size_t functions = job->plan->timeline->labels->function_count;
    uint64_t chunks = (study->trials + job->chunk_trials - 1) / job->chunk_trials;
    int threads = study->listener.call && !study->listener.any_order ? 1 : (int)MIN((uint64_t)study->threads, chunks);
    uint64_t round = threads == 1 ? 1 : MIN(chunks, threads * CLAMP(ROUND_FUNCTIONS / functions, 2, 256));
    g_autofree Totals **parts = g_new0(Totals *, round);
#pragma omp parallel num_threads(threads)
    {
        Worker worker = worker_new(job);
        for (uint64_t first = 0; first < chunks && !job->ended; first += round) {
            uint64_t count = MIN(round, chunks - first);
#pragma omp for schedule(dynamic)
            for (uint64_t i = 0; i < count; i++) {
                if (!parts[i]) parts[i] = totals_new(functions, study->method_count);
                run_chunk(&worker, first + i, parts[i]);
            }
#pragma omp single
            {
                for (uint64_t i = 0; i < count; i++) totals_merge(job->totals, parts[i]);
                job->ended = job->stopped;
            }
        }
        worker_clear(&worker);
    }
    for (uint64_t i = 0; i < round; i++) totals_free(parts[i]);
}

static void add_design_effects(Result *result, bool simulated) {
    const Sampler *sampler = &result->setup.sampler;
    double samples = result->samples;
    if (simulated && result->empty_trials < result->trials)
        samples *= (double)result->trials / (double)(result->trials - result->empty_trials);
    for (FunctionResult *function = result->functions; function < result->functions + result->function_count;
         function++) {
        double independent = function->true_share * (1 - function->true_share) / samples;
        function->design_effect = independent > 1e-12 / samples
                                      ? square(simulated ? function->rmse.value : function->rmse_theory) / independent
                                      : NAN;
    }
    double sampled_time = sampler->clock == CLOCK_EVENT ? (double)result->setup.duration
                                                        : result->asked_samples * (double)sampler->period;
    result->overhead = result->samples * setup_sample_cost(&result->setup) / sampled_time;
}

void add_theory(const Study *study, Result *result) {
    g_autofree double *rmse = g_new(double, result->function_count);
    result->no_theory = theory_rmse(study_theory(study, &result->setup.sampler), &result->setup, rmse);
    for (size_t i = 0; i < result->function_count; i++) result->functions[i].rmse_theory = rmse[i];
}

Result *predict(const Study *study, const Setup *setup, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    if (!timeline) return NULL;
    size_t functions = timeline->labels->function_count;
    Result *result = g_malloc0(sizeof(Result) + functions * sizeof(FunctionResult));
    result->setup = *setup;
    result->function_count = functions;
    result->has_threads = workload_has_threads(study->workload);
    result->resonance = find_resonance(timeline, setup);
    // Empty totals make every simulated figure NAN.
    g_autoptr(Totals) none = totals_new(functions, study->method_count);
    totals_conclude(none, result);
    result->no_theory = "it was not asked for";
    for (size_t i = 0; i < functions; i++) {
        result->functions[i].name = timeline->labels->names[i];
        result->functions[i].true_share = timeline->long_run_shares[i];
        result->functions[i].rmse_theory = NAN;
    }
    if (!study->skips_theory) add_theory(study, result);
    result->samples = setup_mean_slots(setup, timeline) * timeline->counted_ticks / timeline->mean_ticks;
    result->asked_samples = result->samples * sampler_mean_gap(&setup->sampler) / (double)setup->sampler.period;
    result->accounted = result->samples / result->asked_samples;
    add_design_effects(result, false);
    return result;
}

Result *simulate(const Study *study, const Setup *setup, Progress progress, GError **error) {
    Plan plan;
    g_autofree Result *result = study_plan(study, setup, &plan, error) ? predict(study, setup, error) : NULL;
    if (!result) return NULL;
    g_autoptr(Totals) totals = totals_new(result->function_count, study->method_count);
    double chunk_work = fmax(CHUNK_WORK, CHUNK_WORK_PER_FUNCTION * (double)result->function_count);
    double chunk_trials = fmin(chunk_work / trial_work(study, &plan), (double)study->trials / 32);
    Job job = {.study = study,
               .plan = &plan,
               .progress = progress,
               .totals = totals,
               .chunk_trials = (uint64_t)fmax(chunk_trials, 1)};
    run_job(&job);
    if (job.stopped) {
        fail_cancelled(error);
        return NULL;
    }
    result->method = METHOD_NAMES[plan.method];
    totals_conclude(totals, result);
    // How long threads wait for each other and for CPUs is known only from the trials.
    if (result->has_threads) result->asked_samples = result->true_ticks / (double)setup->sampler.period;
    add_design_effects(result, true);
    return g_steal_pointer(&result);
}

bool simulate_aside(const Study *study, const Setup *setup, Effort effort, Progress progress, Result **result,
                    GError **error) {
    Study brief = study_aside(study, 0);
    *result = NULL;
    if (!affordable_trials(&brief, setup, 1, effort.most, effort.work, NULL) || brief.trials < effort.fewest)
        return true;
    return (*result = simulate(&brief, setup, progress, error));
}
