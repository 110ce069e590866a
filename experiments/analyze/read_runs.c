#include "experiments/analyze/read_runs.h"

#include <string.h>

typedef struct {
    Input *input; // kept open only where it cannot be opened again
    ProfileFamily family;
} PendingFile;

static void clear_pending(void *file) {
    input_close(((PendingFile *)file)->input);
}

// Where perf's recordings meet folded stacks, all are read alike; see ProfileRequest.perf_commands.
static bool look_ahead(const char *const *paths, GArray *pending, bool *mixed, Progress progress, GError **error) {
    bool seen[FAMILY_FOLDED + 1] = {false};
    for (size_t i = 0; pending->len > 1 && i < pending->len; i++) {
        PendingFile *file = &g_array_index(pending, PendingFile, i);
        file->input = input_open(paths[i], progress_part(progress, (double)i, pending->len), error);
        if (!file->input || !profile_family(file->input, &file->family, error)) return false;
        if (strcmp(paths[i], "-") != 0 && g_file_test(paths[i], G_FILE_TEST_IS_REGULAR))
            g_clear_pointer(&file->input, input_close);
        seen[file->family] = true;
    }
    *mixed = seen[FAMILY_PERF] && seen[FAMILY_FOLDED];
    return true;
}

// stackcollapse-perf writes a space as an underscore.
static void add_command(void *name, G_GNUC_UNUSED void *value, void *commands) {
    g_hash_table_add(commands, g_strdelimit(g_strdup(name), " ", '_'));
}

GPtrArray *read_runs(const char *const *paths, ProfileRequest request, const uint64_t *counts, double confidence,
                     Progress progress, GError **error) {
    size_t files = g_strv_length((char **)paths);
    g_autoptr(GArray) pending = g_array_set_size(g_array_new(false, true, sizeof(PendingFile)), files);
    g_array_set_clear_func(pending, clear_pending);
    bool mixed;
    if (!look_ahead(paths, pending, &mixed, progress, error)) return NULL;
    g_autoptr(GHashTable) commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    request.perf_commands = mixed ? commands : NULL;
    g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    g_ptr_array_set_size(analyses, (int)files);
    // Folded stacks wait for a second pass, by which the commands are known.
    for (size_t turn = 0; turn < 2 * files; turn++) {
        size_t i = turn < files ? turn : turn - files;
        PendingFile *file = &g_array_index(pending, PendingFile, i);
        if ((mixed && file->family == FAMILY_FOLDED) != (turn >= files)) continue;
        g_autoptr(Input) input = file->input
                                     ? g_steal_pointer(&file->input)
                                     : input_open(paths[i], progress_part(progress, (double)i, (double)files), error);
        request.samples = counts[i];
        Analysis *analysis = analyses->pdata[i] = input ? analysis_read(input, &request, confidence, error) : NULL;
        if (!analysis) return NULL;
        if (file->family == FAMILY_PERF) g_hash_table_foreach(analysis->profile->thread_names, add_command, commands);
    }
    return g_steal_pointer(&analyses);
}
