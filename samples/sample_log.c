#include "samples/sample_log.h"

#include "base/arithmetic.h"

// n timers that have nothing to do with each other leave gaps of T / n, and a round leaves gaps this many times
// shorter. About one gap in as many is that short by chance.
enum { ROUND_SHARPNESS = 8 };

static int by_time(const void *a, const void *b) {
    const TimedSample *first = a, *second = b;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

double round_gap_ns(const SampleLog *log, double period_ns) {
    size_t count = log->samples->len, most = 1;
    if (log->timers < 2 || !log->has_times || !(period_ns > 0)) return -1;
    for (size_t i = 1; i < count; i++)
        if (by_time(logged_sample(log, i - 1), logged_sample(log, i)) > 0) g_array_sort(log->samples, by_time);
    for (size_t first = 0, last = 0; last < count; last++) {
        while (logged_sample(log, last)->time_ns - logged_sample(log, first)->time_ns >= period_ns) first++;
        most = MAX(most, last + 1 - first);
    }
    return period_ns / ROUND_SHARPNESS / (double)MIN(most, log->timers);
}

size_t round_end(const SampleLog *log, size_t first, double gap_ns) {
    const TimedSample *samples = logged_sample(log, 0);
    size_t end = first + 1;
    while (gap_ns >= 0 && end < log->samples->len && samples[end].time_ns - samples[end - 1].time_ns <= gap_ns &&
           samples[end].timer != samples[end - 1].timer)
        end++;
    return end;
}

// The size of the round that a sample is in, on average.
static double mean_round(const SampleLog *log, double period_ns) {
    double gap = round_gap_ns(log, period_ns), squares = 0;
    for (size_t first = 0, end; first < log->samples->len; first = end)
        squares += square((double)((end = round_end(log, first, gap)) - first));
    return fmax(squares / log->samples->len, 1);
}

// Each timer is left part of the way to another sample, and gaps that wander move the count by their own sum.
double unaccounted_share(const SampleLog *log, const Timing *timing, double samples, double time_ns) {
    // A tick thins the samples evenly, and each then stands for a tick.
    double due = time_ns / fmax(timing->period_ns, timing->tick_ns), luck = sqrt(fmax((double)log->timers, 1));
    if (timing->wander > 0) luck += 3 * timing->wander * sqrt(due * mean_round(log, timing->period_ns));
    return due - samples > luck ? 1 - samples / due : 0;
}
