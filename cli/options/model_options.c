#include "cli/options/model_options.h"

#include "cli/options/skid_option.h"
#include "workloads/load.h"

#define MOST_TRIALS 1000000000000
#include <omp.h>

enum { MOST_THREADS = 1024 };

const OptionGroup WORKLOAD_OPTIONS = {
    "Workload", (const Option[]){
                    {"workload", "FILE",
                     "a built-in's name, a workload file, a trace, a recording that analyze reads, or steps such as "
                     "hot=200us,rest=800us (a 1 ms loop with a 20% function)",
                     &BUILTIN_WORKLOADS},
                    {"loop", "TIME", "start each pass on this period or rate, and idle until then", NULL},
                    {"tid", "ID", "a trace's thread, as TID or PID:TID, or all (the one with the most spans)", NULL},
                    {"cpus", "N", "how many CPUs the workload's threads share (one for each)", NULL},
                    {"inclusive", NULL, "count a function whenever it is on the stack", NULL},
                    {0},
                }};

const OptionGroup RUN_OPTIONS = {
    "Runs", (const Option[]){
                {"duration", "TIME", "the length of a run (10s, or a trace's length)", NULL},
                {"trials", "N", "how many runs (2000, or fewer where they would take long)", NULL},
                {"phase", "TIME", "start each run this far into the workload (at random)", NULL},
                {"interval", "NAMES", "see simprof list intervals (wilson,robust)", &INTERVAL_CHOICES},
                {"confidence", "PERCENT", "the intervals' level (95%)", NULL},
                {"seed", "N", "picks the random numbers (1)", NULL},
                {"threads", "N", "simprof's own: changes the speed, never the result (all cores)", NULL},
                {0},
            }};

static bool read_workload(const Arguments *arguments, ModelDefaults defaults, int threads, Model *model,
                          Distribution *delay, Report *report, GError **error) {
    const char *source = argument_text(arguments, "workload");
    const char *skid_text = defaults.swept ? NULL : argument_text(arguments, "skid");
    Skid skid = {0};
    if (skid_text && !parse_skid(skid_text, &skid, error)) return fail_within(error, "--skid: ");
    WorkloadRequest request = {source ? source : DEFAULT_WORKLOAD,
                               0,
                               argument_text(arguments, "tid"),
                               report->progress,
                               {argument_given(arguments, "precise"), defaults.played, skid.instructions},
                               argument_given(arguments, "inclusive"),
                               defaults.no_files};
    if (!argument_period(arguments, "loop", &request.loop, error)) return false;
    // A trace is parsed on several threads.
    int all_threads = omp_get_max_threads();
    omp_set_num_threads(threads);
    if (!defaults.loaded) model->owned = workload_load(&request, error);
    omp_set_num_threads(all_threads);
    const Workload *workload = model->workload = defaults.loaded ? defaults.loaded : model->owned;
    if (!workload) return false;
    for (size_t i = 0; i < workload->warnings->len; i++)
        report_warning(report, "%s", (const char *)workload->warnings->pdata[i]);
    put_text(report->settings, "workload", request.source);
    if (request.loop) put_time(report->settings, "loop_s", request.loop);
    if (workload_is_recording(workload))
        put_number(report->settings, "recording_period_s",
                   workload->resolution == NEVER ? NAN : to_seconds(workload->resolution));
    if (request.tid) put_text(report->settings, "tid", request.tid);
    put_flag(report->settings, "inclusive", argument_given(arguments, "inclusive"));
    put_flag(report->settings, "precise", request.blame.precise);
    if (!distribution_is_zero(&skid.instructions)) put_text(report->settings, "skid", skid_text);
    return skid_time(&skid, workload, delay, error);
}

static bool read_study(const Arguments *arguments, ModelDefaults defaults, Study *study, Report *report,
                       GError **error) {
    size_t methods[MOST_INTERVAL_METHODS];
    study->trials = defaults.trials;
    for (size_t i = 0; i < INTERVAL_CHOICES.count; i++)
        if (INTERVAL_METHODS[i].is_default) methods[study->method_count++] = i;
    if (!argument_choices(arguments, "interval", methods, &study->method_count, error) ||
        !read_confidence(arguments, &study->confidence, error) ||
        !argument_count(arguments, "trials", 1, MOST_TRIALS, &study->trials, error))
        return false;
    put_number(report->settings, "confidence", study->confidence);
    json_object *names = put_array(report->settings, "intervals");
    for (size_t i = 0; i < study->method_count; i++) {
        study->methods[i] = &INTERVAL_METHODS[methods[i]];
        append_text(names, study->methods[i]->name);
    }
    return true;
}

Model *model_read(const Arguments *arguments, ModelDefaults defaults, Report *report, GError **error) {
    g_autoptr(Model) model = g_new0(Model, 1);
    model->setups = g_array_new(false, false, sizeof(Setup));
    Distribution skid;
    uint64_t threads = omp_get_max_threads();
    if (!check_sampler_options(arguments, error) ||
        !argument_count(arguments, "threads", 1, MOST_THREADS, &threads, error) ||
        !read_workload(arguments, defaults, (int)threads, model, &skid, report, error))
        return NULL;
    model->study = study_new(model->workload, argument_given(arguments, "inclusive"));
    model->study.threads = (int)threads;
    SetupRequest request = {model->workload,      skid,          &model->machine, defaults.duration,
                            defaults.one_sampler, defaults.swept};
    bool read = read_setups(arguments, &request, model->setups, report, error) &&
                read_study(arguments, defaults, &model->study, report, error);
    return read ? g_steal_pointer(&model) : NULL;
}

void model_free(Model *model) {
    if (!model) return;
    study_clear(&model->study);
    workload_free(model->owned);
    g_array_unref(model->setups);
    g_free(model);
}
