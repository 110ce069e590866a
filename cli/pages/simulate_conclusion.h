// The end of simulate's page: what the results mean, and the commands that cure them.
#pragma once

#include "cli/pages/render_context.h"

bool conclude_simulation(const RenderContext *render, GError **error);
