#include "cli/options/output_paths.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const OUTPUTS[] = {"plot", "per-trial", "samples-out", "folded", "flame", "output", "html"};
static const char *const INPUTS[] = {"workload", "machine", "before", "after", "expect"};

// A pipe or a device loses nothing by being named twice.
static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return S_ISREG(file->st_mode) && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
           file->st_dev == other.st_dev && file->st_ino == other.st_ino;
}

static bool is_among(const struct stat *file, const char *const *values) {
    for (; values && *values; values++) {
        g_auto(GStrv) paths = listed_paths(*values);
        for (char **path = paths; *path; path++)
            if (is_same_file(file, *path)) return true;
    }
    return false;
}

static bool is_input(const Arguments *arguments, const char *path) {
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0) return false;
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++)
        if (is_among(&file, argument_all(arguments, INPUTS[i]))) return true;
    return is_among(&file, arguments_operands(arguments));
}

// The path without links, of a file that need not exist yet. NULL for a pipe or a device.
static char *place_of(const char *path) {
    char real[PATH_MAX];
    if (strcmp(path, "-") == 0) return g_strdup(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_file_test(path, G_FILE_TEST_IS_REGULAR) && realpath(path, real) ? g_strdup(real) : NULL;
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    return realpath(folder, real) ? g_build_filename(real, name, NULL) : NULL;
}

bool check_output_paths(const Arguments *arguments, bool is_table, GError **error) {
    g_autoptr(GHashTable) option_of_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(OUTPUTS); i++) {
        const char *option = OUTPUTS[i], *path = argument_text(arguments, option);
        if (!path) continue;
        if (strcmp(path, "-") == 0 && !is_table)
            return fail_input(error, "--%s - would spoil the %s on standard output; give it a file", option,
                              argument_text(arguments, "format"));
        if (is_input(arguments, path))
            return fail_input(error, "--%s: '%s' is an input of this command; give another name", option, path);
        g_autofree char *place = place_of(path);
        const char *other = place ? g_hash_table_lookup(option_of_place, place) : NULL;
        if (other)
            return fail_input(error, "--%s and --%s both name '%s'; give each its own file", other, option, path);
        if (place) g_hash_table_insert(option_of_place, g_steal_pointer(&place), (char *)option);
    }
    return true;
}
