#include "experiments/record.h"

#include "hardware/perf_event.h"
#include "hardware/thread_recorder.h"
#include "samples/formats/record_note.h"
#include "sim/samplers/staggered.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

void recorded_clear(Recorded *recorded) {
    g_clear_pointer(&recorded->path, g_free);
}

// The kernel measures CPU time exactly, but splits it between user and kernel mode by where its ticks fell.
static RecordNote note_of(const RecordRequest *request, CpuTime used, bool samples_kernel) {
    double period_ns = (double)request->period / NANOSECOND, all = used.user_ns + used.kernel_ns;
    if (samples_kernel || all == 0) return (RecordNote){period_ns, all, 0, 0};
    double error_ns = sqrt(used.user_ns * used.kernel_ns / all * ((double)kernel_tick() / NANOSECOND + period_ns));
    return (RecordNote){period_ns, used.user_ns, error_ns, used.kernel_ns};
}

static char *new_draft(const char *path, GError **error) {
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (g_str_equal(path, "-") || !*path || (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))) {
        fail_input(error, "--output: the recording is read back, so give an ordinary file, not '%s'", path);
        return NULL;
    }
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = exists && access(path, W_OK) != 0 ? -1 : g_mkstemp(draft);
    if (descriptor < 0) {
        fail_input(error, "--output: cannot write '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    close(descriptor);
    return g_steal_pointer(&draft);
}

static char *unused_name(const char *path) {
    char *name = g_strdup(path);
    for (int tries = 1; g_file_test(name, G_FILE_TEST_EXISTS); tries++) {
        g_free(name);
        name = tries == 1 ? g_strconcat(path, ".failed", NULL) : g_strdup_printf("%s.failed-%d", path, tries);
    }
    return name;
}

static bool keep(const char *draft, const char *path, Recorded *recorded, GError **error) {
    bool failed = recorded->run.status != 0;
    g_autofree char *name = failed ? unused_name(path) : g_strdup(path), *old = g_strconcat(path, ".old", NULL);
    if ((g_file_test(name, G_FILE_TEST_EXISTS) && rename(name, old) != 0) || rename(draft, name) != 0)
        return fail_run(error, "cannot replace '%s': %s. The recording is in '%s'", name, g_strerror(errno), draft);
    recorded->path = g_steal_pointer(&name);
    return true;
}

bool record(const RecordRequest *request, uint64_t number, const char *path, Recorded *recorded, GError **error) {
    *recorded = (Recorded){0};
    g_autofree char *draft = perf_record_check(error) ? new_draft(path, error) : NULL;
    if (!draft) return false;
    Time periods[MOST_STAGGERED_TIMERS];
    Random random = random_stream(request->seed, number, STREAM_TIMER);
    staggered_periods(request->period, request->timers, &random, periods);
    PerfRequest perf = {periods, request->timers, perf_event_may_sample_kernel(), request->call_graph, draft};
    bool done = profile_run(&request->target, &perf, &recorded->run, error);
    RecordNote note = note_of(request, recorded->run.used, perf.samples_kernel);
    done = done && record_note_append(draft, &note, error);
    recorded->has_samples = done && !perf_data_is_empty(draft);
    if (recorded->has_samples || (done && recorded->run.status != 0)) return keep(draft, path, recorded, error);
    unlink(draft);
    return done;
}
