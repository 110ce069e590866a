// CSV (RFC 4180) from a document.
#pragma once

#include "cli/output/document.h"

#include <stdio.h>

// `path` names arrays within each other, as in "results.functions". Each element of the innermost is a row, with the
// plain values of those around it. An object within a row adds columns such as wilson_coverage.
void csv_write(FILE *file, json_object *document, const char *path);

// Text that a spreadsheet would run as a formula gets an apostrophe in front.
void csv_append_text(GString *out, const char *text);
