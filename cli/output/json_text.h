// A document as indented JSON. Lazy rows go out one at a time, so the text is never held whole.
#pragma once

#include "cli/output/document.h"

#include <stdio.h>

void json_write(FILE *file, json_object *document);
