#include "cli/options/model_options.h"
#include "cli/options/recording_limits.h"
#include "cli/pages/advice_page.h"

// Typical of a stack sample on Linux; only --overhead needs it.
#define ASSUMED_COST (5 * MICROSECOND)

static const OptionGroup GOAL_OPTIONS = {
    "Goal", (const Option[]){
                {"precision", "PERCENT", "every function is within this many points of its long-run share", NULL},
                {"detect", "PERCENT", "a function this small is seen", NULL},
                {"confidence", "PERCENT", "in this share of runs (95%)", NULL},
                {"overhead", "PERCENT", "the most that sampling may cost (no limit)", NULL},
                {"duration", "TIME", "hold the length of a run, as --period or --rate holds the rate (free)", NULL},
                {"drift", "PERCENT", "each run's speed is drawn within this (1%; 0 for a test's bounds alone)", NULL},
                {"seed", "N", "picks the random numbers (1)", NULL},
                {"threads", "N", "changes the speed, never the result (all cores)", NULL},
                {0},
            }};

static bool read_share(const Arguments *arguments, const char *name, double *share, GError **error) {
    if (!argument_fraction(arguments, name, share, error)) return false;
    if (!argument_given(arguments, name) || (*share >= 1e-8 && *share < 1)) return true;
    return fail_input(error, "--%s: give a share above 0 and under 100%%, such as 1%%", name);
}

static bool read_goal(const Arguments *arguments, Request *request, GError **error) {
    Goal *goal = &request->goal;
    request->base.drift = 0.01;
    if (!read_share(arguments, "precision", &goal->precision, error) ||
        !read_share(arguments, "detect", &goal->detect, error) ||
        !read_share(arguments, "overhead", &request->most_overhead, error) ||
        !argument_fraction(arguments, "drift", &request->base.drift, error) ||
        !read_confidence(arguments, &goal->confidence, error))
        return false;
    if (request->base.drift > 0.5) return fail_input(error, "--drift: give 0 to 50%%");
    request->drift = request->base.drift;
    if (goal->precision > 0 || goal->detect > 0) return true;
    if (!argument_given(arguments, "confidence") || !request->duration_held)
        return fail_input(error, "say what you need: --precision 1%%, or --detect 0.1%%, or for a test's bounds "
                                 "--duration with --confidence");
    // Any settings meet this, which leaves only their counts to report.
    goal->precision = 1;
    request->period_held = true;
    // A test's steps spin until deadlines, so its speed is exact.
    if (!argument_given(arguments, "drift")) request->base.drift = 0;
    return true;
}

static bool read_request(const Arguments *arguments, const Model *model, Request *request, GError **error) {
    bool named = argument_given(arguments, "sampler") || argument_given(arguments, "jitter");
    const Setup *base = model_setup(model, model->setups->len - 1);
    const Preset *preset = base->preset;
    if (preset != model_setup(model, 0)->preset || (argument_given(arguments, "sampler") && model->setups->len > 1))
        return fail_input(error, "advise takes one --profiler and one --sampler at a time");
    if (preset && named)
        return fail_input(error, "--profiler: advice uses only what %s can do, so leave out --sampler and --jitter",
                          preset->name);
    *request = (Request){.base = *base,
                         .period_held = argument_given(arguments, period_option(arguments)) ||
                                        (preset && preset->setting == SET_NEVER),
                         .duration_held = argument_given(arguments, "duration")};
    Sampler *sampler = &request->base.sampler;
    if (!named && !preset) sampler->type = &GRID_SAMPLER;
    if (sampler->type->why_no_lock && !argument_given(arguments, "jitter"))
        sampler->jitter = sampler->type->most_jitter;
    request->cost = setup_sample_cost(&request->base);
    if (preset && !preset_can_have(preset, sampler->period))
        return fail_input(error, "--%s: %s cannot be set to that; its nearest period is %s", period_option(arguments),
                          preset->name, time_option_text(preset_nearest_period(preset, sampler->period)).text);
    if (!read_goal(arguments, request, error)) return false;
    request_fit_to_record(request, argument_given(arguments, "first"));
    return true;
}

