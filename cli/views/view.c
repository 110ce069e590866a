#include "cli/views/view.h"

const OptionGroup VIEW_OPTIONS = {
    "Other views, one at a time",
    (const Option[]){
        {"window", "TIME", "one run's shares over time, in windows this long", NULL},
        {"spectrum", NULL, "the frequencies in a function's signal, and where its samples fold them to", NULL},
        {"function", "NAME", "the function that these two and --plot follow (the one with the worst error)", NULL},
        {"latency", NULL, "late passes, their cause, and whether the samples show it", NULL},
        {"deadline", "TIME", "a longer pass is late (the workload's period)", NULL},
        {"correlate", "EVENTS",
         "each function's rate from counters read at each sample: cache-misses for a rate a second, or "
         "instructions/cycles",
         NULL},
        {"tracing", "TIME", "compare with hooks that cost this much on each call", NULL},
        {"trace-depth", "N", "how deep the calls go that count as outer ones (1)", NULL},
        {0},
    }};

static const View *const VIEWS[] = {&WINDOW_VIEW, &SPECTRUM_VIEW, &LATENCY_VIEW, &CORRELATION_VIEW, &TRACING_VIEW};

static bool check_function(const Arguments *arguments, const Model *model, const View *view, bool is_drawn,
                           GError **error) {
    const char *name = argument_text(arguments, "function");
    if (!name) return true;
    if (view ? view != &WINDOW_VIEW && view != &SPECTRUM_VIEW : !argument_given(arguments, "plot") && !is_drawn)
        return fail_input(error, "--function is for --window, --spectrum and the usual --plot; add one of them");
    for (size_t i = 0, index; i < model->setups->len; i++) {
        const IndexedTimeline *timeline = study_timeline(&model->study, &model_setup(model, i)->sampler, error);
        if (!timeline) return false;
        Choices names = {timeline->labels->names, timeline->labels->function_count, sizeof(char *)};
        if (!choose(&names, "function", name, &index, error)) return fail_within(error, "--function: ");
    }
    return true;
}

bool choose_view(const Arguments *arguments, const Model *model, bool is_drawn, const View **view,
                 ViewSettings *settings, GError **error) {
    *settings = (ViewSettings){0};
    *view = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(VIEWS); i++) {
        const char *option = VIEWS[i]->option, *companion = VIEWS[i]->companion;
        bool given = argument_given(arguments, option);
        if (!given && companion && argument_given(arguments, companion))
            return fail_input(error, "--%s needs --%s", companion, option);
        if (given && *view)
            return fail_input(error, "--%s does not go with --%s; give one of them", (*view)->option, option);
        if (given) *view = VIEWS[i];
    }
    if (*view && *view != &WINDOW_VIEW && workload_has_threads(model->workload))
        return fail_input(error, "--%s follows a single thread; %s", (*view)->option,
                          workload_is_trace(model->workload) ? "name one with --tid"
                                                             : "give it one thread's steps as a workload");
    return check_function(arguments, model, *view, is_drawn, error) &&
           (!*view || (*view)->read(arguments, model, settings, error));
}
