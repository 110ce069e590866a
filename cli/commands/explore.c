#include "cli/explore/period_curve.h"
#include "cli/explore/server.h"
#include "cli/options/recording_limits.h"
#include "cli/output/progress_bar.h"
#include "cli/views/view.h"
#include "cli/web/frame.h"
#include "cli/web/web_page.h"

#include <unistd.h>

// Of a first answer, which should not keep a slider waiting; see sim/work.h.
#define QUICK_WORK 3e7

static const OptionGroup OWN_OPTIONS = {"Page",
                                        (const Option[]){
                                            {"port", "N", "listen on this port of 127.0.0.1 (any free one)", NULL},
                                            {"no-open", NULL, "print the address, and open no browser", NULL},
                                            {0},
                                        }};

static const OptionGroup *const GROUPS[] = {
    &OWN_OPTIONS, &WORKLOAD_OPTIONS, &SAMPLER_OPTIONS, &DELIVERY_OPTIONS, &RUN_OPTIONS, &VIEW_OPTIONS, NULL};

static json_object *answer_frame(void *start, GHashTable *query, Progress progress, GError **error) {
    g_auto(Settings) settings = {0};
    if (!read_controls(start, query, &settings, error)) return NULL;
    FrameRequest request = {.words = (const char *const *)settings.words,
                            .defaults = settings.defaults,
                            .function = g_hash_table_lookup(query, "function"),
                            .pictures = EVERY_PICTURE,
                            .concluded = !g_hash_table_contains(query, "quick"),
                            .budget = QUICK_WORK};
    json_object *frame = frame_run(&request, progress, error);
    g_autofree char *command = settings_command(&settings);
    if (frame) put_text(frame, "command", command);
    return frame;
}

static json_object *answer_curve(void *start, GHashTable *query, Progress progress, GError **error) {
    g_auto(Settings) settings = {0};
    if (!read_controls(start, query, &settings, error)) return NULL;
    return period_curve(&settings, g_hash_table_lookup(query, "around"), g_hash_table_lookup(query, "function"),
                        g_hash_table_contains(query, "quick") ? QUICK_WORK : DEFAULT_WORK / 2, progress, error);
}

static const Route ROUTES[] = {{"frame", answer_frame}, {"curve", answer_curve}, {0}};

// So that Ctrl-C does not close the browser too.
static void leave_terminal(void *context G_GNUC_UNUSED) {
    setsid();
}

static bool open_browser(const char *address) {
    char *words[] = {"xdg-open", (char *)address, NULL};
    return g_spawn_async(NULL, words, NULL,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, leave_terminal,
                         NULL, NULL, NULL);
}

// What the page would refuse at once is refused here.
static bool check_start(const Arguments *arguments, const Model *model, Report *report, GError **error) {
    Study study = model->study;
    return affordable_trials(&study, model_setup(model, 0), 1, DEFAULT_TRIALS, DEFAULT_WORK, error) &&
           check_recording_answers(arguments, model->workload, model->setups, report, error) &&
           choose_view(arguments, model, true, &(const View *){NULL}, &(ViewSettings){0}, error);
}

// Alone among the commands it prints as it goes, since it runs until it is stopped.
static bool run(const Arguments *arguments, Report *report, GError **error) {
    uint64_t port = 0;
    if (!argument_count(arguments, "port", 0, UINT16_MAX, &port, error)) return false;
    g_autoptr(Model) model = model_read(arguments, (ModelDefaults){0}, report, error);
    if (!model || !check_start(arguments, model, report, error)) return false;
    Start start = {arguments, GROUPS + 1, model};
    g_autoptr(json_object) controls = controls_document(&start);
    g_autofree char *script =
        g_strconcat(web_file("period_curve.js"), web_file("controls.js"), web_file("explore.js"), NULL);
    g_autoptr(GString) page = web_page("simprof explore", web_file("explore.html"), script, controls);
    g_autoptr(Server) server = server_start(&(Site){page->str, ROUTES, &start}, port, error);
    if (!server) return false;
    progress_bar_erase();
    bool opened = !argument_given(arguments, "no-open") && open_browser(server_address(server));
    printf("%s\n%s Ctrl-C stops it.\n", server_address(server),
           opened ? "If no browser opens, go to that address." : "Open that address in a browser.");
    fflush(stdout);
    g_ptr_array_set_size(report->warnings, 0); // the page shows them
    server_run(server);
    return true;
}

const Command EXPLORE_COMMAND = {
    .name = "explore",
    .summary = "the simulator with sliders, in a browser",
    .about =
        "Opens a page on which the sampler, its period and the workload can be moved by hand, while pictures of the "
        "samples and their errors follow. It starts from simulate's options, and shows one sampler at a time. The "
        "first line of output is the page's address, which works on this machine alone.",
    .groups = GROUPS,
    .defaults = (const OwnDefault[]){{"sampler", "fixed"}, {0}},
    .examples = (const Example[]){{"explore", "A 1 ms timer locked onto a 1 ms loop. Drag it free."},
                                  {"explore --workload game --profiler perf", "Start from a real profiler."},
                                  {"explore --port 8000 --no-open", "On a server, for ssh -L 8000:127.0.0.1:8000."},
                                  {0}},
    .run = run,
};
