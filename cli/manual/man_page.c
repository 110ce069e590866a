#include "cli/manual/manual.h"

// `macro` is empty for a line of plain text.
static void add_line(GString *out, const char *macro, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "\"", "\\(dq", 0);
    g_string_append_printf(out, "%s%s\\&%s\n", macro, *macro ? " " : "", escaped->str);
}

static void add_term(GString *out, const char *term, const char *meaning) {
    add_line(out, ".TP\n.B", term);
    add_line(out, "", meaning);
}

static bool uses(const Command *command, const OptionGroup *group) {
    for (const OptionGroup *const *own = command->groups; *own; own++)
        if (*own == group) return true;
    return false;
}

static void add_command(GString *out, const Command *command) {
    g_autofree char *usage = g_strjoin(" ", "simprof", command->name, "[OPTIONS]", command->operands, NULL);
    add_line(out, ".SS", usage);
    add_line(out, "", command->about);
    for (const OwnDefault *own = command->defaults; own && own->option; own++) {
        g_autofree char *line = g_strdup_printf("Here the default of --%s is %s.", own->option, own->value);
        add_line(out, "", line);
    }
    for (const Example *example = command->examples; example->command_line; example++) {
        g_autofree char *line = g_strconcat("simprof ", example->command_line, NULL);
        add_term(out, line, example->purpose);
    }
}

// Each group is described once, under the commands that take it.
static void add_group(GString *out, const OptionGroup *group, size_t first_user) {
    for (size_t i = 0; i < first_user; i++)
        if (uses(COMMANDS[i], group)) return;
    g_autoptr(GString) title = g_string_new(group->title);
    for (size_t i = first_user; i < COMMAND_COUNT; i++)
        if (uses(COMMANDS[i], group))
            g_string_append_printf(title, "%s%s", i == first_user ? " (" : ", ", COMMANDS[i]->name);
    add_line(out, ".SS", g_string_append_c(title, ')')->str);
    for (const Option *option = group->options; option->name; option++) {
        g_autofree char *usage = option_usage(option);
        add_term(out, usage, option->help);
    }
}

void write_man_page(GString *out) {
    g_string_append(out, ".TH SIMPROF 1 \"\" \"simprof " SIMPROF_VERSION "\"\n.ad l\n.nh\n"
                         ".SH NAME\nsimprof \\- tell whether a sampling profile can be trusted\n"
                         ".SH SYNOPSIS\n.B simprof\n[COMMAND] [OPTIONS]\n.SH COMMANDS\n");
    g_string_append_printf(out, "The default is %s. Each command takes \\-\\-help.\n", COMMANDS[0]->name);
    for (size_t i = 0; i < COMMAND_COUNT; i++) add_command(out, COMMANDS[i]);
    g_string_append(out, ".SH OPTIONS\nDefaults are in brackets.\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        for (const OptionGroup *const *group = COMMANDS[i]->groups; *group; group++) add_group(out, *group, i);
    g_string_append(out, ".SH EXIT STATUS\n");
    add_term(out, "0", "Done.");
    add_term(out, "1", "Failed while running.");
    add_term(out, "2", "Bad usage or input.");
    add_term(out, "3", "A check came out negative.");
    add_term(out, "4", "A gate or a check was too weak to tell.");
    g_string_append(out, ".SH SEE ALSO\n.BR perf (1),\n.BR gnuplot (1),\nand the pages under share/doc/simprof.\n");
}
