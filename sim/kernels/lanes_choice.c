#include "sim/kernels/lanes.h"

#include <glib.h>

extern const Lanes LANES_avx512, LANES_avx2, LANES_baseline;

const Lanes *const *lanes_available(void) {
#ifdef __x86_64__
    static const Lanes *const BUILT[] = {&LANES_avx512, &LANES_avx2, &LANES_baseline, NULL};
    if (!__builtin_cpu_supports("bmi2")) return BUILT + 2;
    return BUILT + (__builtin_cpu_supports("avx512f") ? 0 : __builtin_cpu_supports("avx2") ? 1 : 2);
#else
    static const Lanes *const BUILT[] = {&LANES_baseline, NULL};
    return BUILT;
#endif
}

const Lanes *lanes_chosen(void) {
    for (const Lanes *const *lanes = lanes_available(); *lanes; lanes++)
        if (g_strcmp0(g_getenv("SIMPROF_LANES"), (*lanes)->name) == 0) return *lanes;
    return *lanes_available();
}
