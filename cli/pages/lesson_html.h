// Lessons as one web page that needs no other file.
#pragma once

#include "cli/lessons/lesson.h"

// The report gives the progress, and takes any warning.
GString *lessons_as_html(const GPtrArray *lessons, Report *report, GError **error);
