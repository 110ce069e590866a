#include "hardware/attribution.h"

#include <math.h>

enum { FARTHEST_STEP = 64 }; // looked at on each side of a sample

static const Played *step_at(const GArray *steps, size_t index) {
    return &g_array_index(steps, Played, index);
}

static Label step_label(const IndexedTimeline *timeline, const GArray *steps, size_t index) {
    return timeline->true_label[step_at(steps, index)->activity];
}

static double find_skid(const IndexedTimeline *timeline, const GArray *steps, size_t at, Label blamed, Time time) {
    double behind = INFINITY, ahead = INFINITY;
    for (size_t far = FARTHEST_STEP; far > 0; far--) {
        if (far <= at && step_label(timeline, steps, at - far) == blamed)
            behind = to_seconds(time - step_at(steps, at - far)->end);
        if (at + far < steps->len && step_label(timeline, steps, at + far) == blamed)
            ahead = to_seconds(step_at(steps, at + far)->begin - time);
    }
    return behind <= ahead ? behind : -ahead;
}

// Whether the log has the recorder at work at `time`. `next` moves along the pauses as time goes on.
static bool is_recording(const GArray *pauses, size_t *next, Time time) {
    while (*next < pauses->len && g_array_index(pauses, Pause, *next).end <= time) ++*next;
    return *next < pauses->len && g_array_index(pauses, Pause, *next).back <= time;
}

void attribute_samples(const Player *player, const Recording *recording, Tally *tally, Attribution *attribution) {
    const IndexedTimeline *timeline = player->timeline;
    const GArray *steps = recording->steps;
    size_t step = 0, pause = 0;
    tally_clear(tally);
    for (size_t i = 0; i < recording->samples->len; i++) {
        const Sample *sample = &g_array_index(recording->samples, Sample, i);
        Label label = label_at_address(player, sample->address);
        tally_choose_timer(tally, sample->timer);
        tally_add_at(tally, label, (double)sample->time / NANOSECOND);

        while (step + 1 < steps->len && step_at(steps, step)->end <= sample->time) step++;
        Label logged = step_label(timeline, steps, step);
        attribution->while_counted += logged != LABEL_NONE;
        if (is_recording(recording->pauses, &pause, sample->time) || sample->time < step_at(steps, step)->begin)
            logged = LABEL_NONE;
        if (label == LABEL_NONE && logged == LABEL_NONE) continue;
        attribution->samples++;
        attribution->agreed += label == logged;
        double skid =
            label != logged && label != LABEL_NONE ? find_skid(timeline, steps, step, label, sample->time) : NAN;
        if (isfinite(skid)) g_array_append_val(attribution->skids, skid);
    }
    tally_finish(tally);
}
