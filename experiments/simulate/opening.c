#include "experiments/simulate/opening.h"

#include "experiments/simulate/replays.h"
#include "workloads/loops.h"

// The strips span two passes, as far as the samples can still be told apart. The face is the mean of several loops.
enum { SPANNED_PASSES = 2, FEWEST_GAPS = 20, MOST_GAPS = 50, FOLDED_LOOPS = 16 };
enum { MOST_SEGMENTS = 50000, MOST_KEPT_SAMPLES = 1000 };

typedef struct {
    Opening *opening;
    const IndexedTimeline *timeline;
    size_t function;
    Time folded; // the whole loops that go onto the face end here
    bool several_timers;
} Canvas;

// Adds the time from `begin` to `end` to cells that go round once in `length`.
static void paint(float *cells, Time length, Time begin, Time end) {
    double scale = (double)STRIP_CELLS / (double)length, from = (double)MAX(begin, 0) * scale, to = (double)end * scale;
    for (size_t i = (size_t)from; from < to && (double)i < to; i++)
        cells[i % STRIP_CELLS] += (float)(fmin(to, (double)i + 1) - fmax(from, (double)i));
}

static Strip *strip_of(Opening *opening, uint32_t thread) {
    for (size_t i = 0; i < opening->threads; i++)
        if (opening->thread_of[i] == thread) return &opening->strips[i];
    if (opening->threads == MOST_STRIPS) return NULL;
    opening->thread_of[opening->threads] = thread;
    return &opening->strips[opening->threads++];
}

static void add_stretch(const Canvas *canvas, uint32_t thread, uint32_t activity, Time begin, Time end) {
    Opening *opening = canvas->opening;
    Label label = canvas->timeline->true_label[activity];
    if (label == LABEL_NONE || end <= begin) return;
    bool own = label_credits(canvas->timeline->labels, label, canvas->function);
    Strip *strip = begin < opening->span ? strip_of(opening, thread) : NULL;
    if (strip) paint(own ? strip->own : strip->others, opening->span, begin, MIN(end, opening->span));
    paint(own ? opening->face.own : opening->face.others, opening->loop, begin, MIN(end, canvas->folded));
}

static void add_span(void *canvas, const ThreadSpan *span) {
    if (span->ticks > 0) add_stretch(canvas, span->thread, span->activity, span->begin, span->end);
}

static void add_sample(void *context, const SimulatedSample *sample) {
    const Canvas *canvas = context;
    GArray *samples = canvas->opening->samples;
    if (samples->len >= (sample->program_time < canvas->opening->span ? MOST_KEPT_SAMPLES : OPENING_SAMPLES)) return;
    OpeningSample kept = {sample->program_time, canvas->several_timers ? sample->period : 0, sample->thread,
                          label_credits(canvas->timeline->labels, sample->label, canvas->function)};
    g_array_append_val(samples, kept);
    if (kept.time < canvas->opening->span) strip_of(canvas->opening, kept.thread);
}

// Evenly, with the function's share of all that has gone onto the face.
static void fill(Strip *strip, const Strip *face) {
    double own = 0, others = 0;
    for (size_t i = 0; i < STRIP_CELLS; i++) own += face->own[i], others += face->others[i];
    double share = own > 0 ? own / (own + others) : 0;
    for (size_t i = 0; i < STRIP_CELLS; i++) strip->others[i] = 1 - (strip->own[i] = (float)share);
}

static void follow_program(const Canvas *canvas, const Setup *setup) {
    Opening *opening = canvas->opening;
    g_autoptr(Cursor) cursor = cursor_new(canvas->timeline);
    const Segment *segment = &cursor->segment;
    cursor_start(cursor, setup->seed, 0, setup->phase);
    for (size_t i = 0; i < MOST_SEGMENTS && segment->begin < MAX(opening->span, canvas->folded); i++) {
        add_stretch(canvas, 0, segment->activity, segment->begin, segment->end);
        cursor_next(cursor);
    }
    strip_of(opening, 0);
    opening->dense = segment->begin < opening->span;
    if (opening->dense) fill(opening->strips, &opening->face);
    if (segment->begin < opening->loop) fill(&opening->face, &opening->face);
}

static void to_shares(Strip *face) {
    for (size_t i = 0; i < STRIP_CELLS; i++) {
        float total = face->own[i] + face->others[i];
        if (total > 0) face->others[i] = 1 - (face->own[i] /= total);
    }
}

static Time within(double time, Time most) {
    return (Time)fmax(fmin(time, (double)most), 1);
}

Opening *opening_of_run(const Study *study, const Result *result, size_t function, Progress progress, GError **error) {
    Setup start = result->setup;
    const IndexedTimeline *timeline = study_timeline(study, &start.sampler, error);
    if (!timeline) return NULL;
    g_autoptr(Opening) opening = g_new0(Opening, 1);
    opening->samples = g_array_new(false, false, sizeof(OpeningSample));
    Loop loops[MOST_LOOPS];
    double pass = study->workload->mean_pass, gap = (double)start.duration / setup_mean_slots(&start, timeline);
    if (result->has_threads && !start.sampler.event) gap = sampler_mean_gap(&start.sampler);
    opening->has_loop = timeline_loops(timeline, (Counter){CLOCK_WALL, 0}, loops) > 0;
    opening->loop = opening->has_loop ? loops[0].length : within(pass, LONGEST_TIME / FOLDED_LOOPS);
    opening->span = within(CLAMP(SPANNED_PASSES * pass, FEWEST_GAPS * gap, MOST_GAPS * gap), start.duration);
    Canvas canvas = {opening, timeline, function,
                     opening->loop * CLAMP(start.duration / opening->loop, 1, FOLDED_LOOPS),
                     start.sampler.type->timer == TIMER_SEVERAL};
    // The threads' own time comes with the samples, so their run must last a whole loop.
    start.duration =
        within(fmax((OPENING_SAMPLES + 1) * gap, result->has_threads ? (double)opening->loop : 0), start.duration);
    if (!replay_trial(study, &start, 0, add_sample, &canvas, progress, error)) return NULL;
    if (!result->has_threads)
        follow_program(&canvas, &start);
    else if (!replay_threads(study, &start, 0, (Callbacks){.context = &canvas, .span = add_span}, progress, error))
        return NULL;
    if (!opening->has_loop) fill(&opening->face, &opening->face);
    to_shares(&opening->face);
    return g_steal_pointer(&opening);
}

void opening_free(Opening *opening) {
    if (!opening) return;
    g_array_unref(opening->samples);
    g_free(opening);
}
