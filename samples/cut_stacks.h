// Stacks that seem to have lost their outer frames to a profiler's limit on depth.
#pragma once

#include "samples/profile.h"

// Marks them in `cut`, by stack, and returns that depth, or 0.
size_t find_cut_stacks(const Profile *profile, bool *cut);
