#include "cli/output/report.h"

#include "cli/output/csv.h"
#include "cli/output/json_text.h"
#include "cli/output/text.h"

#include <string.h>

Report *report_new(const char *command, Progress progress) {
    Report *report = g_new(Report, 1);
    *report = (Report){.progress = progress,
                       .document = json_object_new_object(),
                       .page = g_string_new(NULL),
                       .warnings = g_ptr_array_new_with_free_func(g_free),
                       .files = g_ptr_array_new_with_free_func((GDestroyNotify)output_file_free)};
    put_text(report->document, "version", SIMPROF_VERSION);
    put_text(report->document, "command", command);
    report->settings = put_object(report->document, "settings");
    return report;
}

void report_free(Report *report) {
    if (!report) return;
    json_object_put(report->document);
    g_string_free(report->page, true);
    g_free(report->failure);
    plot_free(report->plot);
    g_ptr_array_unref(report->warnings);
    g_ptr_array_unref(report->files);
    g_free(report);
}

static void leave_gap(Report *report) {
    if (report->page->len > 0) g_string_append_c(report->page, '\n');
}

void report_line(Report *report, const char *format, ...) {
    g_autofree char *text = FORMATTED(format);
    text_wrap(report->page, text, 0);
}

void report_paragraph(Report *report, const char *format, ...) {
    g_autofree char *text = FORMATTED(format);
    leave_gap(report);
    text_wrap(report->page, text, 0);
}

void report_table(Report *report, const Table *table) {
    leave_gap(report);
    table_render(table, report->page);
}

void report_conclusion(Report *report, const char *text) {
    put_text(report->document, "conclusion", text);
    report_paragraph(report, "%s", text);
}

void report_command(Report *report, const char *command) {
    g_string_append_printf(report->page, "  %s\n", command);
}

void report_warning(Report *report, const char *format, ...) {
    g_ptr_array_add(report->warnings, FORMATTED(format));
}

FILE *report_open_file(Report *report, const char *option, const char *path, GError **error) {
    OutputFile *file = output_file_open(path, error);
    if (!file) {
        g_prefix_error(error, "--%s: ", option);
        return NULL;
    }
    g_ptr_array_add(report->files, file);
    report->page_is_aside |= strcmp(path, "-") == 0;
    return file->stream;
}

static bool draw(Report *report, GError **error) {
    if (report->plot->script->len == 0) {
        report_warning(report, "there is nothing to plot");
        return true;
    }
    g_autoptr(GString) picture = plot_render(report->plot, error);
    if (!picture) return false;
    if (report->plot->in_terminal) {
        g_auto(GStrv) lines = g_strsplit(g_strchomp(picture->str), "\n", -1);
        for (char **line = lines; *line; line++) g_string_append_printf(report->page, "%s\n", g_strchomp(*line));
        return true;
    }
    FILE *file = report_open_file(report, "plot", report->plot->path, error);
    if (file) fwrite(picture->str, 1, picture->len, file);
    return file != NULL;
}

void report_write(const Report *report, FILE *file) {
    if (report->format == FORMAT_TABLE) fputs(report->page->str, file);
    if (report->format == FORMAT_CSV) csv_write(file, report->document, report->csv_rows);
    if (report->format == FORMAT_JSON) json_write(file, report->document);
}

char *report_text(const Report *report) {
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    report_write(report, file);
    fclose(file);
    return text;
}

bool report_deliver(Report *report, GError **error) {
    if (report->plot && !draw(report, error)) return false;
    // All are flushed first, so that a full disk replaces none of them.
    for (size_t i = 0; i < report->files->len; i++)
        if (!output_file_flush(report->files->pdata[i], error)) return false;
    for (size_t i = 0; i < report->files->len; i++)
        if (!output_file_commit(report->files->pdata[i], error)) return false;
    return true;
}
