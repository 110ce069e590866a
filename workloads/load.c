#include "workloads/load.h"

#include "base/embedded.h"
#include "workloads/recording.h"
#include "workloads/trace.h"
#include "workloads/workload_file.h"

#include <string.h>

enum { FIRST_LOOK = 1 << 14 };

static const Embedded BUILTINS[] = {
#include "workloads/builtin.inc"
};
const Choices BUILTIN_WORKLOADS = CHOICES(BUILTINS);

static bool add_inline_step(Workload *workload, char *text, GError **error) {
    char *equals = strrchr(g_strstrip(text), '=');
    if (!equals || equals == text)
        return fail_input(error, "'%s' should be NAME=TIME, as in hot=200us,rest=0.8ms", text);
    *equals = '\0';
    Distribution time;
    if (!parse_distribution(equals + 1, &time, error)) return fail_within(error, "%s: ", text);
    step_make_leaf(workload, workload_add_step(workload, NULL, g_strchomp(text)), time, (Activity){0});
    return true;
}

static Workload *read_inline(const char *source, GError **error) {
    g_autoptr(Workload) workload = workload_new(source);
    g_auto(GStrv) steps = g_strsplit(source, ",", -1);
    for (char **step = steps; *step; step++) {
        bool trailing_comma = !step[1] && !*g_strstrip(*step);
        if (trailing_comma || add_inline_step(workload, *step, error)) continue;
        g_prefix_error(error, "--workload: ");
        return NULL;
    }
    return g_steal_pointer(&workload);
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

// JSON is YAML too, so a workload file may also open with a brace. It has steps near its start, and no other file has.
static bool is_workload_file(const char *path, const char *start) {
    if (matches("\\A\\s*[[{]", start))
        return matches("\\A\\s*\\{", start) && !strstr(start, "\"traceEvents\"") &&
               matches("[{,]\\s*\"?(steps|instructions)\"?\\s*:\\s*\\[", start);
    return matches("(?i)\\.ya?ml(\\.gz)?$", path) ||
           matches("\\A(\\s*#.*\\n)*+\\s*(---|%YAML|- |[\"']?[-\\w]+[\"']?\\s*:\\s)", start) ||
           matches("(?m)^(steps|instructions|threads):\\s", start);
}

// py-spy writes its samples as spans, which are no exact truth.
static bool may_be_trace(const char *start) {
    if (!matches("\\A\\s*[[{]", start) || matches("\"cat\"\\s*:\\s*\"py-spy\"", start)) return false;
    return matches("\"(traceEvents|ph)\"", start) ||
           !matches("\"(nodes|head|samples|frames|meta|recording|\\$schema)\"\\s*:", start);
}

// A trace with no spans may still hold a profiler's samples. If it has neither, the first error stands.
static Workload *read_trace_or_its_samples(Input *input, const WorkloadRequest *request, GError **error) {
    g_autoptr(GError) as_trace = NULL;
    Workload *workload = trace_read(input, request->tid, &as_trace);
    if (!workload && as_trace->code == ERROR_INPUT && g_file_test(request->source, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(Input) again = input_open(request->source, request->progress, NULL);
        if (again) workload = recording_read(again, request->tid, request->inclusive, NULL);
    }
    if (!workload) g_propagate_error(error, g_steal_pointer(&as_trace));
    return workload;
}

static Workload *read_file(const WorkloadRequest *request, GError **error) {
    g_autoptr(Input) input = input_open(request->source, request->progress, error);
    Window window;
    if (!input || !input_peek(input, FIRST_LOOK, &window, error)) return NULL;
    g_autofree char *start = g_strndup(window.bytes, FIRST_LOOK);
    if (window.length == 0 || is_workload_file(request->source, start)) {
        g_autoptr(YamlFile) file = yaml_file_read(input, error);
        return file ? workload_from_yaml(file, error) : NULL;
    }
    if (may_be_trace(start)) return read_trace_or_its_samples(input, request, error);
    return recording_read(input, request->tid, request->inclusive, error);
}

static Workload *read_source(const WorkloadRequest *request, GError **error) {
    const char *source = request->source;
    size_t index;
    g_autoptr(GError) unknown = NULL;
    if (choose(&BUILTIN_WORKLOADS, "workload", source, &index, &unknown)) {
        const char *text = BUILTINS[index].text;
        g_autoptr(YamlFile) file = yaml_file_from_text(source, text, strlen(text), error);
        return file ? workload_from_yaml(file, error) : NULL;
    }
    if (request->no_files) return read_inline(source, error);
    if (g_file_test(source, G_FILE_TEST_EXISTS) || strcmp(source, "-") == 0) return read_file(request, error);
    if (strchr(source, '=')) return read_inline(source, error);
    if (strpbrk(source, "./")) return read_file(request, error);
    fail_input(error, "--workload: %s; or a file; or steps such as hot=200us,rest=800us", unknown->message);
    return NULL;
}

static bool finish(Workload *workload, const WorkloadRequest *request, GError **error) {
    if (workload_is_trace(workload))
        return !request->loop || fail_input(error, "--loop is for steps; a trace or a recording keeps its own timing");
    if (request->tid) return fail_input(error, "--tid picks a thread of a trace, and this workload is not one");
    if (request->loop && workload_is_instructions(workload))
        return fail_input(error, "--loop is for steps; a loop of instructions never waits");
    if (request->loop && workload_has_threads(workload))
        return fail_input(error, "--loop is for steps; give each of this workload's threads its own period");
    if (request->loop) workload->period = request->loop;
    return workload_finish(workload, error) || fail_within(error, "--workload %s: ", request->source);
}

Workload *workload_load(const WorkloadRequest *request, GError **error) {
    g_autoptr(Workload) workload = read_source(request, error);
    if (!workload || !finish(workload, request, error)) return NULL;
    blame_configure(workload, request->blame);
    return g_steal_pointer(&workload);
}
