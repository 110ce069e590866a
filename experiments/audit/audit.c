// Every profiler is judged on shares of the time that the program was not asleep. For one that samples threads which
// wait for a CPU, that includes those waits.
#include "experiments/audit/audit.h"

#include "experiments/audit/expect.h"
#include "experiments/simulate/simulate.h"
#include "experiments/validate/verdict.h"
#include "hardware/cpu_sets.h"
#include "hardware/emit.h"
#include "hardware/tool.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

enum { USUAL_PERIODS = 250, FEWEST_USUAL_SAMPLES = 100, CROWDING_TRIALS = 20, TEST_SLEEPS = 200 };
// Any later, and the CPU was taken.
#define LATEST_USUAL_WAKEUP (200 * MICROSECOND)
#define LONGEST_USUAL (60 * SECOND)

// Real runs, or simulated ones.
typedef struct {
    GPtrArray *errors; // by function, a GArray of double: the estimate less the truth, in each run that has a sample
    GArray *accounted; // double, by run
} Outcomes;

static Outcomes outcomes_new(size_t functions) {
    Outcomes outcomes = {g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                         g_array_new(false, false, sizeof(double))};
    for (size_t i = 0; i < functions; i++) g_ptr_array_add(outcomes.errors, g_array_new(false, false, sizeof(double)));
    return outcomes;
}

