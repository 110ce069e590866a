// A command's options as data, and the values that a user gave them.
#pragma once

#include "base/choice.h"
#include "base/distribution.h"

typedef struct {
    const char *name;       // without dashes; NULL ends a table
    const char *value;      // what help calls it; NULL for a switch. FILE completes as a file
    const char *help;       // ends with the default, in brackets
    const Choices *choices; // the names that it takes, if any
} Option;

typedef struct {
    const char *title;
    const Option *options;
} OptionGroup;

typedef struct Arguments Arguments;

// `groups` ends with NULL. `words` are those after the command's name.
Arguments *arguments_parse(const OptionGroup *const *groups, const char *const *words, GError **error);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

// The words that are no option's, ending with NULL.
const char *const *arguments_operands(const Arguments *arguments);

// An option that the command does not have counts as not given.
bool argument_given(const Arguments *arguments, const char *name);
const char *argument_text(const Arguments *arguments, const char *name);       // the last one given, or NULL
const char *const *argument_all(const Arguments *arguments, const char *name); // each one given, or NULL

// The options that were given, but for those in `left_out`, each after a space and quoted for a shell. The caller
// frees it.
char *arguments_as_typed(const Arguments *arguments, const char *const *left_out);

typedef bool TimeParser(const char *text, Time *time, GError **error);

// These leave `value` as it is where the option was not given, and name the option in their errors.
bool argument_with(const Arguments *arguments, const char *name, TimeParser *parser, Time *value, GError **error);
bool argument_time(const Arguments *arguments, const char *name, Time *value, GError **error);
bool argument_period(const Arguments *arguments, const char *name, Time *value, GError **error);
bool argument_fraction(const Arguments *arguments, const char *name, double *value, GError **error);
bool argument_distribution(const Arguments *arguments, const char *name, Distribution *value, GError **error);
bool argument_count(const Arguments *arguments, const char *name, uint64_t least, uint64_t most, uint64_t *value,
                    GError **error);
bool argument_choice(const Arguments *arguments, const char *name, size_t *value, GError **error);

// A comma list of the option's choices, each once, as indexes. `values` has room for every choice.
bool argument_choices(const Arguments *arguments, const char *name, size_t *values, size_t *count, GError **error);

// The files that a value names: itself if it exists, and else each part of a comma list. The caller frees them.
GStrv listed_paths(const char *value);
