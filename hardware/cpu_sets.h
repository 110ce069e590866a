// Which CPUs this thread may run on.
#pragma once

#include "base/error.h"

#include <stdint.h>

uint32_t usable_cpus(void);

// Keeps this thread, and those that it starts, to the CPUs that a file lists as sysfs does: 0-7,16. Where there is no
// such file it does nothing. False if the thread may use none of them.
bool keep_to_listed_cpus(const char *path);
