// perf's own file, read through perf script, which alone can name its addresses.
#include "samples/formats/format.h"

#include "base/converter.h"

static bool read_perf_data(Input *input, Builder *builder, GError **error) {
    g_autoptr(PlainFile) file = plain_file_new(input, "", error);
    if (!file) return false;
    const char *words[] = {"perf", "script", "--input", file->path, "--show-lost-events", "--ns", "--fields",
                           builder->lines ? "+pid,+srcline" : "+pid,-symoff",
                           // Most of perf's time goes on callers.
                           builder->needs_callers ? NULL : "--max-stack=1", NULL};
    g_autoptr(Converter) perf = converter_start(words, "linux-perf", input, error);
    if (!perf || !converter_finish(perf, PERF_SCRIPT_FORMAT.read(converter_output(perf), builder, error), error))
        return false;
    if (!builder->profile->profiler) builder->profile->profiler = "perf";
    return true;
}

static bool recognises_perf_data(Window start) {
    return g_str_has_prefix(start.bytes, "PERFILE2") || g_str_has_prefix(start.bytes, "2ELIFREP");
}

const ProfileFormat PERF_DATA_FORMAT = {"a perf.data file", FAMILY_PERF, .has_events = true,
                                        .recognises = recognises_perf_data, .read = read_perf_data};
