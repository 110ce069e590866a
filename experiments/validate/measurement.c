#include "experiments/validate/measurement.h"

#include "base/arithmetic.h"
#include "experiments/simulate/simulate.h"
#include "experiments/simulate/totals.h"
#include "hardware/attribution.h"
#include "hardware/playable.h"
#include "hardware/survey.h"
#include "hardware/thread_recorder.h"
#include "sim/plan.h"
#include "sim/schedule.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_RUNS = 100000, MOST_ESTIMATES = 10000000 };

typedef struct {
    const Study *study;
    const Setup *setup;
    Player *player;
    Recording *recording;
    ThreadRecording threads; // in its place, where the workload has them
    Tally *tally;
    Estimator *estimators[MOST_INTERVAL_METHODS];
    Interval *intervals;
    Totals *totals;
    Attribution attribution;
    double absent, counted, on_cpu, slots; // summed over runs
} Measurer;

static void measurer_clear(Measurer *measurer) {
    player_free(measurer->player);
    recording_free(measurer->recording);
    g_clear_pointer(&measurer->threads.samples, g_array_unref);
    tally_free(measurer->tally);
    for (size_t i = 0; i < MOST_INTERVAL_METHODS; i++) estimator_free(measurer->estimators[i]);
    g_free(measurer->intervals);
    totals_free(measurer->totals);
    g_clear_pointer(&measurer->attribution.skids, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurer, measurer_clear)

static bool measurer_start(Measurer *measurer, GError **error) {
    const Study *study = measurer->study;
    const Sampler *sampler = &measurer->setup->sampler;
    const IndexedTimeline *timeline = study_timeline(study, sampler, error);
    Plan plan;
    if (!timeline || !plan_outline(timeline, measurer->setup, &plan, error)) return false;
    size_t functions = timeline->labels->function_count;
    measurer->recording = recording_new();
    measurer->threads.samples = g_array_new(false, false, sizeof(ThreadSample));
    Timing timing = sampler_timing(sampler);
    measurer->tally =
        tally_new(timeline->labels, timing,
                  workload_has_threads(study->workload)
                      ? interval_tally_shape_for_threads(study->methods, study->method_count, timing)
                      : interval_tally_shape(study->methods, study->method_count, timing, plan.slots, true));
    for (size_t i = 0; i < study->method_count; i++)
        measurer->estimators[i] = estimator_new(study->methods[i], study->confidence);
    measurer->intervals = g_new0(Interval, functions * study->method_count + 1);
    measurer->totals = totals_new(functions, study->method_count);
    measurer->attribution.skids = g_array_new(false, false, sizeof(double));
    measurer->player = player_new(timeline, PIECE_PER_LABEL, error);
    return measurer->player != NULL;
}

static void score_run(Measurer *measurer, uint64_t run, Measurement *measurement) {
    const Study *study = measurer->study;
    const Tally *tally = measurer->tally;
    size_t functions = tally->labels->function_count;
    double *true_shares = measurement->true_shares + run * functions,
           *estimates = measurement->estimates + run * functions;
    player_true_shares(measurer->player, true_shares);
    for (size_t i = 0; i < functions; i++) estimates[i] = (double)tally->hits[i] / (double)tally->samples;
    TrialOutcome outcome = {run,         tally,     measurer->recording->lost,
                            true_shares, estimates, .true_ticks = (double)player_counted_time(measurer->player)};
    for (size_t i = 0; i < study->method_count; i++) {
        Interval *intervals = measurer->intervals + i * functions;
        if (tally->samples) estimator_apply(measurer->estimators[i], tally, intervals);
        outcome.intervals[i] = intervals;
    }
    measurement->accounted[run] = (double)tally->samples * (double)measurer->setup->sampler.period / outcome.true_ticks;
    totals_add(measurer->totals, &outcome);
    if (study->listener.call) study->listener.call(study->listener.context, measurer->setup, &outcome);
}

static void note_conditions(Measurer *measurer, uint64_t run, Measurement *measurement) {
    const Recording *recording = measurer->recording;
    g_autoptr(Survey) survey = survey_new();
    survey_add(survey, recording);
    measurement->machines[run] = *measurer->setup->machine;
    survey_fit_disturbances(survey, &measurement->machines[run]);
    Setbacks setbacks = survey_setbacks(survey);
    measurement->preemptions += setbacks.preemptions;
    measurement->stalled += to_seconds(setbacks.stalled);
    measurement->lost += recording->lost;
    measurement->throttles += recording->throttles;
    measurer->absent += to_seconds(measurer->player->absent);
    measurer->counted += to_seconds(player_counted_time(measurer->player) - setbacks.briefly_preempted);
    measurer->on_cpu += to_seconds(recording->on_cpu);
    measurer->slots += (double)recording->slots;
}

static void keep_samples(const Measurer *measurer, GArray *kept) {
    const GArray *samples = measurer->recording->samples;
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        Label label = label_at_address(measurer->player, sample->address);
        g_array_append_vals(kept,
                            &(MeasuredSample){sample->time, sample->address, label,
                                              measurer->recording->periods[sample->timer], .id = 1},
                            1);
    }
}

