#include "experiments/simulate/replays.h"

#include "sim/trial.h"
#include "sim/work.h"

#define SAMPLE_WORK 60.0 // to hand one to a callback, and for that to use it
#define REPLAY_BUDGET (DEFAULT_WORK / 10)
enum { SEGMENTS_BETWEEN_POLLS = 1 << 16, MOST_POLLS = 1000 };

typedef struct {
    Callbacks callbacks;
    Progress progress;
} Replay;

static bool keep_replaying(void *replay, double done) {
    return progress_report(((Replay *)replay)->progress, done);
}

static void pass_sample_on(void *replay, const SimulatedSample *sample) {
    ((Replay *)replay)->callbacks.sample(((Replay *)replay)->callbacks.context, sample);
}

static void pass_span_on(void *replay, const ThreadSpan *span) {
    ((Replay *)replay)->callbacks.span(((Replay *)replay)->callbacks.context, span);
}

bool replay_trial(const Study *study, const Setup *setup, uint64_t trial,
                  void (*call)(void *context, const SimulatedSample *sample), void *context, Progress progress,
                  GError **error) {
    return replay_threads(study, setup, trial, (Callbacks){.sample = call, .context = context}, progress, error);
}

bool replay_threads(const Study *study, const Setup *setup, uint64_t trial, Callbacks asked, Progress progress,
                    GError **error) {
    Plan plan;
    if (!study_plan(study, setup, &plan, error)) return false;
    if (plan.slots > MOST_RANDOM_SLOTS)
        return fail_input(error, "a run has too many samples to go through one by one; shorten --duration");
    g_autoptr(Runner) runner = runner_new(&plan, tally_shape(plan.slots, 1, 0));
    Callbacks callbacks = {keep_replaying, asked.sample ? pass_sample_on : NULL, &(Replay){asked, progress},
                           asked.span ? pass_span_on : NULL};
    return runner_run(runner, trial, callbacks) || fail_cancelled(error);
}

bool replay_work(const Study *study, const Setup *setup, double *work, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    Plan plan;
    if (!timeline || !plan_outline(timeline, setup, &plan, error)) return false;
    // A replay runs on the engine. SAMPLE_WORK covers that where it has a timeline, and so no steps to walk.
    if (!plan_needs_table(&plan)) plan.method = METHOD_ENGINE;
    *work = sampling_work(&plan) + SAMPLE_WORK * (plan.slots + (double)timeline->ticks.count + 200);
    return true;
}

bool affordable_replays(const Study *study, double work, uint64_t *trials, GError **error) {
    if (*trials ? (double)*trials * work > MOST_WORK : work > MOST_UNASKED_WORK)
        return fail_input(error, "this would take about %s; shorten --duration%s",
                          work_text((double)MAX(*trials, 1) * work).text,
                          *trials ? " or lower --trials" : ", or give --trials to run it all the same");
    if (*trials == 0) *trials = (uint64_t)fmin((double)study->trials, fmax(REPLAY_BUDGET / work, 1));
    return true;
}

bool follow_to(Cursor *cursor, Time time, const Setup *setup, Progress progress) {
    double between_polls = SEGMENTS_BETWEEN_POLLS / workload_segments_in(cursor->timeline->workload, 1);
    Time stretch = MAX((Time)fmin(between_polls, (double)setup->duration), setup->duration / MOST_POLLS) + 1;
    while (cursor->walker && time - cursor->segment.end > stretch) {
        cursor_advance(cursor, cursor->segment.end + stretch, NEVER, false);
        if (!progress_report(progress, (double)cursor->segment.begin / (double)setup->duration)) return false;
    }
    cursor_advance(cursor, time, NEVER, false);
    return true;
}
