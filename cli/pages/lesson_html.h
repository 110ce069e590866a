// Lessons as one web page that needs no other file.
#pragma once

#include "cli/lessons/lesson.h"

GString *lessons_as_html(const GPtrArray *lessons, Progress progress, GError **error);