static void conclude(const Measurer *measurer, Measurement *measurement) {
    const Attribution *attribution = &measurer->attribution;
    GArray *skids = attribution->skids;
    totals_conclude(measurer->totals, measurement->result);
    // Random gaps alone would move the mean of 15,000 by up to 1%, and say nothing about the timer.
    double luck = measurer->on_cpu / measurer->slots / to_seconds(measurer->setup->sampler.period);
    measurement->achieved_period = measurer->counted / (double)attribution->while_counted / luck;
    measurement->agreement = (double)attribution->agreed / (double)attribution->samples;
    measurement->skid = skids->len ? gsl_stats_median(&g_array_index(skids, double, 0), 1, skids->len) : NAN;
    measurement->absent = measurer->absent > 0 ? measurer->absent / (measurer->absent + measurer->counted) : 0;
}

// Few runs tell more if they start evenly round the cycle, as seen from their first samples. Each still starts at
// random within its own part, so the runs together have the mean of independent ones, and no more spread.
static Time spread_phase(const Measurer *measurer, uint64_t run) {
    const Setup *setup = measurer->setup;
    const Workload *workload = measurer->study->workload;
    if (setup->phase != RANDOM_PHASE || !workload_has_timeline(workload)) return setup->phase;
    Schedule schedule;
    schedule_start(&schedule, &setup->sampler, lanes_chosen(), setup->seed, run);
    Random random = random_stream(setup->seed, run, STREAM_PROGRAM);
    Time cycle = timeline_length(&workload->timeline);
    // Strides of a golden section keep a passing disturbance from meeting one stretch of the cycle alone.
    uint64_t runs = measurer->study->trials, stride = (uint64_t)(GOLDEN_FRACTION * (double)runs);
    while (greatest_common_divisor(stride, runs) != 1) stride++;
    Time place = (Time)(((double)(run * stride % runs) + random_uniform(&random)) / (double)runs * (double)cycle);
    return (place + cycle - schedule.due % cycle) % cycle;
}

static bool measure_one_thread(Measurer *measurer, EventSpec event, uint64_t run, Measurement *measurement,
                               Progress progress, GError **error) {
    Setup own = *measurer->setup;
    own.phase = spread_phase(measurer, run);
    if (!record_run(measurer->player, &own, event, run, measurer->recording, progress, error)) return false;
    attribute_samples(measurer->player, measurer->recording, measurer->tally, &measurer->attribution);
    note_conditions(measurer, run, measurement);
    if (run == 0) keep_samples(measurer, measurement->first_run);
    return true;
}

static bool measure_threads(Measurer *measurer, EventSpec event, uint64_t run, Measurement *measurement,
                            Progress progress, GError **error) {
    const ThreadRecording *recording = &measurer->threads;
    if (!record_threads(measurer->player, measurer->setup, event, run, &measurer->threads, progress, error))
        return false;
    tally_clear(measurer->tally);
    for (size_t i = 0; i < recording->samples->len; i++) {
        const ThreadSample *sample = &g_array_index(recording->samples, ThreadSample, i);
        Label label = label_at_address(measurer->player, sample->address);
        tally_add_of_thread(measurer->tally, label, (double)sample->time / NANOSECOND, sample->id - 1);
        if (run == 0)
            g_array_append_vals(measurement->first_run,
                                &(MeasuredSample){sample->time, sample->address, label, measurer->setup->sampler.period,
                                                  sample->id, sample->cpu},
                                1);
    }
    tally_finish(measurer->tally);
    measurer->tally->time_ns = (double)player_counted_time(measurer->player) / NANOSECOND;
    measurement->machines[run] = *measurer->setup->machine;
    measurement->machines[run].handover = recording->conditions.handover;
    measurement->lost += recording->lost;
    measurement->throttles += recording->throttles;
    measurer->absent += to_seconds(measurer->player->absent);
    measurer->counted += to_seconds(player_counted_time(measurer->player));
    return true;
}

