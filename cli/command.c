#include "cli/command.h"

#include "cli/options/output_paths.h"

extern const Command SIMULATE_COMMAND, SWEEP_COMMAND, ADVISE_COMMAND, VALIDATE_COMMAND, CALIBRATE_COMMAND, PLAY_COMMAND,
    AUDIT_COMMAND, RECORD_COMMAND, ANALYZE_COMMAND, COMPARE_COMMAND, EXPLORE_COMMAND, DEMO_COMMAND, LIST_COMMAND;

const Command *const COMMANDS[] = {&SIMULATE_COMMAND,  &SWEEP_COMMAND,   &ADVISE_COMMAND,  &VALIDATE_COMMAND,
                                   &CALIBRATE_COMMAND, &PLAY_COMMAND,    &AUDIT_COMMAND,   &RECORD_COMMAND,
                                   &ANALYZE_COMMAND,   &COMPARE_COMMAND, &EXPLORE_COMMAND, &DEMO_COMMAND,
                                   &LIST_COMMAND};
const size_t COMMAND_COUNT = G_N_ELEMENTS(COMMANDS);

static const char *const FORMAT_NAMES[] = {[FORMAT_TABLE] = "table", [FORMAT_JSON] = "json", [FORMAT_CSV] = "csv"};
static const Choices FORMAT_CHOICES = CHOICES(FORMAT_NAMES);

static const Option OUTPUT[] = {
    {"plot", "FILE", "draw a .png, .svg, .pdf or .gp file with gnuplot, or - for the terminal", NULL},
    {"format", "NAME", "table, json or csv (table)", &FORMAT_CHOICES},
    {0},
};
const OptionGroup OUTPUT_OPTIONS = {"Output", OUTPUT}, FORMAT_OPTIONS = {"Output", OUTPUT + 1};

const Command *command_find(const char *const **words, GError **error) {
    const char *name = **words;
    if (!name || name[0] == '-') return COMMANDS[0];
    size_t index;
    if (!choose(&(Choices)CHOICES_BY_POINTER(COMMANDS), "command", name, &index, error)) {
        if (g_file_test(name, G_FILE_TEST_IS_REGULAR)) {
            g_clear_error(error);
            fail_input(error,
                       "'%s' is a file, not a command. Put analyze before a profile, record -- before a program, or "
                       "--workload before a workload",
                       name);
        }
        return NULL;
    }
    ++*words;
    return COMMANDS[index];
}

static bool prepare_output(const Arguments *arguments, Report *report, GError **error) {
    size_t format = FORMAT_TABLE;
    if (!argument_choice(arguments, "format", &format, error)) return false;
    report->format = format;
    if (!check_output_paths(arguments, format == FORMAT_TABLE, error)) return false;
    const char *path = argument_text(arguments, "plot");
    if (!path) return true;
    report->plot = plot_new(path, error);
    return report->plot || fail_within(error, "--plot: ");
}

bool check_operands(const Command *command, const Arguments *arguments, GError **error) {
    const char *stray = command->operands ? NULL : arguments_operands(arguments)[0];
    return !stray ||
           fail_input(error, "unexpected word '%s'. Quote a value that has a space, and give a file to --workload",
                      stray);
}

Report *command_run(const Command *command, const char *const *words, Progress progress, GError **error) {
    g_autoptr(Arguments) arguments = arguments_parse(command->groups, words, error);
    if (!arguments || !check_operands(command, arguments, error)) return NULL;
    g_autoptr(Report) report = report_new(command->name, progress);
    bool done = prepare_output(arguments, report, error) && command->run(arguments, report, error);
    return done ? g_steal_pointer(&report) : NULL;
}

bool read_confidence(const Arguments *arguments, double *confidence, GError **error) {
    *confidence = 0.95;
    if (!argument_fraction(arguments, "confidence", confidence, error)) return false;
    if (*confidence >= 0.01 && *confidence <= 1 - 0.999e-9) return true;
    return fail_input(error, "--confidence: give a level from 1%% to 99.9999999%%, such as 95%%");
}

bool open_option_file(const Arguments *arguments, const char *option, Report *report, FILE **file, GError **error) {
    const char *path = argument_text(arguments, option);
    *file = path ? report_open_file(report, option, path, error) : NULL;
    return !path || *file;
}
