// A command is one record. Parsing, --help, the man page and completions all come from it.
#pragma once

#include "cli/options/arguments.h"
#include "cli/output/report.h"

typedef struct {
    const char *command_line; // after "simprof "
    const char *purpose;
} Example;

// Where a shared option has another default in one command.
typedef struct {
    const char *option, *value;
} OwnDefault;

typedef struct {
    const char *name;
    const char *summary;  // fits after the name in 80 columns
    const char *about;    // a paragraph
    const char *operands; // such as "FILE"; NULL where it takes none
    const Choices *operand_choices;
    const OptionGroup *const *groups; // ends with NULL
    const OwnDefault *defaults;       // NULL, or ends with an empty one
    const Example *examples;          // ends with an empty one
    // Fills in the report, and prints nothing.
    bool (*run)(const Arguments *arguments, Report *report, GError **error);
} Command;

// The first is the default.
extern const Command *const COMMANDS[];
extern const size_t COMMAND_COUNT;

// --format, and --format with --plot.
extern const OptionGroup FORMAT_OPTIONS, OUTPUT_OPTIONS;

// Takes the command's name off the front of `words`, where it is there.
const Command *command_find(const char *const **words, GError **error);

// Refuses a word that is no option's, where the command takes none.
bool check_operands(const Command *command, const Arguments *arguments, GError **error);

// Parses the words after the command's name and runs it. Nothing is printed or drawn yet.
Report *command_run(const Command *command, const char *const *words, Progress progress, GError **error);

// --confidence, 95% unless given.
bool read_confidence(const Arguments *arguments, double *confidence, GError **error);

// The file that an option names for output, or NULL where it was not given.
bool open_option_file(const Arguments *arguments, const char *option, Report *report, FILE **file, GError **error);
