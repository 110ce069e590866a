// What --flame draws.
#pragma once

#include "experiments/compare/compare.h"

#include <stdio.h>

// `runs` are Analysis, read with whole stacks.
void write_share_flame(FILE *file, const GPtrArray *runs, double confidence);

// The frames are compared as `request` compares the functions.
void write_change_flame(FILE *file, const GPtrArray *runs, CompareRequest request);
