// Validations as parts of a document.
#pragma once

#include "cli/options/model_options.h"
#include "experiments/validate/validate.h"

// Adds "machine" and "results". `validations` holds a Validation for each of the model's setups.
void put_validations(Report *report, const Model *model, const GPtrArray *validations);

// "agrees", "disagrees" or "inconclusive".
const char *verdict_name(Verdict verdict);

// Why a verdict is not "agrees", and what would help; else NULL. The caller frees it.
char *verdict_reason(const Validation *validation);
