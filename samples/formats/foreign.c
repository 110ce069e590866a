// Files that people bring and that no reader takes, each with the way to one that does.
#include "samples/formats/format.h"

#include <string.h>

enum { BYTES_LOOKED_AT = 4096 };

#define TRACED ", which counts or times calls and takes no samples"

// Patterns are of a file's first bytes, in which a NUL stands as \x7f.
static const struct {
    const char *pattern, *advice;
} KINDS[] = {
    {"<\\?xml[^>]*>\\s*<trace-query-result", "an export of Instruments. Fold it: inferno-collapse-xctrace FILE"},
    {"<(\\?xml|svg)", "XML, perhaps a flame graph. Give the folded stacks that it was drawn from"},
    {"<(?i:!DOCTYPE|html)", "a web page, perhaps a flame graph. Give the folded stacks that it was drawn from"},
    {"PK\\x03\\x04|\\x28\\xb5\\x2f\\xfd|\\xfd7zXZ|BZh\\d1AY|\\x04\\x22\\x4d\\x18",
     "a compressed file, but not gzip. Unpack it first"},
    {"\\x7fELF", "a program or a core dump. Give a profile of it"},
    {"\\x04\\x08\\{", "stackprof's binary dump. Convert it: stackprof --json FILE > profile.json"},
    {"MOJ[\\x05-\\x08]", "a later version of Austin's MOJO. Convert it: mojo2austin FILE profile.txt"},
    {"rbspy\\d\\d\\n",
     "rbspy's raw recording. Convert it: rbspy report --format speedscope --input FILE --output profile.json"},
    {"Nettrace", ".NET's nettrace, which simprof does not read. Record with perf, and DOTNET_PerfMapEnabled=1"},
    {"SIMPLEPERF", "simpleperf's report. Convert its perf.data: report_sample.py -i perf.data > profile.txt"},
    {"gmon[\\x01\\x7f]", "gprof's gmon.out, which simprof does not read. Record with perf"},
    {"v8-version,", "V8's --prof log. Record with node --cpu-prof"},
    {"Analysis of sampling ", "the report of macOS's sample. Fold it: inferno-collapse-sample FILE"},
    {"# callgrind format|version: 1\\s+creator: |(desc: [^\\n]*\\n)+cmd: [^\\n]*\\nevents:",
     "Callgrind's or Cachegrind's format" TRACED},
    {"[{\\xfb][)\\xa9]\\x03[zZ\\xda\\xfa]", "the output of Python's cProfile" TRACED ". Record with py-spy"},
    {"heap profile: |heap_v2/|desc: [^\\n]*\\ncmd: [^\\n]*\\ntime_unit: |memray\\x7f", "a heap profile, " NOT_SAMPLES},
    {"--- (mutex|contention)", "a lock or block profile, " NOT_SAMPLES},
    {"goroutine (profile: |\\d+ \\[)",
     "a list of goroutines, which is one moment and no series of samples. Give a CPU profile"},
    {"go 1\\.\\d+ trace", "Go's execution trace. Give a CPU profile"},
    {"(?s)\\s*\\{\\s*\"head\"\\s*:.*\"selfSize\"", "V8's heap profile, " NOT_SAMPLES ". Record with --cpu-prof"},
    {"\\s*\\{\\s*\"snapshot\"\\s*:", "V8's heap snapshot, " NOT_SAMPLES ". Record with --cpu-prof"},
    {"(#[^\\n]*\\n)*# Samples: [^\\n]* of event ",
     "the text of perf report, which rounds its counts. Give the perf.data file"},
};

static const char *advice_for(Window start) {
    size_t length = MIN(start.length, BYTES_LOOKED_AT);
    g_autofree char *text = g_memdup2(start.bytes, length + 1);
    for (size_t i = 0; i < length; i++)
        if (!text[i]) text[i] = '\x7f';
    text[length] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (g_regex_match_simple(KINDS[i].pattern, text, G_REGEX_RAW | G_REGEX_ANCHORED, 0)) return KINDS[i].advice;
    const char *line_end = start.bytes + strcspn(start.bytes, "\r\n");
    if (memchr(start.bytes, '\0', MIN(start.length, (size_t)(line_end - start.bytes) + 1)))
        return "binary, or UTF-16 with no byte-order mark. simprof analyze --help lists the profiles that it reads; "
               "save "
               "text as UTF-8";
    if (*line_end == '\r' && line_end[1] && !strchr(line_end, '\n') && !strchr("{[", *start.bytes))
        return "text whose lines end in CR alone. Convert it: tr '\\r' '\\n'";
    return NULL;
}

bool refuse_foreign(const char *file, Window start, GError **error) {
    const char *advice = advice_for(start);
    return !advice || fail_input(error, "%s: this is %s", file, advice);
}
