#pragma once

#include "cli/options/model_options.h"

extern const Command SIMULATE_COMMAND;

// All that the command does once it has read its model. Adds a Result for each setup to `results`.
bool simulate_model(const Arguments *arguments, Model *model, GPtrArray *results, Report *report, GError **error);
