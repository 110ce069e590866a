#include "workloads/load.h"

#include "base/embedded.h"
#include "workloads/trace.h"
#include "workloads/workload_file.h"

#include <string.h>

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

// JSON is YAML too, so a workload file may also open with a brace. It has steps near its start, and a trace has none.
static bool is_trace(const char *start) {
    start += strspn(start, " \t\r\n");
    if (*start != '{') return *start == '[';
    return strstr(start, "\"traceEvents\"") ||
           !g_regex_match_simple("[{,]\\s*\"?(steps|instructions)\"?\\s*:\\s*\\[", start, G_REGEX_RAW, 0);
}

static Workload *read_file(const WorkloadRequest *request, GError **error) {
    g_autoptr(Input) input = input_open(request->source, request->progress, error);
    Window window;
    if (!input || !input_peek(input, 4096, &window, error)) return NULL;
    if (is_trace(window.bytes)) return trace_read(input, request->tid, error);
    g_autoptr(YamlFile) file = yaml_file_read(input, error);
    return file ? workload_from_yaml(file, error) : NULL;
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
    if (g_file_test(source, G_FILE_TEST_EXISTS) || strcmp(source, "-") == 0) return read_file(request, error);
    if (strchr(source, '=')) return read_inline(source, error);
    if (strpbrk(source, "./")) return read_file(request, error);
    fail_input(error, "--workload: %s; or a file; or steps such as hot=200us,rest=800us", unknown->message);
    return NULL;
}

static bool finish(Workload *workload, const WorkloadRequest *request, GError **error) {
    if (workload_is_trace(workload))
        return !request->loop || fail_input(error, "--loop is for steps; a trace keeps its own timing");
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
