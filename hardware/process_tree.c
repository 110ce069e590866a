#include "hardware/process_tree.h"

#include <string.h>
#include <unistd.h>

// Fields of /proc/PID/stat, counted from the one after the name.
enum { STAT_USER = 11, STAT_KERNEL, STAT_CHILDREN_USER, STAT_CHILDREN_KERNEL, STAT_FIELDS };

// Each thread lists the children that it started.
static void add_children(pid_t parent, pid_t skipped, GArray *tree) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", parent);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "children", NULL), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL)) continue;
        char *next = text;
        for (pid_t child; (child = (pid_t)g_ascii_strtoll(next, &next, 10)) > 0;)
            if (child != skipped) g_array_append_val(tree, child);
    }
}

GArray *process_tree(pid_t root, pid_t skipped) {
    GArray *tree = g_array_new(false, false, sizeof(pid_t));
    g_array_append_val(tree, root);
    for (size_t i = 0; i < tree->len; i++) add_children(g_array_index(tree, pid_t, i), skipped, tree);
    return tree;
}

CpuTime processes_cpu_time(const pid_t *processes, size_t count) {
    double tick_ns = 1e9 / (double)sysconf(_SC_CLK_TCK);
    CpuTime sum = {0};
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/proc/%d/stat", processes[i]), *text = NULL;
        const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
        g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", 0);
        if (g_strv_length(fields) < STAT_FIELDS) continue; // it has just ended
        for (size_t field = STAT_USER; field < STAT_FIELDS; field++)
            *(field == STAT_USER || field == STAT_CHILDREN_USER ? &sum.user_ns : &sum.kernel_ns) +=
                g_ascii_strtod(fields[field], NULL) * tick_ns;
    }
    return sum;
}