// Advice starts from the recording's own rate. A sampler that cannot lock needs only its shares; any other goes no
// faster than the recording, and rests on the usual assumption.
static bool fit_to_recording(const Arguments *arguments, const Workload *workload, Request *request, Report *report,
                             GError **error) {
    Sampler *sampler = &request->base.sampler;
    bool has_period = workload_is_recording(workload) && workload->resolution != NEVER;
    bool can_lock = !sampler_cannot_lock(sampler);
    if (has_period && !request->period_held && !request->base.preset) sampler->period = workload->resolution;
    if (has_period && can_lock) request->shortest_period = workload->resolution;
    g_autoptr(GArray) asked = g_array_append_val(g_array_new(false, false, sizeof(Setup)), request->base);
    bool turns_on_timing = can_lock && (has_period ? request->period_held : request->goal.precision >= 1);
    if (!turns_on_timing) g_array_index(asked, Setup, 0).sampler = (Sampler){&POISSON_SAMPLER, .skid = sampler->skid};
    return check_recording_answers(arguments, workload, asked, report, error);
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    g_autoptr(Model) model = model_read(arguments, (ModelDefaults){.one_sampler = true}, report, error);
    Request request;
    if (!model || !read_request(arguments, model, &request, error) ||
        !fit_to_recording(arguments, model->workload, &request, report, error))
        return false;
    bool cost_assumed = request.most_overhead > 0 && request.cost == 0 && !argument_given(arguments, "cost");
    if (cost_assumed) request.cost = ASSUMED_COST;
    Sampler *sampler = &request.base.sampler;
    if (!request.period_held) sampler->period = request_usable_period(&request, (double)sampler->period);
    bool for_any = !argument_given(arguments, "workload") && !argument_given(arguments, "loop");
    if (for_any) put_text(report->settings, "workload", NULL);
    json_object_object_del(report->settings, "intervals");
    put_number(report->settings, "precision", argument_given(arguments, "precision") ? request.goal.precision : NAN);
    put_number(report->settings, "detect", request.goal.detect > 0 ? request.goal.detect : NAN);
    put_number(report->settings, "overhead", request.most_overhead > 0 ? request.most_overhead : NAN);
    put_number(report->settings, "drift", request.base.drift);
    put_flag(report->settings, "period_held", request.period_held);
    put_flag(report->settings, "duration_held", request.duration_held);

    g_auto(Advice) advice = {0};
    if (!(for_any ? advise_for_any : advise)(&model->study, request, report->progress, &advice, error)) return false;
    if (!advice.obstacle && request.most_overhead > 0 &&
        request_overhead(&request, &advice.setup, advice.samples) > request.most_overhead * (1 + 1e-9))
        advice.obstacle = OBSTACLE_OVERHEAD;
    report->negative = advice.obstacle != OBSTACLE_NONE;
    write_advice(report, &request, &advice, for_any ? NULL : model->workload, cost_assumed);
    return true;
}

const Command ADVISE_COMMAND = {
    .name = "advise",
    .summary = "the rate and the length of run that reach a precision",
    .about = "Gives a rate and a length of run that meet a goal, and checks them by simulation. It holds a rate, "
             "duration, sampler or profiler that you give. Without --workload the answer is for any program, and says "
             "what it assumes. Where it cannot promise the goal it says why, and exits with status 3.",
    .groups = (const OptionGroup *const[]){&GOAL_OPTIONS, &WORKLOAD_OPTIONS, &SAMPLER_OPTIONS, &DELIVERY_OPTIONS,
                                           &FORMAT_OPTIONS, NULL},
    .defaults =
        (const OwnDefault[]){
            {"workload", "any program"}, {"sampler", "grid"}, {"jitter", "50% for grid, 5% for jitter"}, {0}},
    .examples =
        (const Example[]){
            {"advise --precision 1%", "What any program needs."},
            {"advise --precision 1% --profiler perf", "The command that records it."},
            {"advise --precision 1% --workload server --profiler jfr",
             "A profiler that cannot be randomised, on one workload."},
            {"advise --detect 0.1% --overhead 1% --cost 20us", "Seeing a small function, within a budget."},
            {"advise --workload square-wave --precision 5% --confidence 99.99%",
             "The counts that a profiler's test can assert."},
            {0},
        },
    .run = run,
};
