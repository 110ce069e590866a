#include "experiments/windows.h"

#include "base/arithmetic.h"
#include "experiments/simulate/replays.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

#define SWINGING 1.3 // times the RMSE of independent samples
// Wandering errors look alike by chance over a few windows, and hardly ever this much over this many.
#define BEAT_CORRELATION 0.85
enum { FEWEST_COMPARED = 24, MOST_COMPARED = 2000 };

typedef struct {
    Windows *windows;
    const Setup *setup;
    Progress progress;
    Cursor *cursor;
    size_t open; // the window that is being filled
    uint64_t *hits, *ticks, *ticks_before;
    bool stopped;
} WindowFiller;

static void close_window(WindowFiller *filler) {
    Windows *windows = filler->windows;
    size_t window = filler->open++, total = filler->cursor->timeline->labels->function_count;
    Time end = (Time)filler->open * windows->width;
    filler->stopped = !follow_to(filler->cursor, end, filler->setup, filler->progress) ||
                      !progress_report(filler->progress, (double)end / (double)filler->setup->duration);
    if (filler->stopped) return;
    cursor_true_ticks(filler->cursor, end, filler->ticks);
    for (TimeSeries *series = windows->functions; series < windows->functions + windows->function_count; series++) {
        size_t function = series->function;
        series->true_shares[window] = (double)(filler->ticks[function] - filler->ticks_before[function]) /
                                      (double)(filler->ticks[total] - filler->ticks_before[total]);
        series->estimates[window] = (double)filler->hits[function] / (double)windows->samples[window];
        filler->hits[function] = 0;
    }
    memcpy(filler->ticks_before, filler->ticks, (total + 1) * sizeof *filler->ticks);
}

static void close_windows_before(WindowFiller *filler, size_t window) {
    while (filler->open < MIN(window, filler->windows->count) && !filler->stopped) close_window(filler);
}

static void add_sample(void *context, const SimulatedSample *sample) {
    WindowFiller *filler = context;
    close_windows_before(filler, sample->program_time / filler->windows->width);
    if (filler->open == filler->windows->count) return;
    filler->windows->samples[filler->open]++;
    labels_credit(filler->cursor->timeline->labels, sample->label, 1, filler->hits);
}

static bool fill_from_cursor(const Study *study, const Setup *setup, const IndexedTimeline *timeline, Windows *windows,
                             Progress progress, GError **error) {
    size_t slots = timeline->labels->function_count + 1;
    g_autoptr(Cursor) cursor = cursor_new(timeline);
    g_autofree uint64_t *sums = g_new0(uint64_t, 3 * slots);
    WindowFiller filler = {windows, setup, progress, cursor, 0, sums, sums + slots, sums + 2 * slots, false};
    cursor_start(cursor, setup->seed, 0, setup->phase);
    if (!replay_trial(study, setup, 0, add_sample, &filler, progress, error)) return false;
    close_windows_before(&filler, windows->count);
    return !filler.stopped || fail_cancelled(error);
}

// Threads report their time out of order, so every window stays open, and holds sums until the end.
typedef struct {
    Windows *windows;
    const IndexedTimeline *timeline;
    double *ticks; // by window
} ThreadFiller;

static void add_thread_sample(void *context, const SimulatedSample *sample) {
    const ThreadFiller *filler = context;
    Windows *windows = filler->windows;
    size_t window = sample->time / windows->width;
    if (window >= windows->count) return;
    windows->samples[window]++;
    for (TimeSeries *series = windows->functions; series < windows->functions + windows->function_count; series++)
        series->estimates[window] += label_credits(filler->timeline->labels, sample->label, series->function);
}

static void add_thread_span(void *context, const ThreadSpan *span) {
    const ThreadFiller *filler = context;
    Windows *windows = filler->windows;
    Label label = filler->timeline->true_label[span->activity];
    Time width = windows->width, end = MIN(span->end, (Time)windows->count * width);
    for (Time i = span->begin / width; label != LABEL_NONE && i * width < end; i++) {
        Time part = MIN(end, (i + 1) * width) - MAX(span->begin, i * width);
        double ticks = (double)span->ticks * ((double)part / (double)(span->end - span->begin));
        filler->ticks[i] += ticks;
        for (TimeSeries *series = windows->functions; series < windows->functions + windows->function_count; series++)
            if (label_credits(filler->timeline->labels, label, series->function)) series->true_shares[i] += ticks;
    }
}

