// Austin's text: a header of comments, then a line for each sample of each thread, "P12;T0:13;root;...;leaf 170". The
// number is the gap, and under --full "170,1,0" adds whether the thread was idle, and bytes.
#include "samples/formats/austin.h"

#include "base/lines.h"
#include "samples/formats/format.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_GAPS = 1 << 16 };
#define MOST_MICROSECONDS 1e15

Austin austin_start(Builder *builder) {
    return (Austin){builder, .gaps_us = g_array_new(false, false, sizeof(double))};
}

void austin_clear(Austin *austin) {
    g_array_unref(austin->gaps_us);
}

bool austin_read_setting(Austin *austin, const char *key, const char *value, GError **error) {
    if (strcmp(key, "duration") == 0) austin->builder->profile->duration_ns = 1e3 * (double)MAX(thread_id_of(value), 0);
    if (strcmp(key, "mode") != 0) return true;
    austin->skips_idle = strcmp(value, "cpu") == 0;
    return strcmp(value, "memory") != 0 || fail_input(error, "this is Austin's memory profile, " NOT_SAMPLES);
}

bool austin_add_sample(Austin *austin, CallPath path, Thread *thread, double gap_us, GError **error) {
    // A new thread joins the turn that is under way.
    thread->clock = thread->clock > 0 || austin->now_us == 0 ? thread->clock + gap_us : austin->now_us;
    austin->now_us = MAX(austin->now_us, thread->clock);
    if (gap_us < 0 || MAX(gap_us, austin->now_us) > MOST_MICROSECONDS)
        return fail_input(error, "a sample's time is negative, or over thirty years");
    if (austin->gaps_us->len < MOST_GAPS) g_array_append_val(austin->gaps_us, gap_us);
    return builder_add_sample(austin->builder, path, 1, thread,
                              austin->skips_idle ? NO_TIME : nanoseconds_of(thread->clock, 1e3), error);
}

// Its interval is a sleep, to which each sample's work adds, so the gaps tell the period.
void austin_finish(Austin *austin) {
    GArray *gaps = austin->gaps_us;
    if (gaps->len > 0)
        austin->builder->profile->period_ns = 1e3 * gsl_stats_median((double *)(void *)gaps->data, 1, gaps->len);
    austin->builder->profile->always_samples = !austin->skips_idle;
}

static bool refuse_line(GError **error) {
    return fail_input(error, "this line is damaged: Austin writes a sample as 'P12;T13;app.py:main:4 170'");
}

static bool read_sample(Austin *austin, Line line, GError **error) {
    Builder *builder = austin->builder;
    char *metrics = strrchr(line.start, ' '), *rest = line.start, *end;
    if (!metrics || !g_ascii_isdigit(metrics[1])) return refuse_line(error);
    *metrics = '\0';
    double gap_us = (double)g_ascii_strtoull(metrics + 1, &end, 10);
    char *process = strsep(&rest, ";"), *id = strsep(&rest, ";");
    if ((*end && *end != ',') || *process != 'P' || !id || *id != 'T') return refuse_line(error);
    // Some versions put the interpreter's number first, and some write the id in hexadecimal.
    id = strchr(id, ':') ? strchr(id, ':') + 1 : id + 1;
    int64_t tid = (int64_t)(g_ascii_strtoull(id, NULL, id[strspn(id, "0123456789")] ? 16 : 10) & INT64_MAX);
    Thread *thread = threads_find_named(builder->threads, thread_id_of(process + 1), tid, NULL, error);
    CallPath path = {.marks = g_str_has_prefix(end, ",1,") ? MARK_IDLE : 0};
    for (char *frame; (frame = strsep(&rest, ";"));) {
        // Version 2 puts each line after its frame, as L12.
        if (*frame == 'L' && frame[1] && !frame[1 + strspn(frame + 1, "0123456789")]) continue;
        path = builder_call(builder, path, builder_function(builder, frame, strlen(frame)));
    }
    return thread && austin_add_sample(austin, path, thread, gap_us, error);
}

static bool read_line(void *austin, Line line, GError **error) {
    line.start += strspn(line.start, " \t");
    if (*line.start != '#') return !*line.start || read_sample(austin, line, error);
    char *value = line.start + 1, *key = strsep(&value, ":");
    return !value || austin_read_setting(austin, g_strstrip(key), g_strstrip(value), error);
}

static bool read_austin(Input *input, Builder *builder, GError **error) {
    g_auto(Austin) austin = austin_start(builder);
    if (!lines_read_all(input, read_line, &austin, error)) return false;
    austin_finish(&austin);
    return true;
}

static bool recognises_austin(Window start) {
    return text_matches("\\A(\\s*+#[^\\n]*+\\n)*?\\s*(# austin: |P\\d+;T[[:xdigit:]:x]+[; ])", start.bytes);
}

const ProfileFormat AUSTIN_FORMAT = {"Austin's text", .recognises = recognises_austin, .read = read_austin};
