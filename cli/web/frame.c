#include "cli/web/frame.h"

#include "cli/commands/simulate.h"
#include "cli/options/recording_limits.h"
#include "cli/pages/result_document.h"
#include "cli/pages/result_words.h"

enum { MOST_OFFERED_FUNCTIONS = 40 };

static bool simulate_within(Model *model, double budget, GPtrArray *results, json_object *frame, Progress progress,
                            GError **error) {
    Study *study = &model->study;
    const Setup *setups = model_setup(model, 0);
    if (!affordable_trials(study, setups, model->setups->len, DEFAULT_TRIALS, DEFAULT_WORK, error)) return false;
    uint64_t usual = study->trials;
    if (budget > 0) study->trials = 0;
    if (!affordable_trials(study, setups, model->setups->len, usual, budget, error)) return false;
    put_flag(frame, "rough", study->trials < usual);
    for (size_t i = 0; i < model->setups->len; i++) {
        Result *result = simulate(study, &setups[i], progress, error);
        if (!result) return false;
        g_ptr_array_add(results, result);
    }
    return true;
}

static void share_key(json_object *to, json_object *from, const char *key) {
    json_object *value = json_object_object_get(from, key);
    if (value) json_object_object_add(to, key, json_object_get(value));
}

static void put_words(json_object *frame, const Report *report) {
    share_key(frame, report->document, "conclusion");
    share_key(frame, report->document, "cure");
    put_text(frame, "page", report->page->str);
    json_object *warnings = put_array(frame, "warnings");
    for (size_t i = 0; i < report->warnings->len; i++) append_text(warnings, report->warnings->pdata[i]);
}

static void put_function_names(json_object *names, const Result *result) {
    g_autofree Shortlist *offered = functions_with_shares(result, MOST_OFFERED_FUNCTIONS, IN_ORDER_IF_ALL_FIT);
    for (size_t i = 0; i < offered->count; i++) append_text(names, result->functions[offered->rows[i]].name);
}

static bool put_results(json_object *drawn, const FrameRequest *request, const Study *study, const GPtrArray *results,
                        const Report *report, GError **error) {
    const Result *first = results->pdata[0];
    const char *name = request->function ? request->function : first->functions[diagnose(first).function].name;
    json_object *documented = json_object_object_get(report->document, "results");
    for (size_t i = 0; i < results->len; i++) {
        const Result *result = results->pdata[i];
        json_object *object = append_object(drawn);
        put_setup(put_object(object, "setup"), &result->setup);
        if (!put_pictures(object, study, result, followed_function(result, name), request->pictures, report->progress,
                          error))
            return false;
        for (PictureKind kind = PICTURE_WINDOWS; documented && kind < PICTURE_KINDS; kind++)
            share_key(object, json_object_array_get_idx(documented, i), choice_name(&PICTURE_CHOICES, kind));
    }
    return true;
}

json_object *frame_run(const FrameRequest *request, Progress progress, GError **error) {
    g_autoptr(Arguments) arguments = arguments_parse(SIMULATE_COMMAND.groups, request->words, error);
    if (!arguments || !check_operands(&SIMULATE_COMMAND, arguments, error)) return NULL;
    g_autoptr(Report) report = report_new(SIMULATE_COMMAND.name, progress);
    g_autoptr(Model) model = model_read(arguments, request->defaults, report, error);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_object) frame = json_object_new_object();
    if (!model || !check_recording_answers(arguments, model->workload, model->setups, report, error) ||
        !(request->concluded ? simulate_model(arguments, model, results, report, error)
                             : simulate_within(model, request->budget, results, frame, progress, error)) ||
        !put_results(put_array(frame, "results"), request, &model->study, results, report, error))
        return NULL;
    put_text(frame, "about", model->workload->about);
    put_number(frame, "pass_s", model->workload->mean_pass / SECOND);
    put_function_names(put_array(frame, "functions"), results->pdata[0]);
    share_key(frame, report->document, "settings");
    if (request->concluded) put_words(frame, report);
    return g_steal_pointer(&frame);
}
