#include "cli/help.h"
#include "cli/output/progress_bar.h"
#include "cli/output/text.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_NEGATIVE = 3, EXIT_INCONCLUSIVE = 4 };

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

static GString *answer(const char *const *words, int *status, GError **error) {
    if (has_option(words, "--version")) return g_string_new("simprof " SIMPROF_VERSION "\n");
    bool wants_help = has_option(words, "--help") || has_option(words, "-h");
    if (g_strcmp0(*words, "help") == 0) {
        wants_help = true;
        words++;
    }
    const char *const *first = words;
    const Command *command = command_find(&words, error);
    if (!command) return NULL;
    if (wants_help) return help_page(command, words == first);

    g_autoptr(Report) report = command_run(command, words, progress_bar_start(), error);
    GString *out = report && !progress_bar_stop_signal() ? report_deliver(report, error) : NULL;
    progress_bar_erase();
    if (out && report->page_is_aside) {
        fputs(out->str, stderr);
        g_string_truncate(out, 0);
    }
    for (size_t i = 0; out && i < report->warnings->len; i++) complain("warning: ", report->warnings->pdata[i]);
    if (out && report->failure) complain("", report->failure);
    if (out)
        *status = report->failure        ? EXIT_FAILURE
                  : report->negative     ? EXIT_NEGATIVE
                  : report->inconclusive ? EXIT_INCONCLUSIVE
                                         : EXIT_SUCCESS;
    return out;
}

static bool print(const GString *out, GError **error) {
    if (fwrite(out->str, 1, out->len, stdout) == out->len && fflush(stdout) == 0) return true;
    // A reader such as `head` has all that it wants.
    return errno == EPIPE || fail_run(error, "cannot write the result: %s", g_strerror(errno));
}

int main(int count, char **words) {
    gsl_set_error_handler_off();
    // These come back as failed writes instead, so that drafts of files are cleared away.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    g_autoptr(GString) out = answer((const char *const *)words + (count > 0), &status, &error);
    if (!out && progress_bar_stop_signal()) {
        bool records = count > 1 && g_str_equal(words[1], "record");
        complain("", records ? "interrupted; what was recorded is kept" : "interrupted; no file was changed");
        return 128 + progress_bar_stop_signal();
    }
    if (out && print(out, &error)) return status;
    g_assert(error);
    complain("", error->message);
    return error->domain == SIMPROF_ERROR ? error->code : EXIT_FAILURE;
}
