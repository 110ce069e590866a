// simulate's table and the notes around it.
#pragma once

#include "cli/pages/render_context.h"

void write_simulate_page(const RenderContext *render);
