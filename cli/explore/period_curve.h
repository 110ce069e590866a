// One function's error against the period, as `sweep` finds it: by theory where there is one, and else by trials.
#pragma once

#include "cli/explore/controls.h"

// The periods reach from a third of `around` to three times it; it is NULL for the sampler's own. Where the trials
// would take over `budget` of work, the curve has fewer of them, or no points.
json_object *period_curve(const Settings *settings, const char *around, const char *function, double budget,
                          Progress progress, GError **error);
