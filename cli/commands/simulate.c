#include "cli/commands/simulate.h"

#include "cli/options/recording_limits.h"
#include "cli/pages/result_document.h"
#include "cli/pages/result_words.h"
#include "cli/pages/simulate_conclusion.h"
#include "cli/pages/simulate_page.h"
#include "cli/pages/trial_files.h"
#include "cli/views/view.h"

static const OptionGroup OWN_OPTIONS = {
    "Output",
    (const Option[]){
        {"panels", "NAMES",
         "what --plot draws: any of signal, estimates, intervals and shares (all; shares for over two functions)",
         &PANEL_CHOICES},
        {"top", "N", "show this many functions in the table (a screenful)", NULL},
        {"per-trial", "FILE", "write each run's estimates and intervals as CSV", NULL},
        {"samples-out", "FILE", "write the first sampler's first run as perf script text", NULL},
        {0},
    }};

static bool simulate_each(const Model *model, FILE *per_trial, GPtrArray *results, json_object *documented,
                          Progress progress, GError **error) {
    Study study = model->study;
    PerTrialFile rows = {per_trial, &study};
    if (per_trial) study.listener = per_trial_start(&rows);
    for (size_t i = 0; i < model->setups->len; i++) {
        Progress part = progress_part(progress, (double)i, model->setups->len);
        Result *result = simulate(&study, model_setup(model, i), part, error);
        if (!result) return false;
        g_ptr_array_add(results, result);
        append_result(documented, &study, result);
    }
    return true;
}

static bool write_usual_page(const RenderContext *render, GError **error) {
    write_simulate_page(render);
    return conclude_simulation(render, error) && (!render->report->plot || plot_simulation(render, error));
}

bool simulate_model(const Arguments *arguments, Model *model, GPtrArray *results, Report *report, GError **error) {
    uint64_t top = 0, asked_trials = model->study.trials;
    const View *view;
    ViewSettings settings;
    FILE *per_trial, *samples_out;
    if (argument_given(arguments, "per-trial")) model->study.listener.work = per_trial_work(&model->study);
    if (!argument_count(arguments, "top", 1, MOST_FUNCTIONS, &top, error) ||
        !check_recording_answers(arguments, model->workload, model->setups, report, error) ||
        !choose_view(arguments, model, false, &view, &settings, error) ||
        !check_panels(arguments, view ? view->option : NULL, error) ||
        !affordable_trials(&model->study, model_setup(model, 0), model->setups->len, DEFAULT_TRIALS,
                           view ? DEFAULT_WORK / 8 : DEFAULT_WORK, error) ||
        (argument_given(arguments, "samples-out") &&
         !affordable_samples(&model->study, model_setup(model, 0), asked_trials > 0, error)) ||
        !open_option_file(arguments, "per-trial", report, &per_trial, error) ||
        !open_option_file(arguments, "samples-out", report, &samples_out, error))
        return false;
    const Study *study = &model->study;
    warn_of_fewer_trials(arguments, study, report);
    if (samples_out && model->setups->len > 1)
        report_warning(report, "--samples-out holds a run of %s; --sampler picks another",
                       setup_text(model_setup(model, 0)).text);

    // The trials take the first half of the bar where a view follows, and all of it otherwise.
    Progress whole = report->progress, first = progress_part(whole, 0, view ? 2 : 1);
    json_object *documented = put_array(report->document, "results");
    RenderContext render = {
        arguments, model, results, documented, asked_trials, top, {whole.report, first.to, whole.to}, report};
    report->csv_rows = view ? view->csv_rows : "results.functions";
    return simulate_each(model, per_trial, results, documented, first, error) &&
           (view ? view->show(&render, settings, error) : write_usual_page(&render, error)) &&
           (!samples_out || write_samples(samples_out, study, model_setup(model, 0), whole, error));
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    g_autoptr(Model) model = model_read(arguments, (ModelDefaults){0}, report, error);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    return model && simulate_model(arguments, model, results, report, error);
}

const Command SIMULATE_COMMAND = {
    .name = "simulate",
    .summary = "estimated against true shares, sampler beside sampler",
    .about = "Profiles a model of a program many times over, and compares each run's shares and confidence intervals "
             "with the truth. Times take ps, ns, us, ms, s, min or h.",
    .groups = (const OptionGroup *const[]){&WORKLOAD_OPTIONS, &SAMPLER_OPTIONS, &DELIVERY_OPTIONS, &RUN_OPTIONS,
                                           &VIEW_OPTIONS, &OUTPUT_OPTIONS, &OWN_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"--period 1ms --jitter 5%", "Fixed beside jittered sampling of a 1 ms loop."},
            {"--workload parse=300us,render=2ms --loop 60Hz --rate 120Hz",
             "Your own loop, which waits for each frame."},
            {"--workload game --profiler perf,py-spy,go", "Three real profilers on a built-in workload."},
            {"--sampler fixed,grid --jitter 50% --plot aliasing.png", "A lock and its cure, as a picture."},
            {"--workload game --latency", "The frames that miss their deadline, and why."},
            {0},
        },
    .run = run,
};
