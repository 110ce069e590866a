#include "samples/formats/record_note.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define OPENING "\nsimprof record:"

enum { LONGEST_NOTE = 256, FIELDS = 4 };

static const char *const KEYS[FIELDS] = {" period_ns=", " cpu_time_ns=", " cpu_time_error_ns=", " kernel_time_ns="};

bool record_note_append(const char *path, const RecordNote *note, GError **error) {
    const double values[FIELDS] = {note->period_ns, note->cpu_time_ns, note->cpu_time_error_ns, note->kernel_time_ns};
    g_autoptr(GString) line = g_string_new(OPENING);
    for (size_t i = 0; i < FIELDS; i++) g_string_append_printf(line, "%s%.0f", KEYS[i], values[i]);
    FILE *file = fopen(path, "ae");
    bool written = file && fprintf(file, "%s\n", line->str) > 0;
    return (file && fclose(file) == 0 && written) || fail_run(error, "cannot write '%s': %s", path, g_strerror(errno));
}

bool record_note_read(const char *path, RecordNote *note) {
    char tail[LONGEST_NOTE + 1] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file) return false;
    size_t length = fseek(file, -LONGEST_NOTE, SEEK_END) == 0 ? fread(tail, 1, LONGEST_NOTE, file) : 0;
    fclose(file);
    const char *line = memmem(tail, length, OPENING, strlen(OPENING));
    double values[FIELDS];
    for (size_t i = 0; i < FIELDS; i++) {
        const char *key = line ? strstr(line, KEYS[i]) : NULL;
        if (!key) return false;
        values[i] = (double)g_ascii_strtoull(key + strlen(KEYS[i]), NULL, 10);
    }
    *note = (RecordNote){values[0], values[1], values[2], values[3]};
    return note->period_ns > 0;
}
