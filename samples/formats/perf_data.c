// perf's own file, read through perf script, which alone can name its addresses.
#include "samples/formats/format.h"

#include "base/converter.h"
#include "samples/formats/record_note.h"
#include "samples/timing.h"

// In a brief run some timers never fire, so the samples alone may not show the sampler or its rate.
static void take_note(Builder *builder, const RecordNote *note) {
    Profile *profile = builder->profile;
    const char *tid = builder->request->tid;
    profile->staggered_timers = MOST_STAGGERED_TIMERS;
    builder_weigh_equally(builder, profile->period_ns = note->period_ns);
    // The time that no sample accounts for could be that of any group of threads, but not that of one long one.
    if (tid && strspn(tid, "0123456789:/") == strlen(tid)) return;
    profile->cpu_time_ns = fmax(note->cpu_time_ns - builder->unchosen * note->period_ns, 0);
    profile->cpu_time_error_ns = note->cpu_time_error_ns;
    profile->kernel_time_ns = builder->unchosen > 0 ? 0 : note->kernel_time_ns;
}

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
    RecordNote note;
    if (record_note_read(file->path, &note)) take_note(builder, &note);
    return true;
}

static bool recognises_perf_data(Window start) {
    return g_str_has_prefix(start.bytes, "PERFILE2") || g_str_has_prefix(start.bytes, "2ELIFREP");
}

const ProfileFormat PERF_DATA_FORMAT = {"a perf.data file", FAMILY_PERF, .has_events = true,
                                        .recognises = recognises_perf_data, .read = read_perf_data};
