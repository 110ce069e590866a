#include "experiments/simulate/replays.h"

#include "sim/plan.h"

#define SAMPLE_WORK 60.0 // to hand one to a callback, and for that to use it
#define REPLAY_BUDGET (DEFAULT_WORK / 10)
enum { STRETCHES = 1000 };

bool replay_work(const Study *study, const Setup *setup, double *work, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    Plan plan;
    if (!timeline || !plan_outline(timeline, setup, &plan, error)) return false;
    *work = plan.work + SAMPLE_WORK * (plan.slots + (double)timeline->ticks.count + 200);
    return true;
}

bool affordable_replays(const Study *study, double work, uint64_t *trials, GError **error) {
    if (*trials ? (double)*trials * work > MOST_WORK : work > MOST_UNASKED_TRIAL_WORK)
        return fail_input(error, "this would take about %s s; shorten --duration%s",
                          count_text((double)MAX(*trials, 1) * work / 1e9).text,
                          *trials ? " or lower --trials" : ", or give --trials to run it all the same");
    if (*trials == 0) *trials = (uint64_t)fmin((double)study->trials, fmax(REPLAY_BUDGET / work, 1));
    return true;
}

bool follow_to(Cursor *cursor, Time time, const Setup *setup, Progress progress) {
    Time stretch = setup->duration / STRETCHES + 1;
    while (cursor->walker && time - cursor->segment.end > stretch) {
        cursor_advance(cursor, cursor->segment.end + stretch, NEVER, false);
        if (!progress_report(progress, (double)cursor->segment.begin / (double)setup->duration)) return false;
    }
    cursor_advance(cursor, time, NEVER, false);
    return true;
}
