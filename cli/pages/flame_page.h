// What --flame draws.
#pragma once

#include <glib.h>
#include <stdio.h>

// `runs` are Analysis, read with whole stacks.
void write_share_flame(FILE *file, const GPtrArray *runs, double confidence);
