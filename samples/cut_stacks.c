#include "samples/cut_stacks.h"

// No profiler's limit on depth is lower.
enum { SHALLOWEST_CUT = 30 };

// Cut stacks are the deepest, and start in a function where no shallower stack does.
size_t find_cut_stacks(const Profile *profile, bool *cut) {
    size_t count = profile->masses->len, deepest = 0, found = 0, shallower = 0;
    g_autofree uint32_t *depths = stacks_depths(profile->stacks);
    g_autofree Stack *roots = g_new0(Stack, count);
    g_autofree bool *is_whole = g_new0(bool, count);
    for (Stack stack = 1; stack < count; stack++) {
        Stack caller = stacks_caller(profile->stacks, stack);
        roots[stack] = caller == STACK_EMPTY ? stack : roots[caller];
        if (g_array_index(profile->masses, Mass, stack).samples > 0) deepest = MAX(deepest, depths[stack]);
    }
    for (Stack stack = 1; stack < count; stack++)
        if (depths[stack] < deepest && g_array_index(profile->masses, Mass, stack).samples > 0)
            is_whole[roots[stack]] = true, shallower++;
    for (Stack stack = 1; stack < count && deepest >= SHALLOWEST_CUT; stack++)
        found += cut[stack] = depths[stack] == deepest && !is_whole[roots[stack]];
    return found && shallower + found > 1 ? deepest : 0;
}
