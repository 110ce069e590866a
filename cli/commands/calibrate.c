#include "experiments/calibrate.h"
#include "cli/options/hardware_options.h"
#include "cli/output/text.h"
#include "cli/pages/result_document.h"
#include "experiments/validate/verdict.h"
#include "sim/machine_file.h"

#include <math.h>

#define DEFAULT_PATH "machine.yaml"
#define SHORTEST_DURATION (100 * MILLISECOND)

static const OptionGroup OWN_OPTIONS = {
    "Calibration", (const Option[]){
                       {"output", "FILE", "the machine file to write (" DEFAULT_PATH ")", NULL},
                       {"duration", "TIME", "how long to measure; rare preemptions need longer (5s)", NULL},
                       {"precise", NULL, "ask the cycle counter for samples without skid", NULL},
                       {0},
                   }};

static void add_row(Table *table, const char *name, double mean, double sd, double rate) {
    table_row(table, "", name);
    table_seconds(table, "mean", mean / SECOND);
    table_seconds(table, "SD", sd / SECOND);
    table_factor(table, "a second", rate * SECOND);
}

static void add_delay(Table *table, const char *name, const Distribution *delay) {
    add_row(table, name, distribution_mean(delay), distribution_sd(delay), NAN);
}

static void add_interruptions(Table *table, const char *name, const Interruptions *interruptions) {
    double rate = interruptions_rate(interruptions, 0);
    add_row(table, name, interruptions_load(interruptions, 0) / rate, NAN, rate);
}

static void write_page(const Machine *machine, const char *path, Report *report) {
    g_autoptr(Table) table = table_new();
    add_delay(table, "cost of a sample", &machine->cost);
    add_delay(table, "re-arming its timer", &machine->rearm);
    add_delay(table, "its lateness", &machine->lateness);
    add_delay(table, "CPU time of a sleep", &machine->sleep_cost);
    add_row(table, "shortest period", (double)machine->shortest_period, NAN, NAN);
    add_interruptions(table, "preemptions", &machine->preemptions);
    add_interruptions(table, "interrupts and stalls", &machine->stalls);
    report_line(report, "%s", machine->about);
    report_table(report, table);
    double absent = machine_absent_share(machine);
    if (absent > MOST_ABSENT)
        report_warning(report,
                       "the CPU was elsewhere %s of the time, so the file describes a busy machine; for a "
                       "quiet one, stop other programs and calibrate again",
                       percent_text(absent).text);
    g_autofree char *word = text_shell_word(path);
    g_autofree char *words = g_strdup_printf("Sampling at 1 kHz takes %s of a program's time here. Give --machine %s "
                                             "to any simulation to use these figures.",
                                             percent_text(distribution_mean(&machine->cost) / MILLISECOND).text, word);
    report_conclusion(report, words);
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    EventSpec event;
    Machine machine;
    Time duration = 5 * SECOND;
    if (!read_perf_event(arguments, report, &event, error) || !argument_time(arguments, "duration", &duration, error))
        return false;
    if (duration < SHORTEST_DURATION || duration > HOUR) return fail_input(error, "--duration: give 100ms to 1h");
    const char *given = argument_text(arguments, "output"), *path = given ? given : DEFAULT_PATH;
    if (!given && g_file_test(path, G_FILE_TEST_EXISTS) && !machine_read(path, &machine, NULL))
        return fail_input(error, "%s exists and is not a machine file; name the file to write with --output", path);
    FILE *file = report_open_file(report, "output", path, error);
    if (!file || !calibrate(event, duration, report->progress, &machine, error)) return false;
    g_autofree char *text = machine_text(&machine);
    fputs(text, file);
    put_time(report->settings, "duration_s", duration);
    put_text(report->settings, "output", path);
    put_machine(put_object(report->document, "machine"), &machine);
    report->csv_rows = "machine";
    write_page(&machine, path, report);
    return true;
}

const Command CALIBRATE_COMMAND = {
    .name = "calibrate",
    .summary = "measure this machine's sampling into a file, for --machine",
    .about = "Samples a spinning thread through perf_event_open, and measures the cost of a sample, its lateness, "
             "re-arming, the shortest period, and how often the thread loses the CPU. Run it under the load that you "
             "would profile under.",
    .groups = (const OptionGroup *const[]){&OWN_OPTIONS, &PERF_OPTIONS, &FORMAT_OPTIONS, NULL},
    .examples =
        (const Example[]){{"calibrate --output laptop.yaml", "Then give --machine laptop.yaml to a simulation."}, {0}},
    .run = run,
};
