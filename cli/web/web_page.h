// A web page that needs no other file: the style and the scripts of this folder are compiled in, and written into it.
#pragma once

#include "cli/output/document.h"

// A file of this folder.
const char *web_file(const char *name);

// `body` is HTML. `script` is the page's own, which follows the drawing code and finds `data` in the element "data".
// No other script can run in the page.
GString *web_page(const char *title, const char *body, const char *script, json_object *data);

// Adds HTML in which the values of %s are escaped.
void add_markup(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
