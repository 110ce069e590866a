// simulate's picture: for each sampler, the signal with its samples, estimates against truth, and many runs' intervals.
#pragma once

#include "cli/pages/render_context.h"

extern const Choices PANEL_CHOICES;

// `view` is the option that asks for another plot than this one, or NULL.
bool check_panels(const Arguments *arguments, const char *view, GError **error);
bool plot_simulation(const RenderContext *render, GError **error);
