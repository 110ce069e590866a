// validate's document, page and plot.
#pragma once

#include "cli/options/model_options.h"
#include "experiments/validate/validate.h"

// Adds "machine" and "results". `validations` holds a Validation for each of the model's setups.
void put_validations(Report *report, const Model *model, const GPtrArray *validations);

// "agrees", "disagrees" or "inconclusive".
const char *verdict_name(Verdict verdict);

// Why a verdict is not "agrees", and what would help; else NULL. The caller frees it.
char *verdict_reason(const Validation *validation);

// Each Validation shows its `top` functions.
void write_validate_page(Report *report, const Model *model, const ValidationRequest *request,
                         const GPtrArray *validations, size_t top);

// A row for each Validation: both distributions as histograms, and cumulatively.
void plot_validations(Plot *plot, const Workload *workload, const GPtrArray *validations);
