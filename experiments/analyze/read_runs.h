// Several profiles, read so that their functions' names match.
#pragma once

#include "experiments/analyze/analyze.h"

// An Analysis for each of `paths`, which ends with NULL. `counts` has each file's ProfileRequest.samples.
GPtrArray *read_runs(const char *const *paths, ProfileRequest request, const uint64_t *counts, double confidence,
                     Progress progress, GError **error);
