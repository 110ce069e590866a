// gperftools' CPU profile: words of counts and addresses, then the process's memory map. Its pprof names them.
#include "samples/formats/format.h"

#include "base/converter.h"
#include "base/lines.h"

enum { HEADER_WORDS = 5, PERIOD_WORD = 3, MOST_DEPTH = 1 << 16 };

static uint64_t word_at(Window window, size_t index) {
    uint64_t word;
    memcpy(&word, window.bytes + index * sizeof word, sizeof word);
    return word;
}

// Each record is a count, a depth and the addresses. The last has a count of 0, and the header looks like one.
static bool skip_records(Input *input, double *period_ns, GError **error) {
    const size_t word = sizeof(uint64_t);
    for (bool first = true;; first = false) {
        Window window;
        if (!input_peek(input, word * (MOST_DEPTH + 2), &window, error)) return false;
        if (window.length < 2 * word || word_at(window, 1) > MIN(window.length / word - 2, MOST_DEPTH))
            return fail_input(error,
                              "%s: this gperftools profile is damaged or cut short; the program must exit "
                              "normally",
                              input_name(input));
        if (first) *period_ns = 1e3 * (double)word_at(window, PERIOD_WORD);
        input_consume(input, word * (2 + word_at(window, 1)));
        if (!first && word_at(window, 0) == 0) return true;
    }
}

// The first file in the map that is no library.
static char *find_program(Input *input, GError **error) {
    Lines lines = {.input = input};
    for (Line line; lines_next(&lines, &line, error);) {
        if (!line.start) {
            fail_input(error, "%s: this gperftools profile is cut short, and names no program", input_name(input));
            break;
        }
        const char *path = strstr(line.start, " /");
        if (!path || text_matches("\\.so(\\.[\\d.]+)?$", path)) continue;
        if (g_file_test(++path, G_FILE_TEST_IS_REGULAR)) return g_strdup(path);
        fail_input(error,
                   "%s: the names of its functions are in %.200s, which is missing. Put it back, or convert the "
                   "profile: google-pprof --collapsed PROGRAM FILE",
                   input_name(input), path);
        break;
    }
    return NULL;
}

static bool is_script(const char *path) {
    g_autoptr(Input) input = input_open(path, (Progress){0}, NULL);
    Window start;
    return input && input_peek(input, 2, &start, NULL) && g_str_has_prefix(start.bytes, "#!");
}

// gperftools' own pprof is a script, which Debian calls google-pprof. Later versions leave the job to Google's program.
static bool convert(const Input *input, const char *program, const char *path, Builder *builder, GError **error) {
    g_autofree char *renamed = g_find_program_in_path("google-pprof"), *plain = g_find_program_in_path("pprof");
    bool is_googles = plain && !is_script(plain);
    const char *googles[] = {"pprof", "-proto", "-symbolize=local", "-output=/dev/stdout", program, path, NULL};
    const char *own[] = {plain && !renamed ? "pprof" : "google-pprof", "--collapsed", program, path, NULL};
    g_autoptr(Converter) pprof = converter_start(is_googles ? googles : own, "google-perftools", input, error);
    return pprof &&
           converter_finish(
               pprof, (is_googles ? PPROF_FORMAT.read : folded_read_counts)(converter_output(pprof), builder, error),
               error);
}

static bool read_gperftools(Input *input, Builder *builder, GError **error) {
    g_autoptr(PlainFile) file = plain_file_new(input, "", error);
    g_autoptr(Input) copy = file && file->folder ? input_open(file->path, (Progress){0}, error) : NULL;
    if (!file || (file->folder && !copy)) return false;
    Profile *profile = builder->profile;
    if (!skip_records(copy ? copy : input, &profile->period_ns, error)) return false;
    g_autofree char *program = find_program(copy ? copy : input, error);
    if (!program) return false;
    if (!convert(input, program, file->path, builder, error)) return false;
    profile->profiler = "gperftools";
    return true;
}

static bool recognises_gperftools(Window start) {
    return start.length >= HEADER_WORDS * sizeof(uint64_t) && word_at(start, 0) == 0 && word_at(start, 1) == 3 &&
           word_at(start, 2) == 0;
}

const ProfileFormat GPERFTOOLS_FORMAT = {
    "a gperftools profile", .recognises = recognises_gperftools, .read = read_gperftools,
    .naming_advice = "Keep the program and its libraries as they were, with their symbols"};
