#include "experiments/play.h"
#include "cli/options/model_options.h"
#include "cli/output/text.h"
#include "cli/pages/thread_words.h"
#include "hardware/emit.h"
#include "hardware/playable.h"
#include "hardware/thread_player.h"

#include <inttypes.h>
#include <unistd.h>

enum { SCREEN_ROWS = 16 };

static const OptionGroup OWN_OPTIONS = {
    "Run",
    (const Option[]){
        {"duration", "TIME", "how long to play (10s, or a trace's length)", NULL},
        {"phase", "TIME", "start this far into the workload (at random; 0 for --tid all)", NULL},
        {"pace", "NAME", "clock: steps end at deadlines; work: interruptions delay them (clock; work for a trace)",
         &PACE_CHOICES},
        {"clock", "NAME", "cpu: shares of the time awake, as perf sees them; wall: of all the time (cpu)",
         &CLOCK_CHOICES},
        {"seed", "N", "picks the random numbers (1)", NULL},
        {"emit", "LANGUAGE", "print it as a program in c, go, python, javascript or java, and play nothing",
         &LANGUAGE_CHOICES},
        {"top", "N", "how many functions the table shows (a screenful)", NULL},
        {0},
    }};

// Where perf, and profilers that follow it, look for the names of generated code. They read it after the run.
static bool write_perf_map(const Player *player, Report *report, GError **error) {
    g_autoptr(GString) map = g_string_new(NULL);
    for (Function function = 0; function < player->code->count; function++) {
        g_autofree char *name = text_printable(stacks_name(player->timeline->workload->stacks, function));
        // perf passes over a name of under three bytes.
        g_string_append_printf(map, "%" PRIxPTR " %x %-3s\n", code_address(player->code, function), PIECE_BYTES, name);
    }
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", getpid());
    g_autoptr(GError) failure = NULL;
    // Renaming into place follows no link that another user may have left.
    if (!g_file_set_contents_full(path, map->str, (gssize)map->len, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &failure))
        return fail_run(error, "cannot give profilers the functions' names in %s: %s", path, failure->message);
    put_text(report->document, "perf_map", path);
    return true;
}

static void put_shares(const Player *player, const Setup *setup, const double *shares, const double *planned,
                       Report *report) {
    const Labels *labels = player->timeline->labels;
    put_time(report->settings, "duration_s", setup->duration);
    put_number(report->settings, "phase_s", setup->phase == RANDOM_PHASE ? NAN : to_seconds(setup->phase));
    put_text(report->settings, "pace", choice_name(&PACE_CHOICES, setup->pace));
    put_text(report->settings, "clock", choice_name(&CLOCK_CHOICES, setup->sampler.clock));
    put_time(report->document, "elapsed_s", player->length);
    put_time(report->document, "absent_s", player->absent);
    json_object *functions = put_array(report->document, report->csv_rows = "functions");
    for (size_t i = 0; i < labels->function_count; i++) {
        json_object *function = append_object(functions);
        put_text(function, "name", labels->names[i]);
        put_number(function, "true_share", shares[i]);
        put_number(function, "planned_share", planned[i]);
    }
}

static void write_page(const Player *player, const Setup *setup, const double *shares, const double *planned,
                       size_t top, Report *report) {
    const IndexedTimeline *timeline = player->timeline;
    g_autofree char *name = text_fitted(timeline->workload->name, 50);
    g_autofree char *threads = threads_words(timeline->workload, setup);
    report_line(report, "Played %s for %s%s%s.", name, time_text(player->length).text, threads ? ", with " : "",
                threads ? threads : "");
    g_autofree Shortlist *shown = shortlist(shares, timeline->labels->function_count, top, LARGEST_FIRST);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < shown->count; i++) {
        table_row(table, "function", timeline->labels->names[shown->rows[i]]);
        table_share(table, "true share", shares[shown->rows[i]]);
        table_share(table, "as planned", planned[shown->rows[i]]);
    }
    table_leaves_out(table, shown->left_out);
    if (shown->count > 0) report_table(report, table);
    double absent = (double)player->absent / (double)player->length / setup_cpus(setup, timeline->workload);
    if (absent >= 0.01)
        report_paragraph(report, "The CPU was elsewhere for %s of the run, which counts toward no function.",
                         percent_text(absent).text);
    g_autofree char *words = g_strdup_printf(
        "These are the %s shares of %s time, logged as the steps really ran. A sound profile of this run finds them, "
        "within its sampling error.",
        timeline->labels->inclusive ? "inclusive" : "self", timeline->counter.clock == CLOCK_CPU ? "CPU" : "wall");
    report_conclusion(report, shown->count > 0 ? words : "No function ran in this window; lengthen --duration.");
}

