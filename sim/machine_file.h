// The file that simprof calibrate writes and --machine reads.
#pragma once

#include "base/input.h"
#include "sim/machine.h"

bool machine_read(const char *path, Machine *machine, GError **error);
bool machine_read_from(Input *input, Machine *machine, GError **error);

// What machine_read reads. The caller frees it.
char *machine_text(const Machine *machine);
