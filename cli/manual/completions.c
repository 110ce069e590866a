#include "cli/manual/manual.h"

#include <string.h>

static bool takes_file(const char *value) {
    return value && (strstr(value, "FILE") || strstr(value, "BEFORE") || strstr(value, "COMMAND"));
}

static void add_names(GString *out, const Choices *choices) {
    for (size_t i = 0; choices && i < choices->count; i++)
        g_string_append_printf(out, "%s%s", i ? " " : "", choice_name(choices, i));
}

// The body of a bash case: sets the words on offer, and whether files are too.
static void add_bash_offer(GString *out, const Choices *choices, const char *value) {
    add_names(g_string_append(out, "words='"), choices);
    g_string_append_printf(out, "' files=%s ;;\n", takes_file(value) ? "-f" : "");
}

static void add_bash_command(GString *out, const Command *command) {
    g_autoptr(GString) options = g_string_new("--help");
    for (const OptionGroup *const *group = command->groups; *group; group++)
        for (const Option *option = (*group)->options; option->name; option++) {
            g_string_append_printf(options, " --%s", option->name);
            if (!option->value) continue;
            g_string_append_printf(out, "    %s:--%s:*) ", command->name, option->name);
            add_bash_offer(out, option->choices, option->value);
        }
    g_string_append_printf(out, "    %s:*:-*) words='%s' ;;\n    %s:*) ", command->name, options->str, command->name);
    add_bash_offer(out, command->operand_choices, command->operands);
}

void write_bash_completion(GString *out) {
    g_string_append_printf(out,
                           "_simprof() {\n"
                           "    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} words files head=\n"
                           "    [[ $command == -* ]] && command=%s\n"
                           "    [[ $COMP_CWORD == 1 && $word != -* ]] && command=\n"
                           "    case $command:${COMP_WORDS[COMP_CWORD-1]}:$word in\n",
                           COMMANDS[0]->name);
    for (size_t i = 0; i < COMMAND_COUNT; i++) add_bash_command(out, COMMANDS[i]);
    g_string_append(out, "    :*) words='");
    for (size_t i = 0; i < COMMAND_COUNT; i++) g_string_append_printf(out, "%s ", COMMANDS[i]->name);
    g_string_append(out,
                    "' ;;\n    esac\n"
                    "    [[ -z $files && $word == *,* ]] && head=${word%,*},\n"
                    "    [[ -n $files ]] && compopt -o filenames 2>/dev/null\n"
                    "    mapfile -t COMPREPLY < <(compgen $files -P \"$head\" -W \"$words\" -- \"${word#\"$head\"}\")\n"
                    "}\ncomplete -F _simprof simprof\n");
}

static void add_zsh_word(GString *out, const GString *word) {
    g_autofree char *quoted = g_shell_quote(word->str);
    g_string_append_printf(out, " \\\n        %s", quoted);
}

static void add_zsh_action(GString *spec, const Choices *choices, const char *value) {
    if (choices && takes_file(value))
        add_names(g_string_append(spec, "{_files; compadd "), choices), g_string_append(spec, "}");
    else if (choices)
        add_names(g_string_append(spec, strcmp(value, "NAMES") == 0 ? "_sequence compadd - " : "compadd - "), choices);
    else
        g_string_append(spec, takes_file(value) ? "_files" : " ");
}

static void add_zsh_option(GString *out, const Option *option) {
    g_autoptr(GString) help = g_string_new(option->help);
    g_autoptr(GString) spec = g_string_new(NULL);
    g_string_replace(help, "]", "\\]", 0);
    g_string_printf(spec, "*--%s%s[%s]", option->name, option->value ? "=" : "", help->str);
    if (option->value) {
        g_string_append_printf(spec, ":%s:", option->value);
        add_zsh_action(spec, option->choices, option->value);
    }
    add_zsh_word(out, spec);
}

void write_zsh_completion(GString *out) {
    g_autoptr(GString) word = g_string_new(NULL);
    g_string_append(out, "#compdef simprof\n\nlocal -a commands=(");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        g_string_printf(word, "%s:%s", COMMANDS[i]->name, COMMANDS[i]->summary);
        add_zsh_word(out, word);
    }
    g_string_append_printf(out,
                           ")\nlocal command=%s\n"
                           "if [[ $words[2] != -* ]]; then\n"
                           "    (( CURRENT == 2 )) && { _describe command commands; return }\n"
                           "    command=$words[2]\n    shift words\n    (( CURRENT-- ))\nfi\ncase $command in\n",
                           COMMANDS[0]->name);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        const Command *command = COMMANDS[i];
        g_string_append_printf(out, "%s)\n    _arguments --help", command->name);
        for (const OptionGroup *const *group = command->groups; *group; group++)
            for (const Option *option = (*group)->options; option->name; option++) add_zsh_option(out, option);
        if (command->operands) {
            add_zsh_action(g_string_assign(word, "*:operand:"), command->operand_choices, command->operands);
            add_zsh_word(out, word);
        }
        g_string_append(out, " ;;\n");
    }
    g_string_append(out, "esac\n");
}
