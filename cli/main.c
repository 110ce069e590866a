#include "cli/help.h"
#include "cli/output/progress_bar.h"
#include "cli/output/text.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_NEGATIVE = 3, EXIT_INCONCLUSIVE = 4, EXIT_SIGNALLED = 128 };

static void complain(const char *kind, const char *message) {
    g_autofree char *printable = text_printable(message);
    g_autoptr(GString) line = g_string_append(g_string_new("simprof: "), kind);
    // In a log it stays one line.
    if (isatty(STDERR_FILENO))
        text_wrap(line, message, 2);
    else
        g_string_append_printf(line, "%s\n", printable);
    fputs(line->str, stderr);
}

// What follows -- belongs to a recorded program.
static bool has_option(const char *const *words, const char *option) {
    while (*words && !g_str_equal(*words, "--") && !g_str_equal(*words, option)) words++;
    return g_strcmp0(*words, option) == 0;
}

// A reader such as `head` has all that it wants.
static bool flush_output(GError **error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE ||
           fail_run(error, "cannot write the result: %s", g_strerror(errno));
}

static int status_of(const Report *report) {
    return report->failure        ? EXIT_FAILURE
           : report->negative     ? EXIT_NEGATIVE
           : report->inconclusive ? EXIT_INCONCLUSIVE
                                  : EXIT_SUCCESS;
}

static bool run(const Command *command, const char *const *words, int *status, GError **error) {
    g_autoptr(Report) report = command_run(command, words, progress_bar_start(), error);
    bool delivered = report && !progress_bar_stop_signal() && report_deliver(report, error);
    progress_bar_erase();
    if (!delivered) {
        if (progress_bar_stop_signal()) *status = EXIT_SIGNALLED + progress_bar_stop_signal();
        return false;
    }
    if (report->page_is_aside) report_write(report, stderr);
    for (size_t i = 0; i < report->warnings->len; i++) complain("warning: ", report->warnings->pdata[i]);
    if (report->failure) complain("", report->failure);
    *status = status_of(report);
    if (!report->page_is_aside) report_write(report, stdout);
    return flush_output(error);
}

static bool answer(const char *const *words, int *status, GError **error) {
    if (has_option(words, "--version")) {
        puts("simprof " SIMPROF_VERSION);
        return flush_output(error);
    }
    bool wants_help = has_option(words, "--help") || has_option(words, "-h");
    if (g_strcmp0(*words, "help") == 0) {
        wants_help = true;
        words++;
    }
    const char *const *first = words;
    const Command *command = command_find(&words, error);
    if (!command) return false;
    if (!wants_help) return run(command, words, status, error);
    g_autoptr(GString) page = help_page(command, words == first);
    fputs(page->str, stdout);
    return flush_output(error);
}

int main(int count, char **words) {
    gsl_set_error_handler_off();
    // These come back as failed writes instead, so that drafts of files are cleared away.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    if (answer((const char *const *)words + (count > 0), &status, &error)) return status;
    if (status > EXIT_SIGNALLED) {
        bool records = count > 1 && g_str_equal(words[1], "record");
        complain("", records ? "interrupted; what was recorded is kept" : "interrupted; no file was changed");
        return status;
    }
    g_assert(error);
    complain("", error->message);
    return error->domain == SIMPROF_ERROR ? error->code : EXIT_FAILURE;
}