static bool fill_from_threads(const Study *study, const Setup *setup, const IndexedTimeline *timeline, Windows *windows,
                              Progress progress, GError **error) {
    g_autofree double *ticks = g_new0(double, windows->count);
    Callbacks callbacks = {NULL, add_thread_sample, &(ThreadFiller){windows, timeline, ticks}, add_thread_span};
    if (!replay_threads(study, setup, 0, callbacks, progress, error)) return false;
    for (TimeSeries *series = windows->functions; series < windows->functions + windows->function_count; series++)
        for (size_t i = 0; i < windows->count; i++) {
            series->true_shares[i] /= ticks[i];
            series->estimates[i] /= (double)windows->samples[i];
        }
    return true;
}

static void widen(Interval *range, double value) {
    *range = (Interval){fmin(range->low, value), fmax(range->high, value)};
}

static void sum_up(const Windows *windows, TimeSeries *series) {
    double squares = 0, independent = 0, count = 0;
    series->true_range = series->range = (Interval){NAN, NAN};
    for (size_t i = 0; i < windows->count; i++) {
        double truth = series->true_shares[i], error = series->estimates[i] - truth;
        widen(&series->true_range, truth);
        widen(&series->range, series->estimates[i]);
        if (isnan(error)) continue;
        squares += square(error);
        independent += truth * (1 - truth) / (double)windows->samples[i];
        count++;
    }
    series->rmse = sqrt(squares / count);
    series->rmse_independent = sqrt(independent / count);
    series->swings = series->rmse > SWINGING * series->rmse_independent + 1e-9;
}

static Windows *windows_new(Time width, size_t count, const GArray *functions) {
    Windows *windows = g_malloc0(sizeof(Windows) + functions->len * sizeof(TimeSeries));
    *windows = (Windows){width, count, g_new0(uint64_t, count), functions->len};
    for (size_t i = 0; i < functions->len; i++)
        windows->functions[i] = (TimeSeries){.function = g_array_index(functions, size_t, i),
                                             .true_shares = g_new0(double, count),
                                             .estimates = g_new0(double, count)};
    return windows;
}

Windows *sample_in_windows(const Study *study, const Setup *setup, Time width, const GArray *functions, bool asked,
                           Progress progress, GError **error) {
    double work;
    if (!replay_work(study, setup, &work, error)) return NULL;
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, NULL);
    size_t slots = timeline->labels->function_count + 1, count = setup->duration / width;
    if (!affordable_replays(study, 2 * work + 10 * (double)(count * slots), &(uint64_t){asked}, error)) return NULL;
    g_autoptr(Windows) windows = windows_new(width, count, functions);
    if (!(workload_has_threads(study->workload) ? fill_from_threads : fill_from_cursor)(study, setup, timeline, windows,
                                                                                        progress, error))
        return NULL;
    for (size_t i = 0; i < windows->function_count; i++) sum_up(windows, &windows->functions[i]);
    return g_steal_pointer(&windows);
}

void windows_free(Windows *windows) {
    if (!windows) return;
    for (size_t i = 0; i < windows->function_count; i++) {
        g_free(windows->functions[i].true_shares);
        g_free(windows->functions[i].estimates);
    }
    g_free(windows->samples);
    g_free(windows);
}

// The first high peak of the errors' autocorrelation, once that has fallen to 0.
size_t windows_in_beat(const Windows *windows, const TimeSeries *series) {
    if (!series->swings) return 0;
    size_t count = windows->count, best = 0;
    g_autofree double *errors = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        double error = series->estimates[i] - series->true_shares[i];
        errors[i] = isnan(error) ? 0 : error;
    }
    bool has_fallen = false;
    double highest = BEAT_CORRELATION;
    for (size_t lag = 1; 2 * lag <= count && lag + FEWEST_COMPARED <= count; lag++) {
        double correlation =
            gsl_stats_correlation(errors, 1, errors + lag, 1, MIN(count - lag, MAX(MOST_COMPARED, lag)));
        if (best && correlation < BEAT_CORRELATION) break;
        has_fallen |= correlation <= 0;
        if (!has_fallen || !(correlation > highest)) continue;
        highest = correlation;
        best = lag;
    }
    return best;
}
