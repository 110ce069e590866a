// Profiles as folded stacks, for other viewers. They need Profile.whole_masses.
#pragma once

#include "samples/profile.h"

#include <stdio.h>

// A line for each stack, "root;...;leaf COUNT", in sorted order. The profiles are pooled or, where only the first
// `before` of them are before a change, each line has a count for each side.
void fold_profiles(FILE *file, const Profile *const *profiles, size_t count, size_t before);