static void fit_threads(const Workload *workload, Setup *setup, Report *report) {
    uint32_t cpus = playable_cpus(setup, workload);
    // Where a trace's threads stand at a later instant depends on how they have shared the CPUs until then.
    if (workload_is_trace(workload) && setup->phase == RANDOM_PHASE) setup->phase = 0;
    if (cpus < MIN(setup->cpus, workload->threads->len))
        report_warning(report, "--cpus: only %u can be had here", cpus);
    put_count(report->document, "cpus", setup->cpus = cpus);
}

static bool emit(const Arguments *arguments, const IndexedTimeline *timeline, const Setup *setup, Report *report,
                 GError **error) {
    size_t index;
    if (!argument_choice(arguments, "emit", &index, error) || !check_emittable(timeline->workload, error)) return false;
    if (report->format != FORMAT_TABLE)
        return fail_input(error, "--emit prints source, and the program then prints JSON; leave out --format");
    if (argument_given(arguments, "cpus"))
        return fail_input(error, "--cpus: an emitted program uses the CPUs that it has; run it under taskset");
    const char *language = choice_name(&LANGUAGE_CHOICES, index);
    if (workload_has_threads(timeline->workload) && !language_has_threads(language))
        report_warning(report, "%s has one thread, on which the workload's threads take turns", language);
    g_autofree char *program = emit_program(timeline, setup, language);
    g_string_append(report->page, program);
    return true;
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    g_autoptr(Model) model = model_read(arguments, (ModelDefaults){.one_sampler = true}, report, error);
    uint64_t top = SCREEN_ROWS;
    if (!model || !argument_count(arguments, "top", 1, MOST_FUNCTIONS, &top, error) ||
        !check_playable(model->workload, error))
        return false;
    // Nothing is estimated here.
    for (const char *const *key = (const char *const[]){"machine", "confidence", "intervals", NULL}; *key; key++)
        json_object_object_del(report->settings, *key);
    Setup *setup = model_setup(model, 0);
    if (!argument_given(arguments, "clock")) setup->sampler.clock = CLOCK_CPU;
    const IndexedTimeline *timeline = study_timeline(&model->study, &setup->sampler, error);
    if (timeline && argument_given(arguments, "emit")) return emit(arguments, timeline, setup, report, error);
    g_autoptr(Player) player = timeline ? player_new(timeline, PIECE_PER_FUNCTION, error) : NULL;
    if (!player || !write_perf_map(player, report, error)) return false;
    bool has_threads = workload_has_threads(model->workload);
    if (has_threads) fit_threads(model->workload, setup, report);
    g_auto(PlayedRun) played = {0};
    if (!play(player, &model->study, setup, report->progress, &played, error)) return false;
    if (has_threads) put_time(report->document, "waited_s", played.waited);
    put_shares(player, setup, played.shares, played.planned, report);
    write_page(player, setup, played.shares, played.planned, top, report);
    return true;
}

const Command PLAY_COMMAND = {
    .name = "play",
    .summary = "run a workload for an outside profiler, and print its true shares",
    .about =
        "Runs a workload on this CPU, each function in its own machine code and with real call stacks, so that any "
        "profiler can be tested against a known truth. The names are left in /tmp/perf-PID.map, where perf looks: "
        "perf record simprof play, then perf report. For other profilers, --emit writes the workload as a program in "
        "their language. "
        "simprof analyze --expect then checks the profile against the truth.",
    .groups = (const OptionGroup *const[]){&WORKLOAD_OPTIONS, &OWN_OPTIONS, &FORMAT_OPTIONS, NULL},
    .examples =
        (const Example[]){
            {"play --duration 1s", "A 1 ms loop with a 20% function, which locks with sampling at 1 kHz."},
            {"play --workload game --inclusive --duration 1s", "Shares to hold against perf report --children."},
            {"play --workload game --emit python", "A program for py-spy, which prints its own true shares."},
            {0},
        },
    .run = run,
};
