// A workload as a stand-alone program, which any profiler of its language can see, and which times itself.
#pragma once

#include "base/choice.h"
#include "sim/setup.h"

extern const Choices LANGUAGE_CHOICES;

// Steps are written out one by one, and Java limits the size of a method.
enum { MOST_EMITTED_STEPS = 500, LONGEST_EMITTED_NAME = 2000 };

// Each function's name in the program starts so, which keeps it clear of every keyword and library.
#define SYMBOL_PREFIX "fn_"

static inline bool language_has_threads(const char *language) {
    return !g_str_equal(language, "javascript");
}

bool check_emittable(const Workload *workload, GError **error);

// The timeline says which shares it prints, and the setup gives its duration, phase, pace and seed. `language` is one
// of LANGUAGE_CHOICES. The caller frees the source.
char *emit_program(const IndexedTimeline *timeline, const Setup *setup, const char *language);
