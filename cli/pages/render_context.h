// What simulate's usual page and its views are rendered from, and the parts that they share.
#pragma once

#include "cli/options/model_options.h"
#include "cli/output/panels.h"
#include "cli/output/text.h"

enum { MOST_PLOTTED_SAMPLERS = 3 };

typedef struct {
    const Arguments *arguments;
    const Model *model;
    const GPtrArray *results; // Result
    json_object *documented;  // the document's "results", which views add to
    uint64_t trials;          // as the user gave them, or 0
    size_t top;               // how many functions to show, or 0 for a screenful
    Progress progress;
    Report *report;
} RenderContext;

static inline const Result *render_result(const RenderContext *render, size_t index) {
    return render->results->pdata[index];
}

// A result's part of the document, and of the progress.
json_object *render_document(const RenderContext *render, size_t index);
Progress render_progress(const RenderContext *render, size_t index);

// How many samplers the plot shows. Warns where that is not all.
size_t render_plotted(const RenderContext *render);

// The function to follow: --function, or the one that the first troubled sampler gets most wrong.
size_t render_function(const RenderContext *render, const Result *result);

// Such as "fixed, every 1 ms". The caller frees it.
char *sampling_words(const Setup *setup);

// The workload, then what was done with it.
void render_heading(const RenderContext *render, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds "Under SAMPLER, FINDING." to a conclusion. Where the sampler before had the same finding, they share it.
void add_under(GString *words, const Setup *setup, const char *format, ...) G_GNUC_PRINTF(3, 4);

// How many functions a sampler's section of a table has room for.
size_t render_most_rows(const RenderContext *render);

// Starts a sampler's section of a table, with a note after its name.
void render_section(const RenderContext *render, Table *table, size_t index, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
