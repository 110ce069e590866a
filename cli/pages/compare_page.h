// A comparison in words.
#pragma once

#include "cli/output/report.h"
#include "cli/pages/recording.h"
#include "experiments/compare.h"

// The table has the first `shown` functions.
void write_compare_page(Report *report, GPtrArray *const sides[SIDE_COUNT], const Comparison *comparison, size_t shown,
                        double confidence);

// What a suspected lock means for the comparison. The caller frees it.
char *lock_words(const Comparison *comparison);
