// simulate's table and the notes around it.
#pragma once

#include "cli/pages/scene.h"

void write_simulate_page(const Scene *scene);
