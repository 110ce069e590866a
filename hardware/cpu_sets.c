#include "hardware/cpu_sets.h"

#include <sched.h>

uint32_t usable_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : g_get_num_processors();
}

bool keep_to_listed_cpus(const char *path) {
    g_autofree char *list = NULL;
    cpu_set_t allowed, kept;
    if (!g_file_get_contents(path, &list, NULL, NULL) || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return true;
    CPU_ZERO(&kept);
    for (char *next = list; g_ascii_isdigit(*next); next += *next == ',') {
        uint64_t first = g_ascii_strtoull(next, &next, 10),
                 last = *next == '-' ? g_ascii_strtoull(next + 1, &next, 10) : first;
        for (uint64_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &kept);
    }
    return sched_setaffinity(0, sizeof kept, &kept) == 0;
}
