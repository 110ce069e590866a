// One name for a function, however a profiler spells its frames: without the line, the offset or a mark such as _[k].
#pragma once

#include <glib.h>
#include <stdbool.h>

#define UNKNOWN_NAME "[unknown]"

typedef struct NameRules NameRules;

NameRules *name_rules_new(void);
void name_rules_free(NameRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameRules, name_rules_free)

// "parse (app.py:5)" gives "parse (app.py)", and "Lio/Pipe;::read_[j]" gives "io.Pipe.read". The caller frees it.
char *function_name(NameRules *rules, const char *frame);

// Whether a user who typed `asked` means this function: its whole name, its name without the file, or a pattern with *.
bool function_answers_to(const char *name, const char *asked);

// Whether it runs only where there is nothing to do.
bool function_is_idle(const char *name);