static void outcomes_clear(Outcomes *outcomes) {
    g_ptr_array_unref(outcomes->errors);
    g_array_unref(outcomes->accounted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_clear)

static void append_double(GArray *array, double value) {
    g_array_append_val(array, value);
}

// ---- The prediction

static Time period_of(const AuditRequest *request) {
    const Preset *preset = real_profiler_preset(request->profiler);
    Time period = request->period ? request->period : real_profiler_sampler(request->profiler).period;
    return preset ? preset_nearest_period(preset, period) : period;
}

Time audit_duration(const Workload *workload, const AuditRequest *request) {
    if (request->duration) return request->duration;
    double busy = 0;
    for (uint32_t i = 0; i < workload->activities->len; i++)
        busy += workload_activity(workload, i)->blocked ? 0 : workload->mean_time[i] / workload->mean_pass;
    double length = (double)period_of(request) * fmax(USUAL_PERIODS, FEWEST_USUAL_SAMPLES / busy),
           step = 100 * MILLISECOND;
    return (Time)fmin(fmax(round(length / step) * step, request->profiler->toolchain->warms_up ? 3 * SECOND : SECOND),
                      LONGEST_USUAL);
}

// A sampler that sleeps wakes no sooner than any other thread does here.
static void allow_for_machine(Distribution *wakeup) {
    Time late = 0;
    for (int i = 0; i < TEST_SLEEPS; i++) {
        int64_t due = g_get_monotonic_time() + MILLISECOND / MICROSECOND;
        g_usleep(MILLISECOND / MICROSECOND);
        late += MIN((g_get_monotonic_time() - due) * MICROSECOND, LATEST_USUAL_WAKEUP);
    }
    Time more = MAX(late / TEST_SLEEPS - (Time)distribution_mean(wakeup), 0);
    *wakeup = distribution_of(wakeup->kind, wakeup->first + more, wakeup->second + more);
}

static Setup setup_of(const Workload *workload, const AuditRequest *request) {
    Setup setup = {.sampler = request->assumed ? request->assumed->sampler : real_profiler_sampler(request->profiler),
                   .duration = audit_duration(workload, request),
                   .phase = RANDOM_PHASE,
                   .seed = request->seed,
                   .preset = request->assumed ? request->assumed : real_profiler_preset(request->profiler),
                   .cpus = usable_cpus(),
                   .unpinned = true};
    setup.sampler.period = period_of(request);
    setup.sampler.drop_idle = true;
    if (setup.sampler.type->timer == TIMER_SLEEPS) allow_for_machine(&setup.sampler.wakeup);
    if (request->profiler->toolchain->one_at_a_time && workload_has_threads(workload)) {
        setup.cpus = 1;
        setup.sampler.scope = SCOPE_CPU;
    }
    return setup;
}

static void note_trial(void *context, const Setup *setup, const TrialOutcome *trial) {
    Outcomes *outcomes = context;
    double samples = (double)trial->tally->samples;
    if (trial->true_ticks > 0)
        append_double(outcomes->accounted, samples * (double)setup->sampler.period / trial->true_ticks);
    for (size_t i = 0; samples > 0 && trial->true_ticks > 0 && i < outcomes->errors->len; i++)
        append_double(outcomes->errors->pdata[i], trial->estimates[i] - trial->true_shares[i]);
}

static bool simulate_runs(const Study *study, const Setup *setup, Outcomes *outcomes, Progress progress,
                          GError **error) {
    Study own = *study;
    own.listener = (TrialListener){note_trial, outcomes, .any_order = false};
    g_autofree Result *result = simulate(&own, setup, progress, error);
    return result != NULL;
}

// Of the time that threads want a CPU, the part in which they have one, with nothing else on the machine.
static double simulate_crowding(const Study *study, Setup setup, Progress progress, GError **error) {
    if (!workload_has_threads(study->workload)) return 1;
    Study few = study_aside(study, CROWDING_TRIALS);
    setup.sampler = (Sampler){&FIXED_SAMPLER, setup.duration, .drop_idle = true};
    g_autofree Result *wanted = simulate(&few, &setup, progress, error);
    setup.sampler.clock = CLOCK_CPU;
    g_autofree Result *had = wanted ? simulate(&few, &setup, progress, error) : NULL;
    return had ? had->true_ticks / wanted->true_ticks : NAN;
}

// ---- The real runs

typedef struct {
    const AuditRequest *request;
    const char *folder;
    Setup setup; // with the profiler's own preset
    Audit *audit;
    Outcomes *outcomes;
    Truth *truth;     // of all runs; its shares are still seconds
    Matches *matches; // likewise
    double cpu_s, wall_s;
} Recordings;

// Makes the shares those of a number of seconds in each function, and returns their sum.
static double to_shares(Truth *truth) {
    double total = 0;
    for (size_t i = 0; i < truth->functions->len; i++) total += truth_function(truth, i)->share;
    for (size_t i = 0; i < truth->functions->len; i++) truth_function(truth, i)->share /= fmax(total, DBL_MIN);
    return total;
}

// Half of the false alarms are for the runs one by one, and half for all together.
static Check *check_accuracy(Audit *audit, const Matches *matches, const Truth *truth, double checks) {
    Check *check =
        check_matches(matches, truth, (Standard){EXPECT_FALSE_ALARMS / 2 / checks, EXPECT_TOLERANCE, EXPECT_PRECISION});
    for (size_t i = 0; i < audit->function_count; i++) audit->functions[i].wrong |= check->functions[i].contradicts;
    return check;
}

// `profile` is NULL where it has no samples.
static void add_run(Recordings *recordings, Truth *truth, const Profile *profile) {
    Audit *audit = recordings->audit;
    for (size_t i = 0; i < audit->function_count; i++) {
        TrueShare *function = truth_function(truth, i);
        function->share = sampler_sees_waiting(&audit->setup.sampler) ? function->wall_s : function->cpu_s;
        truth_function(recordings->truth, i)->share += function->share;
        recordings->cpu_s += function->cpu_s;
        recordings->wall_s += function->wall_s;
    }
    double time_s = to_shares(truth);
    if (audit->setup.sampler.inherited && truth->on_creators_cpu > 0)
        audit->setup.sampler.swaps += truth->on_creators_cpu / (double)audit->runs;
    g_autofree Matches *matches = matches_new(truth);
    if (profile) matches_add(matches, truth, profile);
    if (profile) matches_add(recordings->matches, truth, profile);
    g_autofree Check *check = check_accuracy(audit, matches, truth, (double)audit->runs);
    double samples = matches->counted.samples;
    audit->samples += samples;
    audit->samples_elsewhere += matches->elsewhere.samples;
    if (time_s > 0)
        append_double(recordings->outcomes->accounted, samples * to_seconds(audit->setup.sampler.period) / time_s);
    for (size_t i = 0; i < audit->function_count; i++) {
        AuditedFunction *function = &audit->functions[i];
        double share = truth_function(truth, i)->share, error = check->functions[i].share - share;
        function->true_share += share / (double)audit->runs;
        if (samples > 0) append_double(recordings->outcomes->errors->pdata[i], error);
        if (fabs(error) > fabs(function->worst_error)) function->worst_error = error;
    }
}

static bool record_run(Recordings *recordings, uint64_t run, Progress progress, GError **error) {
    Random random = random_stream(recordings->request->seed, run, STREAM_PROGRAM);
    if (!profile_program(recordings->request->profiler, recordings->folder, &recordings->setup,
                         (uint32_t)random_below(&random, INT32_MAX), progress, error))
        return false;
    g_autofree char *output = g_build_filename(recordings->folder, TOOL_OUTPUT, NULL),
                    *path = g_build_filename(recordings->folder, PROFILE_FILE, NULL);
    g_autoptr(Truth) truth = truth_read(output, false, error);
    if (!truth) return false;
    if (!recordings->truth) {
        if (!(recordings->truth = truth_read(output, false, error))) return false;
        for (size_t i = 0; i < truth->functions->len; i++) truth_function(recordings->truth, i)->share = 0;
        recordings->matches = matches_new(truth);
    }
    g_autoptr(Input) input = input_open(path, (Progress){progress.report, progress.to, progress.to}, error);
    g_autoptr(Profile) profile = input ? profile_read(input, &(ProfileRequest){.whole_stacks = true}, error) : NULL;
    // A run may well have none, and then counts like any other.
    if (!profile && !g_str_has_suffix((*error)->message, NO_SAMPLES_IN_IT)) return false;
    g_clear_error(error);
    add_run(recordings, truth, profile);
    return true;
}

// ---- The verdicts

static double mean_of(const GArray *values) {
    return values->len ? gsl_stats_mean(&g_array_index(values, double, 0), 1, values->len) : NAN;
}

static bool model_differs(Audit *audit, const Outcomes *measured, const Outcomes *predicted) {
    size_t count = audit->function_count, judged = MIN(count, MOST_AUDITED), largest[MOST_AUDITED];
    g_autofree double *sizes = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        AuditedFunction *function = &audit->functions[i];
        function->bias =
            (Agreement){.measured = mean_of(measured->errors->pdata[i]), mean_of(predicted->errors->pdata[i])};
        function->rmse = (Agreement){.measured = NAN, NAN};
        function->mean = CLAMP(function->true_share + function->bias.measured, 0, 1);
        function->mean_predicted = CLAMP(function->true_share + function->bias.predicted, 0, 1);
        sizes[i] = function->true_share;
    }
    gsl_sort_largest_index(largest, judged, sizes, 1, count);
    Random random = random_stream(audit->setup.seed, 0, STREAM_DELIVERY);
    double risk = EXPECT_FALSE_ALARMS / (double)(2 * judged + 1);
    audit->accounted = (Agreement){.measured = mean_of(measured->accounted), mean_of(predicted->accounted)};
    if (measured->accounted->len > 0 && predicted->accounted->len > 0)
        audit->accounted = compare_means(measured->accounted, predicted->accounted,
                                         CLOSE_COUNT * audit->accounted.predicted, risk, &random);
    bool differs = audit->accounted.differs;
    for (const size_t *index = largest; index < largest + judged; index++) {
        AuditedFunction *function = &audit->functions[*index];
        const GArray *real = measured->errors->pdata[*index], *model = predicted->errors->pdata[*index];
        if (real->len == 0 || model->len == 0) break;
        function->bias = compare_means(real, model, CLOSE_SHARE, risk, &random);
        function->rmse = compare_sizes(real, model, CLOSE_SHARE, risk, &random);
        differs |= function->bias.differs || function->rmse.differs;
    }
    return differs;
}

