// The error against the period, as the page draws it.
#pragma once

#include "cli/explore/controls.h"

// `around` is the middle period as text, or NULL for the sampler's own. The rest is as in CurveRequest.
json_object *period_curve(const Settings *settings, const char *around, const char *function, double budget,
                          Progress progress, GError **error);
