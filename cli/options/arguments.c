#include "cli/options/arguments.h"

#include "cli/output/text.h"

#include <string.h>

typedef struct {
    const char *name; // first, so that an array of these can be Choices
    const Option *option;
    gboolean switched_on;
    char **texts;
} Given;

struct Arguments {
    GArray *given;
    char **operands;
};

static bool refuse_unknown_option(const Arguments *arguments, const char *word, GError **error) {
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    Choices names = {arguments->given->data, arguments->given->len, sizeof(Given)};
    const char *bare = name + strspn(name, "-"), *nearest = choice_nearest(&names, bare);
    if (nearest) return fail_input(error, "unknown option %s. Did you mean --%s?", name, nearest);
    for (size_t i = 0; i < arguments->given->len; i++) {
        const Option *option = g_array_index(arguments->given, Given, i).option;
        for (size_t k = 0; option->choices && k < option->choices->count; k++)
            if (strcmp(choice_name(option->choices, k), bare) == 0)
                return fail_input(error, "unknown option %s. Did you mean --%s %s?", name, option->name, bare);
    }
    return fail_input(error, "unknown option %s. --help lists this command's options", name);
}

// What GLib leaves over: the program's name, operands, and options that it does not know.
static bool keep_operands(Arguments *arguments, char **left, GError **error) {
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    bool past_options = false;
    for (char **word = left + 1; *word; word++) {
        if (!past_options && strcmp(*word, "--") == 0)
            past_options = true;
        else if (!past_options && (*word)[0] == '-' && (*word)[1])
            return refuse_unknown_option(arguments, *word, error);
        else
            g_strv_builder_add(operands, *word);
    }
    arguments->operands = g_strv_builder_end(operands);
    return true;
}

// An option whose value ends in "..." takes every word up to the next option, so that a shell's pattern can follow it.
// One whose value is in brackets is given an empty one where none follows.
static void add_words(const Arguments *arguments, const char *const *words, GStrvBuilder *line) {
    const char *listing = NULL;
    bool past_options = false;
    for (const char *const *word = words; *word; word++) {
        bool is_option = !past_options && g_str_has_prefix(*word, "--");
        past_options |= strcmp(*word, "--") == 0;
        if (listing && !is_option && word[-1] != listing) g_strv_builder_add(line, listing);
        g_strv_builder_add(line, *word);
        if (is_option) listing = NULL;
        for (size_t i = 0; is_option && i < arguments->given->len; i++) {
            const Option *option = g_array_index(arguments->given, Given, i).option;
            if (!option->value || strcmp(*word + 2, option->name) != 0) continue;
            if (g_str_has_suffix(option->value, "...")) listing = *word;
            if (option->value[0] == '[' && (!word[1] || word[1][0] == '-')) g_strv_builder_add(line, "");
        }
    }
}

static bool parse(Arguments *arguments, const char *const *words, GError **error) {
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, arguments->given->len + 1);
    for (size_t i = 0; i < arguments->given->len; i++) {
        Given *given = &g_array_index(arguments->given, Given, i);
        // As file names, values keep their bytes in any locale.
        entries[i] = (GOptionEntry){.long_name = given->name,
                                    .arg = given->option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                                    .arg_data = given->option->value ? (void *)&given->texts : &given->switched_on};
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    g_strv_builder_add(line, "simprof");
    add_words(arguments, words, line);
    g_auto(GStrv) left = g_strv_builder_end(line);
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(context, &left, &refusal)) return fail_input(error, "%s", refusal->message);
    return keep_operands(arguments, left, error);
}

static void clear_given(void *given) {
    g_strfreev(((Given *)given)->texts);
}

Arguments *arguments_parse(const OptionGroup *const *groups, const char *const *words, GError **error) {
    g_autoptr(Arguments) arguments = g_new0(Arguments, 1);
    arguments->given = g_array_new(false, true, sizeof(Given));
    g_array_set_clear_func(arguments->given, clear_given);
    for (; *groups; groups++)
        for (const Option *option = (*groups)->options; option->name; option++)
            g_array_append_vals(arguments->given, &(Given){.name = option->name, .option = option}, 1);
    return parse(arguments, words, error) ? g_steal_pointer(&arguments) : NULL;
}