static void reach_verdicts(Recordings *recordings, const Outcomes *predicted, double crowding) {
    Audit *audit = recordings->audit;
    to_shares(recordings->truth);
    g_autofree Check *check = check_accuracy(audit, recordings->matches, recordings->truth, 1);
    audit->margin = check->margin;
    audit->absent = fmax(1 - recordings->cpu_s / recordings->wall_s / crowding, 0);
    audit->accuracy = check->margin > EXPECT_PRECISION ? ACCURACY_UNKNOWN : ACCURATE;
    for (size_t i = 0; i < audit->function_count; i++)
        if (audit->functions[i].wrong) audit->accuracy = INACCURATE;
    if (model_differs(audit, recordings->outcomes, predicted))
        audit->verdict = audit->absent > MOST_ABSENT ? MODEL_BUSY : MODEL_DISAGREES;
    else
        audit->verdict = audit->accuracy == ACCURACY_UNKNOWN ? MODEL_FEW_SAMPLES : MODEL_AGREES;
}

Audit *audit(const Workload *workload, const AuditRequest *request, Progress progress, GError **error) {
    const RealProfiler *profiler = request->profiler;
    g_auto(Study) study = study_new(workload, false);
    Setup setup = setup_of(workload, request);
    const IndexedTimeline *timeline = study_timeline(&study, &setup.sampler, error);
    if (!timeline) return NULL;
    size_t count = timeline->labels->function_count;
    g_autoptr(Audit) audit = g_malloc0(sizeof(Audit) + count * sizeof(AuditedFunction));
    *audit = (Audit){workload, profiler, .setup = setup, .runs = request->runs, .function_count = count};
    for (size_t i = 0; i < count; i++) audit->functions[i].name = timeline->labels->names[i];

    Progress preparing = {progress.report, progress.from, progress.from};
    g_auto(Outcomes) measured = outcomes_new(count), predicted = outcomes_new(count);
    // A study that is beyond the simulator's limits is refused before anything is recorded.
    if (!affordable_trials(&study, &setup, 1, DEFAULT_TRIALS, DEFAULT_WORK, error)) return NULL;
    double crowding = simulate_crowding(&study, setup, preparing, error);
    g_autoptr(ScratchFolder) folder = *error ? NULL : scratch_folder_new(error);
    g_autofree char *source = emit_program(timeline, &setup, profiler->toolchain->language);
    if (!folder || !build_program(profiler, folder, source, preparing, error)) return NULL;
    audit->version = tool_version(folder, profiler->version);

    Recordings recordings = {request, folder, setup, audit, .outcomes = &measured};
    recordings.setup.preset = real_profiler_preset(profiler);
    bool going = true;
    for (uint64_t run = 0; going && run < request->runs; run++)
        going = record_run(&recordings, run, progress_part(progress, (double)run, (double)request->runs), error);
    going = going && simulate_runs(&study, &audit->setup, &predicted,
                                   (Progress){progress.report, progress.to, progress.to}, error);
    g_assert(!going || recordings.truth);
    if (going) reach_verdicts(&recordings, &predicted, crowding);
    truth_free(recordings.truth);
    g_free(recordings.matches);
    return going ? g_steal_pointer(&audit) : NULL;
}

void audit_free(Audit *audit) {
    if (audit) g_free(audit->version);
    g_free(audit);
}
