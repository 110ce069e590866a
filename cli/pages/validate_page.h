// The page that validate prints.
#pragma once

#include "cli/pages/validate_document.h"

// Each Validation shows its `top` functions.
void write_validate_page(Report *report, const Model *model, const ValidationRequest *request,
                         const GPtrArray *validations, size_t top);
