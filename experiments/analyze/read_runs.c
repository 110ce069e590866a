#include "experiments/analyze/read_runs.h"

#include <omp.h>
#include <string.h>

// Each may take a converter, and the memory of a whole profile.
enum { MOST_READ_AT_ONCE = 8 };

typedef struct {
    Input *input; // kept open only where it cannot be opened again
    ProfileFamily family;
    GError *error;
} PendingFile;

typedef struct {
    const char *const *paths;
    const uint64_t *counts;
    ProfileRequest request;
    double confidence;
    Progress progress;
    GArray *pending;     // PendingFile
    GPtrArray *analyses; // NULL for a file that is still to be read
} Reader;

static void clear_pending(void *file) {
    input_close(((PendingFile *)file)->input);
    g_clear_error(&((PendingFile *)file)->error);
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

static bool read_file(const Reader *reader, size_t index, Progress progress) {
    PendingFile *file = &g_array_index(reader->pending, PendingFile, index);
    g_autoptr(Input) input =
        file->input ? g_steal_pointer(&file->input) : input_open(reader->paths[index], progress, &file->error);
    ProfileRequest request = reader->request;
    request.samples = reader->counts[index];
    if (input) reader->analyses->pdata[index] = analysis_read(input, &request, reader->confidence, &file->error);
    return !file->error;
}

// A signal ends a wait for a pipe only on the thread that takes it.
static int threads_for(const GArray *pending) {
    for (size_t i = 0; i < pending->len; i++)
        if (g_array_index(pending, PendingFile, i).input) return 1;
    int threads = MIN(omp_get_max_threads(), (int)pending->len);
    return CLAMP(threads, 1, MOST_READ_AT_ONCE);
}

// Several at a time. The error is that of the first file to have one, however the threads ran.
static bool read_files(const Reader *reader, bool but_folded, GError **error) {
    PendingFile *files = &g_array_index(reader->pending, PendingFile, 0);
    size_t count = reader->pending->len, failed = count;
    int threads = threads_for(reader->pending);
    size_t rounds = (count + threads - 1) / threads;
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(threads)
    for (size_t i = 0; i < count; i++) {
        if (reader->analyses->pdata[i] || (but_folded && files[i].family == FAMILY_FOLDED) ||
            i > __atomic_load_n(&failed, __ATOMIC_RELAXED))
            continue;
        size_t round = i / threads;
        if (!read_file(reader, i, progress_part(reader->progress, (double)round, (double)rounds)))
            __atomic_store_n(&failed, i, __ATOMIC_RELAXED);
    }
    for (size_t i = 0; i < count; i++) {
        if (!files[i].error) continue;
        g_propagate_error(error, g_steal_pointer(&files[i].error));
        return false;
    }
    return true;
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
    Reader reader = {paths, counts, request, confidence, progress, pending, analyses};
    if (!read_files(&reader, mixed, error)) return NULL;
    if (!mixed) return g_steal_pointer(&analyses);
    // Folded stacks have waited for the commands to be known.
    for (size_t i = 0; i < files; i++)
        if (g_array_index(pending, PendingFile, i).family == FAMILY_PERF)
            g_hash_table_foreach(run_at(analyses, i)->profile->thread_names, add_command, commands);
    return read_files(&reader, false, error) ? g_steal_pointer(&analyses) : NULL;
}