void arguments_free(Arguments *arguments) {
    if (!arguments) return;
    g_array_unref(arguments->given);
    g_strfreev(arguments->operands);
    g_free(arguments);
}

const char *const *arguments_operands(const Arguments *arguments) {
    return (const char *const *)arguments->operands;
}

char *arguments_as_typed(const Arguments *arguments, const char *const *left_out) {
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < arguments->given->len; i++) {
        const Given *given = &g_array_index(arguments->given, Given, i);
        if (g_strv_contains(left_out, given->name)) continue;
        if (given->switched_on) g_string_append_printf(line, " --%s", given->name);
        for (char **text = given->texts; text && *text; text++) {
            g_autofree char *word = text_shell_word(*text);
            g_string_append_printf(line, " --%s %s", given->name, word);
        }
    }
    return g_string_free(line, false);
}

static const Given *find(const Arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->given->len; i++) {
        const Given *given = &g_array_index(arguments->given, Given, i);
        if (strcmp(given->name, name) == 0) return given->switched_on || given->texts ? given : NULL;
    }
    return NULL;
}

bool argument_given(const Arguments *arguments, const char *name) {
    return find(arguments, name) != NULL;
}

const char *const *argument_all(const Arguments *arguments, const char *name) {
    const Given *given = find(arguments, name);
    return given ? (const char *const *)given->texts : NULL;
}

const char *argument_text(const Arguments *arguments, const char *name) {
    const char *const *texts = argument_all(arguments, name);
    return texts ? texts[g_strv_length((char **)texts) - 1] : NULL;
}

bool argument_with(const Arguments *arguments, const char *name, TimeParser *parser, Time *value, GError **error) {
    const char *text = argument_text(arguments, name);
    return !text || parser(text, value, error) || fail_within(error, "--%s: ", name);
}

bool argument_time(const Arguments *arguments, const char *name, Time *value, GError **error) {
    return argument_with(arguments, name, parse_time, value, error);
}

bool argument_period(const Arguments *arguments, const char *name, Time *value, GError **error) {
    return argument_with(arguments, name, parse_period, value, error);
}

bool argument_fraction(const Arguments *arguments, const char *name, double *value, GError **error) {
    const char *text = argument_text(arguments, name);
    return !text || parse_fraction(text, value, error) || fail_within(error, "--%s: ", name);
}

bool argument_distribution(const Arguments *arguments, const char *name, Distribution *value, GError **error) {
    const char *text = argument_text(arguments, name);
    return !text || parse_distribution(text, value, error) || fail_within(error, "--%s: ", name);
}

bool argument_count(const Arguments *arguments, const char *name, uint64_t least, uint64_t most, uint64_t *value,
                    GError **error) {
    const char *text = argument_text(arguments, name);
    if (!text) return true;
    if (!parse_count(text, value, error)) return fail_within(error, "--%s: ", name);
    if (*value >= least && *value <= most) return true;
    return fail_input(error, "--%s: %s is out of range; give %s to %s", name, text, count_text((double)least).text,
                      count_text((double)most).text);
}

static bool choose_for(const Arguments *arguments, const char *name, const char *text, size_t *value, GError **error) {
    return choose(find(arguments, name)->option->choices, "name", text, value, error) ||
           fail_within(error, "--%s: ", name);
}

bool argument_choice(const Arguments *arguments, const char *name, size_t *value, GError **error) {
    const char *text = argument_text(arguments, name);
    return !text || choose_for(arguments, name, text, value, error);
}

bool argument_choices(const Arguments *arguments, const char *name, size_t *values, size_t *count, GError **error) {
    const char *text = argument_text(arguments, name);
    if (!text) return true;
    if (!*text) return choose_for(arguments, name, text, values, error);
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    *count = 0;
    for (char **item = items; *item; item++) {
        size_t value, seen = 0;
        if (!choose_for(arguments, name, g_strstrip(*item), &value, error)) return false;
        while (seen < *count && values[seen] != value) seen++;
        if (seen == *count) values[(*count)++] = value;
    }
    return true;
}

GStrv listed_paths(const char *value) {
    return g_strsplit(value, ",", g_file_test(value, G_FILE_TEST_EXISTS) ? 1 : -1);
}
