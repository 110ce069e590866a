// A view is another question about the runs of `simulate`. It adds to their results, and has its own page and plot.
#pragma once

#include "cli/pages/render_context.h"
#include "experiments/correlation.h"

// What the views' options say. Each view sets its own.
typedef struct {
    Time window, deadline, hook_cost;
    uint64_t outer_depth;
    Ratio ratio;
} ViewSettings;

typedef struct {
    const char *option;    // that asks for it
    const char *companion; // an option that means nothing without it, or NULL
    const char *csv_rows;
    // Refuses what cannot work, before anything is simulated.
    bool (*read)(const Arguments *arguments, const Model *model, ViewSettings *settings, GError **error);
    bool (*show)(const RenderContext *render, ViewSettings settings, GError **error);
} View;

extern const OptionGroup VIEW_OPTIONS;
extern const View WINDOW_VIEW, SPECTRUM_VIEW, LATENCY_VIEW, CORRELATION_VIEW, TRACING_VIEW;

// Leaves `view` NULL where none is asked for. `is_drawn` is for a page that draws --function with no --plot.
bool choose_view(const Arguments *arguments, const Model *model, bool is_drawn, const View **view,
                 ViewSettings *settings, GError **error);