static bool suits_perf(const SamplerType *type) {
    return type->timer != TIMER_SLEEPS;
}

static bool check_sampler(const Setup *setup, bool has_threads, GError **error) {
    const Sampler *sampler = &setup->sampler;
    if (sampler->event)
        return fail_input(error, "--event: a workload's events exist only in a simulation; see --perf-event");
    if (!suits_perf(sampler->type)) {
        g_autofree char *others = samplers_listed(suits_perf);
        return fail_input(error, "--sampler: perf cannot act as a sleeping sampler; use %s", others);
    }
    if (sampler->tick && !has_threads)
        return fail_input(error, "--tick: perf's timers wait for no kernel tick; give --tick 0");
    if (sampler->period < SHORTEST_TIMER)
        return fail_input(error, "--period: the kernel delivers nothing faster than %s; give that or more",
                          time_text(SHORTEST_TIMER).text);
    return sampler->period <= setup->duration ||
           fail_input(error, "--duration: a run of %s is shorter than the period; give %s or more",
                      time_text(setup->duration).text, time_option_text(sampler->period).text);
}

bool check_measurable(const Study *study, const Setup *setup, EventSpec event, GError **error) {
    if (!check_sampler(setup, workload_has_threads(study->workload), error)) return false;
    const IndexedTimeline *timeline =
        check_playable(study->workload, error) ? study_timeline(study, &setup->sampler, error) : NULL;
    if (!timeline || !(workload_has_threads(study->workload) ? check_threads_recordable(timeline, setup, event, error)
                                                             : check_recordable(timeline, setup, error)))
        return false;
    size_t most = MIN(MOST_RUNS, MOST_ESTIMATES / timeline->labels->function_count);
    return study->trials <= most ||
           fail_input(error, "--trials: every run is played and kept; give %s or fewer", count_text((double)most).text);
}

bool check_keeps_up(const Setup *setup, EventSpec event, GError **error) {
    const Machine *machine = setup->machine;
    double cost = distribution_mean(&machine->cost), least = fmax(1.25 * cost, (double)machine->shortest_period);
    if (event_is_rearmed(&setup->sampler, event))
        least = fmax(least, 1.5 * (cost + distribution_mean(&machine->rearm) + SHORTEST_TIMER));
    return (double)setup->sampler.period >= least ||
           fail_input(error, "--period: this machine cannot keep up with %s sampling every %s; give %s or more",
                      setup->sampler.type->name, time_text(setup->sampler.period).text,
                      time_option_text((Time)ceil(least / MICROSECOND) * MICROSECOND).text);
}

Measurement *measure(const Study *study, const Setup *setup, EventSpec event, Progress progress, GError **error) {
    g_auto(Measurer) measurer = {.study = study, .setup = setup};
    g_autoptr(Measurement) measurement = g_new0(Measurement, 1);
    if (!measurer_start(&measurer, error) || !(measurement->result = predict(study, setup, error))) return NULL;
    measurement->true_shares = g_new(double, study->trials * measurement->result->function_count);
    measurement->estimates = g_new(double, study->trials * measurement->result->function_count);
    measurement->accounted = g_new(double, study->trials);
    measurement->machines = g_new(Machine, study->trials);
    measurement->first_run = g_array_new(false, false, sizeof(MeasuredSample));
    for (uint64_t run = 0; run < study->trials; run++) {
        Progress part = progress_part(progress, (double)run, (double)study->trials);
        if (!(workload_has_threads(study->workload) ? measure_threads : measure_one_thread)(&measurer, event, run,
                                                                                            measurement, part, error))
            return NULL;
        score_run(&measurer, run, measurement);
    }
    conclude(&measurer, measurement);
    return g_steal_pointer(&measurement);
}

void measurement_free(Measurement *measurement) {
    if (!measurement) return;
    g_free(measurement->result);
    g_free(measurement->true_shares);
    g_free(measurement->estimates);
    g_free(measurement->accounted);
    g_free(measurement->machines);
    g_clear_pointer(&measurement->first_run, g_array_unref);
    g_free(measurement);
}
