#include "cli/options/hardware_options.h"
#include "cli/pages/trial_files.h"
#include "cli/pages/validate_page.h"
#include "experiments/calibrate.h"
#include "hardware/thread_recorder.h"

#define CALIBRATION_TIME (400 * MILLISECOND)

static const OptionGroup ASSUME_OPTIONS = {
    "Hardware", (const Option[]){
                    {"assume", "NAME",
                     "what to predict by: the model; poisson, as if samples were independent; or ideal, as if the "
                     "machine did nothing (model)",
                     &ASSUMPTION_CHOICES},
                    {0},
                }};

static const OptionGroup FILE_OPTIONS = {
    "Output", (const Option[]){
                  {"top", "N", "how many functions the table shows for each sampler (4)", NULL},
                  {"per-trial", "FILE", "write each measured run's estimates and intervals as CSV", NULL},
                  {"samples-out", "FILE", "write the first measured run as perf script text", NULL},
                  {0},
              }};

static bool prepare_setups(const Arguments *arguments, Model *model, EventSpec event, GError **error) {
    for (size_t i = 0; i < model->setups->len; i++) {
        Setup *setup = model_setup(model, i);
        if (!argument_given(arguments, "clock") && !argument_given(arguments, "idle") && !setup->preset &&
            setup->sampler.scope != SCOPE_CPU)
            setup->sampler.clock = CLOCK_CPU;
        if (workload_has_threads(model->workload)) setup->cpus = playable_cpus(setup, model->workload);
        if (setup->sampler.tick && !argument_given(arguments, "tick")) setup->sampler.tick = kernel_tick();
        if (!check_measurable(&model->study, setup, event, error)) return false;
    }
    return true;
}

static bool prepare_machine(const Arguments *arguments, Model *model, const ValidationRequest *request,
                            Progress progress, GError **error) {
    if (request->own_disturbances &&
        !calibrate(request->event, CALIBRATION_TIME, (Progress){progress.report, 0, 0}, &model->machine, error))
        return false;
    for (size_t i = 0; i < model->setups->len; i++) {
        Setup *setup = model_setup(model, i);
        setup->machine = &model->machine;
        if (!argument_given(arguments, "cost")) setup->sampler.cost = model->machine.cost;
        if (!check_keeps_up(setup, request->event, error)) return false;
    }
    return true;
}

static bool validate_each(const Arguments *arguments, Model *model, const ValidationRequest *request,
                          GPtrArray *validations, Report *report, GError **error) {
    Study study = model->study;
    PerTrialFile rows = {NULL, &study};
    FILE *samples;
    if (!open_option_file(arguments, "per-trial", report, &rows.file, error) ||
        !open_option_file(arguments, "samples-out", report, &samples, error) ||
        !prepare_machine(arguments, model, request, report->progress, error))
        return false;
    if (rows.file) study.listener = per_trial_start(&rows);
    for (size_t i = 0; i < model->setups->len; i++) {
        const Setup *setup = model_setup(model, i);
        Progress part = progress_part(report->progress, (double)i, model->setups->len);
        Validation *validation = validate(&study, setup, request, part, error);
        if (!validation) return false;
        g_ptr_array_add(validations, validation);
        report->negative |= verdict_disagrees(validation->verdict);
        if (samples && i == 0)
            write_measured_samples(samples, study_timeline(&study, &setup->sampler, NULL), validation->measured,
                                   request->event);
    }
    return true;
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    g_autoptr(Model) model =
        model_read(arguments, (ModelDefaults){.duration = SECOND / 2, .trials = 30, .played = true}, report, error);
    ValidationRequest request = {.own_disturbances = !argument_given(arguments, "machine")};
    size_t assumption = ASSUME_MODEL;
    uint64_t top = 4;
    if (!model || !read_perf_event(arguments, report, &request.event, error) ||
        !argument_choice(arguments, "assume", &assumption, error) ||
        !argument_count(arguments, "top", 1, MOST_FUNCTIONS, &top, error))
        return false;
    request.assumption = assumption;
    put_text(report->settings, "assume", choice_name(&ASSUMPTION_CHOICES, assumption));
    g_autoptr(GPtrArray) validations = g_ptr_array_new_with_free_func((GDestroyNotify)validation_free);
    if (!prepare_setups(arguments, model, request.event, error) ||
        !validate_each(arguments, model, &request, validations, report, error))
        return false;
    put_validations(report, model, validations);
    write_validate_page(report, model, &request, validations, top);
    if (report->plot) plot_validations(report->plot, model->workload, validations);
    return true;
}

const Command VALIDATE_COMMAND = {
    .name = "validate",
    .summary = "the same experiment on this CPU, beside the model's prediction",
    .about =
        "Plays the workload on this CPU, samples it through perf_event_open, and tests whether the errors are those "
        "that the simulator predicts. Exit status 3 says that they are not. The options are simulate's, but --skid, "
        "--cost and --slowdown change the prediction only.",
    .groups = (const OptionGroup *const[]){&WORKLOAD_OPTIONS, &SAMPLER_OPTIONS, &DELIVERY_OPTIONS, &RUN_OPTIONS,
                                           &PERF_OPTIONS, &ASSUME_OPTIONS, &OUTPUT_OPTIONS, &FILE_OPTIONS, NULL},
    .defaults =
        (const OwnDefault[]){
            {"trials", "30"}, {"duration", "0.5s"}, {"clock", "cpu"}, {"machine", "a fresh calibration"}, {0}},
    .examples =
        (const Example[]){
            {"validate --period 1ms --jitter 5%", "Fixed and jittered sampling of a 1 ms loop, in half a minute."},
            {"validate --sampler fixed --assume poisson", "A wrong model, which this CPU refutes."},
            {0},
        },
    .run = run,
};
