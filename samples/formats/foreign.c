// Files that people bring and that no reader takes, each with the way to one that does.
#include "samples/formats/format.h"

#include <string.h>

enum { BYTES_LOOKED_AT = 512, LAST_PPROF_FIELD = 15, PPROF_FIELDS_LOOKED_AT = 8 };

#define PERF_DATA "a binary perf.data file. Convert it: perf script -i FILE > profile.txt"
#define PACKED "a compressed file, but not gzip. Unpack it first"

static const struct {
    const char *start, *advice;
} SIGNATURES[] = {
    {"PERFILE2", PERF_DATA},
    {"2ELIFREP", PERF_DATA},
    {"<?xml", "XML, perhaps a flame graph. Give the folded stacks that it was drawn from"},
    {"<!DOCTYPE", "a web page, perhaps a flame graph. Give the folded stacks that it was drawn from"},
    {"PK\3\4", PACKED},
    {"\x28\xb5\x2f\xfd", PACKED},
    {"\3757zXZ", PACKED},
    {"BZh9", PACKED},
};

static uint64_t read_varint(Window window, size_t *at) {
    uint64_t value = 0;
    for (int shift = 0; *at < window.length && shift < 64; shift += 7) {
        unsigned char byte = window.bytes[(*at)++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return value;
}

// pprof has no signature: it is a protocol buffer whose fields are numbered from 1, each a number or a run of bytes.
static bool is_pprof(Window window) {
    size_t at = 0;
    for (int field = 0; field < PPROF_FIELDS_LOOKED_AT && at < window.length; field++) {
        uint64_t key = read_varint(window, &at), value = read_varint(window, &at), type = key & 7;
        if (key >> 3 == 0 || key >> 3 > LAST_PPROF_FIELD || (type != 0 && type != 2)) return false;
        if (type == 2) at += MIN(value, window.length);
    }
    return true;
}

static bool is_binary(Window window) {
    for (size_t i = 0; i < MIN(window.length, BYTES_LOOKED_AT); i++)
        if ((unsigned char)window.bytes[i] <= '\b') return true;
    return false;
}

static const char *advice_for(Window start) {
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNATURES); i++)
        if (g_str_has_prefix(start.bytes, SIGNATURES[i].start)) return SIGNATURES[i].advice;
    const char *line_end = start.bytes + strcspn(start.bytes, "\r\n");
    if (is_binary(start) && is_pprof(start))
        return "a binary pprof profile. Convert it: go tool pprof -raw FILE | stackcollapse-go.pl > profile.folded";
    if (start.length > 3 && strcmp(start.bytes, "FLR") == 0)
        return "a Java Flight Recorder file. Convert it: jfrconv -o collapsed FILE profile.folded";
    if (memchr(start.bytes, '\0', MIN(start.length, (size_t)(line_end - start.bytes) + 1)))
        return "binary, or UTF-16 with no byte-order mark. Give perf script text, folded stacks or a .cpuprofile, as "
               "UTF-8";
    if (*line_end == '\r' && line_end[1] && !strchr(line_end, '\n') && *start.bytes != '{')
        return "text whose lines end in CR alone. Convert it: tr '\\r' '\\n'";
    return NULL;
}

bool profile_check_text(const char *file, Window start, GError **error) {
    const char *advice = advice_for(start);
    return !advice || fail_input(error, "%s: this is %s", file, advice);
}
