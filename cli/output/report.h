// What a command has to say: its document, the page that people read, a plot and files.
#pragma once

#include "base/progress.h"
#include "cli/output/document.h"
#include "cli/output/output_file.h"
#include "cli/output/plot.h"
#include "cli/output/table.h"

typedef enum { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV } Format;

typedef struct {
    Format format;
    Progress progress;     // hand this to long work
    json_object *document; // starts with version, command and settings
    json_object *settings; // what reproduces the result
    const char *csv_rows;  // see csv_write
    GString *page;
    Plot *plot;          // NULL unless one was asked for
    GPtrArray *warnings; // for standard error
    GPtrArray *files;    // OutputFile
    bool page_is_aside;  // a file has standard output, so the page goes to standard error
    bool negative;       // a check came out negative: exit status 3
    bool inconclusive;   // a gate or a check was too weak to tell: exit status 4
    char *failure;       // what went wrong though there is a result: exit status 1
} Report;

Report *report_new(const char *command, Progress progress);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// These add to the page, wrapped to the screen and made printable. A paragraph has a blank line before it.
void report_line(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_paragraph(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_table(Report *report, const Table *table);

// The last paragraph, which is also the document's "conclusion".
void report_conclusion(Report *report, const char *text);

// A command on a line of its own, however long, so that it can be pasted.
void report_command(Report *report, const char *command);

void report_warning(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A file that replaces any older one only when the whole command has succeeded. `option` is named in errors.
FILE *report_open_file(Report *report, const char *option, const char *path, GError **error);

// What goes to standard output, in the report's format.
void report_write(const Report *report, FILE *file);
char *report_text(const Report *report);

// Draws the plot, and puts the files in place.
bool report_deliver(Report *report, GError **error);
