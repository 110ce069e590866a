#include "experiments/validate/measurement.h"

#include "base/arithmetic.h"
#include "experiments/simulate/simulate.h"
#include "experiments/simulate/totals.h"
#include "hardware/attribution.h"
#include "hardware/playable.h"
#include "hardware/survey.h"
#include "sim/plan.h"
#include "sim/schedule.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_RUNS = 100000, MOST_ESTIMATES = 10000000 };

typedef struct {
    const Study *study;
    const Setup *setup;
    Player *player;
    Recording *recording;
    Tally *tally;
    Estimator *estimators[MOST_INTERVAL_METHODS];
    Interval *intervals;
    Totals *totals;
    Attribution attribution;
    double absent, counted, on_cpu, slots; // summed over runs
} Bench;

static void bench_clear(Bench *bench) {
    player_free(bench->player);
    recording_free(bench->recording);
    tally_free(bench->tally);
    for (size_t i = 0; i < MOST_INTERVAL_METHODS; i++) estimator_free(bench->estimators[i]);
    g_free(bench->intervals);
    totals_free(bench->totals);
    g_clear_pointer(&bench->attribution.skids, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

static bool bench_start(Bench *bench, GError **error) {
    const Study *study = bench->study;
    const Sampler *sampler = &bench->setup->sampler;
    const IndexedTimeline *timeline = study_timeline(study, sampler, error);
    Plan plan;
    if (!timeline || !plan_outline(timeline, bench->setup, &plan, error)) return false;
    size_t functions = timeline->labels->function_count;
    bench->recording = recording_new();
    Timing timing = sampler_timing(sampler);
    bench->tally =
        tally_new(timeline->labels, interval_tally_shape(study->methods, study->method_count, &timing, plan.slots));
    for (size_t i = 0; i < study->method_count; i++)
        bench->estimators[i] = estimator_new(study->methods[i], &timing, study->confidence);
    bench->intervals = g_new0(Interval, functions * study->method_count + 1);
    bench->totals = totals_new(functions, study->method_count);
    bench->attribution.skids = g_array_new(false, false, sizeof(double));
    bench->player = player_new(timeline, PIECE_PER_LABEL, error);
    return bench->player != NULL;
}

static void score_run(Bench *bench, uint64_t run, Measurement *measurement) {
    const Study *study = bench->study;
    const Tally *tally = bench->tally;
    size_t functions = tally->labels->function_count;
    double *true_shares = measurement->true_shares + run * functions,
           *estimates = measurement->estimates + run * functions;
    attribute_samples(bench->player, bench->recording, bench->tally, &bench->attribution);
    player_true_shares(bench->player, true_shares);
    for (size_t i = 0; i < functions; i++) estimates[i] = (double)tally->hits[i] / (double)tally->samples;
    TrialOutcome outcome = {run, tally, bench->recording->lost, true_shares, estimates, {0}};
    for (size_t i = 0; i < study->method_count; i++) {
        Interval *intervals = bench->intervals + i * functions;
        if (tally->samples) estimator_apply(bench->estimators[i], tally, intervals);
        outcome.intervals[i] = intervals;
    }
    totals_add(bench->totals, &outcome);
    if (study->listener.call) study->listener.call(study->listener.context, bench->setup, &outcome);
}

static void note_conditions(Bench *bench, uint64_t run, Measurement *measurement) {
    const Recording *recording = bench->recording;
    g_autoptr(Survey) survey = survey_new();
    survey_add(survey, recording);
    measurement->machines[run] = *bench->setup->machine;
    survey_fit_disturbances(survey, &measurement->machines[run]);
    Setbacks setbacks = survey_setbacks(survey);
    measurement->preemptions += setbacks.preemptions;
    measurement->stalled += to_seconds(setbacks.stalled);
    measurement->lost += recording->lost;
    measurement->throttles += recording->throttles;
    bench->absent += to_seconds(bench->player->absent);
    bench->counted += to_seconds(player_counted_time(bench->player) - setbacks.briefly_preempted);
    bench->on_cpu += to_seconds(recording->on_cpu);
    bench->slots += (double)recording->slots;
}

static void keep_samples(const Bench *bench, GArray *kept) {
    const GArray *samples = bench->recording->samples;
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        Label label = label_at_address(bench->player, sample->address);
        g_array_append_vals(kept, &(MeasuredSample){sample->time, sample->address, label}, 1);
    }
}

static void conclude(const Bench *bench, Measurement *measurement) {
    const Attribution *attribution = &bench->attribution;
    GArray *skids = attribution->skids;
    totals_conclude(bench->totals, measurement->result);
    // Random gaps alone would move the mean of 15,000 by up to 1%, and say nothing about the timer.
    double luck = bench->on_cpu / bench->slots / to_seconds(bench->setup->sampler.period);
    measurement->achieved_period = bench->counted / (double)attribution->while_counted / luck;
    measurement->agreement = (double)attribution->agreed / (double)attribution->samples;
    measurement->skid = skids->len ? gsl_stats_median(&g_array_index(skids, double, 0), 1, skids->len) : NAN;
    measurement->absent = bench->absent > 0 ? bench->absent / (bench->absent + bench->counted) : 0;
}

// Few runs tell more if they start evenly round the cycle, as seen from their first samples. Each still starts at
// random within its own part, so the runs together have the mean of independent ones, and no more spread.
static Time spread_phase(const Bench *bench, uint64_t run) {
    const Setup *setup = bench->setup;
    const Workload *workload = bench->study->workload;
    if (setup->phase != RANDOM_PHASE || !workload_has_timeline(workload)) return setup->phase;
    Schedule schedule;
    schedule_start(&schedule, &setup->sampler, lanes_chosen(), setup->seed, run);
    Random random = random_stream(setup->seed, run, STREAM_PROGRAM);
    Time cycle = timeline_length(&workload->timeline);
    // Strides of a golden section keep a passing disturbance from meeting one stretch of the cycle alone.
    uint64_t runs = bench->study->trials, stride = (uint64_t)(GOLDEN_FRACTION * (double)runs);
    while (greatest_common_divisor(stride, runs) != 1) stride++;
    Time place = (Time)(((double)(run * stride % runs) + random_uniform(&random)) / (double)runs * (double)cycle);
    return (place + cycle - schedule.due % cycle) % cycle;
}

bool check_measurable(const Study *study, const Setup *setup, GError **error) {
    const IndexedTimeline *timeline =
        check_playable(study->workload, error) ? study_timeline(study, &setup->sampler, error) : NULL;
    if (!timeline || !check_recordable(timeline, setup, error)) return false;
    size_t most = MIN(MOST_RUNS, MOST_ESTIMATES / timeline->labels->function_count);
    return study->trials <= most ||
           fail_input(error, "--trials: every run is played and kept; give %s or fewer", count_text((double)most).text);
}

Measurement *measure(const Study *study, const Setup *setup, EventSpec event, Progress progress, GError **error) {
    g_auto(Bench) bench = {.study = study, .setup = setup};
    g_autoptr(Measurement) measurement = g_new0(Measurement, 1);
    if (!bench_start(&bench, error) || !(measurement->result = predict(study, setup, error))) return NULL;
    measurement->true_shares = g_new(double, study->trials * measurement->result->function_count);
    measurement->estimates = g_new(double, study->trials * measurement->result->function_count);
    measurement->machines = g_new(Machine, study->trials);
    measurement->first_run = g_array_new(false, false, sizeof(MeasuredSample));
    for (uint64_t run = 0; run < study->trials; run++) {
        Progress part = progress_part(progress, (double)run, (double)study->trials);
        Setup own = *setup;
        own.phase = spread_phase(&bench, run);
        if (!record_run(bench.player, &own, event, run, bench.recording, part, error)) return NULL;
        score_run(&bench, run, measurement);
        note_conditions(&bench, run, measurement);
        if (run == 0) keep_samples(&bench, measurement->first_run);
    }
    conclude(&bench, measurement);
    return g_steal_pointer(&measurement);
}

void measurement_free(Measurement *measurement) {
    if (!measurement) return;
    g_free(measurement->result);
    g_free(measurement->true_shares);
    g_free(measurement->estimates);
    g_free(measurement->machines);
    g_clear_pointer(&measurement->first_run, g_array_unref);
    g_free(measurement);
}
