// simulate's usual page and plot.
#pragma once

#include "cli/pages/render_context.h"

void write_simulate_page(const RenderContext *render);

// For each sampler: the signal with its samples, a histogram of estimates, many runs' intervals, and each function's
// mean.
bool plot_simulation(const RenderContext *render, GError **error);

extern const Choices PANEL_CHOICES;

// `view` is the option that asks for another plot than this one, or NULL.
bool check_panels(const Arguments *arguments, const char *view, GError **error);
