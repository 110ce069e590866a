// Signal and samples are both laid out in fine bins of time, less the function's share, and transformed under a Hann
// window. A sample is a spike as heavy as the gap that it stands for, at the time when it was really taken. A short
// cycle's signal has exact lines instead, however high they lie.
//
// Check value: evenly spaced samples at rate r show a line of frequency f, whole, at |f - r round(f / r)|.
#include "experiments/spectrum.h"

#include "base/arithmetic.h"
#include "experiments/simulate/replays.h"
#include "sim/theory/waves.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fft_real.h>
#include <gsl/gsl_statistics_double.h>

enum { BINS_A_GAP = 16, PADDING = 4, FEWEST_GAPS = 32, MOST_GAPS = 16384, FEWEST_CYCLES = 8, RATES_SHOWN = 4 };
#define BLUR 0.75 // a normal curve's standard deviation, in bins
#define BLUR_REACH (5 * BLUR)
#define MOST_SEGMENTS 5e6
#define MOST_WAVE_WORK 2e8
#define TRANSFORM_WORK 2000.0 // for each gap
#define FAINTEST_LINE 1e-3    // of the strongest

// A signal over the first ticks of a run, and after transform() its amplitudes.
typedef struct {
    double width; // of a bin, in ticks
    size_t count, padded;
    double *values;
} Bins;

typedef struct {
    const IndexedTimeline *timeline;
    const Setup *setup; // cut down to the span
    size_t function;
    Progress progress;
    Cursor *cursor;
    Bins samples;
    double share;
} Probe;

static double step_frequency(const Bins *bins) {
    return SECOND / (bins->width * (double)bins->padded);
}

static void transform(Bins *bins, double mean) {
    double *values = bins->values, count = (double)bins->count;
    for (size_t i = 0; i < bins->count; i++)
        values[i] = (values[i] - mean) * 4 / count * square(sin(M_PI * ((double)i + 0.5) / count));
    gsl_fft_real_radix2_transform(values, 1, bins->padded);
    values[0] = fabs(values[0]);
    for (size_t i = 1; i < bins->padded / 2; i++) values[i] = hypot(values[i], values[bins->padded - i]);
}

static void raise_curve(Curve *curve, double frequency, double amplitude) {
    if (frequency > curve->highest_frequency) return;
    double *band = &curve->amplitudes[llround(frequency / curve->highest_frequency * (SPECTRUM_BANDS - 1))];
    *band = fmax(*band, amplitude);
}

static void offer_line(Spectrum *spectrum, SpectralLine line) {
    SpectralLine *weakest = spectrum->lines;
    for (size_t i = 0; i < spectrum->line_count; i++)
        if (spectrum->lines[i].amplitude < weakest->amplitude) weakest = &spectrum->lines[i];
    if (spectrum->line_count < MOST_LINES)
        spectrum->lines[spectrum->line_count++] = line;
    else if (line.amplitude > weakest->amplitude * (1 + 1e-9))
        *weakest = line;
}

// False where the cycle is too long for lines to stand apart in this span, or has too many edges.
static bool add_exact_lines(const Probe *probe, Spectrum *spectrum) {
    const Workload *workload = probe->timeline->workload;
    if (!workload_has_timeline(workload) ||
        timeline_length(&workload->timeline) > probe->setup->duration / FEWEST_CYCLES)
        return false;
    g_autoptr(Waves) waves = waves_new(probe->timeline);
    if (!waves) return false;
    double fundamental = SECOND / (double)waves->cycle, edges = waves->waves[probe->function].edges->len;
    double harmonics = fmax(fmax(RATES_SHOWN * spectrum->rate / fundamental, 2 * MOST_LINES * edges), 64);
    if (harmonics * (double)(waves->edge_count + 10 * waves->count) > MOST_WAVE_WORK) return false;
    waves_extend(waves, (size_t)harmonics);
    for (size_t k = 1; k <= (size_t)harmonics; k++)
        offer_line(spectrum, (SpectralLine){(double)k, (double)k * fundamental,
                                            sqrt(2 * waves_power(waves, k)[probe->function]), NAN, NAN});
    for (size_t i = 0; i < spectrum->line_count; i++)
        spectrum->signal.highest_frequency =
            fmax(spectrum->signal.highest_frequency, 1.05 * spectrum->lines[i].frequency);
    for (size_t k = 1; k <= (size_t)harmonics; k++)
        raise_curve(&spectrum->signal, (double)k * fundamental, sqrt(2 * waves_power(waves, k)[probe->function]));
    return true;
}

static double blurred_step(double bins_past) {
    return fabs(bins_past) > BLUR_REACH ? bins_past > 0 : gsl_cdf_gaussian_P(bins_past, BLUR);
}

// Sharp edges would alias in the bins themselves, and show lines that the signal does not have.
static void add_pulse(Bins *bins, Time rise, Time fall) {
    double from = (double)rise / bins->width, to = (double)fall / bins->width;
    for (size_t i = (size_t)fmax(from - BLUR_REACH, 0); i < bins->count && (double)i < to + BLUR_REACH; i++)
        bins->values[i] += blurred_step((double)i - from) - blurred_step((double)i - to);
}

// A line is higher than anything within the window's own spread, and stands out of what lies round it.
static bool is_line(const Bins *bins, size_t i) {
    size_t reach = 4 * bins->padded / bins->count, first = i - MIN(i, 8 * reach), count = 16 * reach;
    if (i < reach || gsl_stats_max_index(bins->values + i - reach, 1, 2 * reach + 1) != reach) return false;
    g_autofree double *around = g_memdup2(bins->values + first, count * sizeof *around);
    return bins->values[i] > STANDS_OUT * gsl_stats_median(around, 1, count);
}

static void add_peaks(const Bins *bins, Spectrum *spectrum) {
    double step = step_frequency(bins);
    spectrum->signal.highest_frequency = RATES_SHOWN * spectrum->rate;
    for (size_t i = 1; (double)i * step <= spectrum->signal.highest_frequency; i++) {
        // The blur has dulled the higher frequencies.
        double amplitude = bins->values[i] * exp(2 * square(M_PI * BLUR * (double)i / (double)bins->padded));
        raise_curve(&spectrum->signal, (double)i * step, amplitude);
        if (is_line(bins, i)) offer_line(spectrum, (SpectralLine){NAN, (double)i * step, amplitude, NAN, NAN});
    }
}

static bool add_measured_lines(const Probe *probe, Spectrum *spectrum, GError **error) {
    const IndexedTimeline *timeline = probe->timeline;
    const Setup *setup = probe->setup;
    if (workload_segments_in(timeline->workload, (double)setup->duration) > 10 * MOST_SEGMENTS)
        return fail_input(error, "this workload takes too many steps between samples; shorten --period");
    g_autofree double *values = g_new0(double, probe->samples.padded);
    Bins bins = probe->samples;
    bins.values = values;
    const Segment *segment = &probe->cursor->segment;
    cursor_start(probe->cursor, setup->seed, 0, setup->phase);
    for (; segment->begin < setup->duration; cursor_next(probe->cursor))
        if (label_credits(timeline->labels, timeline->true_label[segment->activity], probe->function))
            add_pulse(&bins, segment->ticks_begin, segment->ticks_end);
    transform(&bins, probe->share);
    add_peaks(&bins, spectrum);
    return true;
}

static void add_sample(void *context, const SimulatedSample *sample) {
    Probe *probe = context;
    if (!label_credits(probe->timeline->labels, sample->label, probe->function)) return;
    Time time = MAX(sample->program_time, probe->cursor->segment.begin);
    cursor_advance(probe->cursor, time, NEVER, false);
    double bin = (double)segment_ticks_at(&probe->cursor->segment, time) / probe->samples.width;
    if (bin < (double)probe->samples.count) probe->samples.values[(size_t)bin] += BINS_A_GAP;
}

static int by_frequency(const void *a, const void *b) {
    return (((const SpectralLine *)a)->frequency > ((const SpectralLine *)b)->frequency) -
           (((const SpectralLine *)a)->frequency < ((const SpectralLine *)b)->frequency);
}

static void fold_lines(const Bins *samples, Spectrum *spectrum) {
    double strongest = 1e-6;
    for (size_t i = 0; i < spectrum->line_count; i++) strongest = fmax(strongest, spectrum->lines[i].amplitude);
    size_t kept = 0;
    for (size_t i = 0; i < spectrum->line_count; i++) {
        SpectralLine line = spectrum->lines[i];
        line.alias = fabs(remainder(line.frequency, spectrum->rate));
        // Rounding a rate to a picosecond is no real detuning.
        if (line.alias < 1e-3 * step_frequency(samples)) line.alias = 0;
        line.sampled = samples->values[llround(line.alias / step_frequency(samples))];
        if (line.amplitude > FAINTEST_LINE * strongest) spectrum->lines[kept++] = line;
    }
    qsort(spectrum->lines, spectrum->line_count = kept, sizeof(SpectralLine), by_frequency);
}

static void describe_samples(Bins *samples, Spectrum *spectrum) {
    size_t half_rate = samples->padded / BINS_A_GAP / 2;
    // At 0 and at half the rate a line meets its own mirror image.
    for (size_t i = 0; i < samples->padded / samples->count; i++) {
        samples->values[i] /= 2;
        samples->values[half_rate - i] /= 2;
    }
    fold_lines(samples, spectrum);
    spectrum->samples.highest_frequency = spectrum->rate / 2;
    for (size_t i = 0; i <= half_rate; i++)
        raise_curve(&spectrum->samples, spectrum->rate / 2 * ((double)i / (double)half_rate), samples->values[i]);
    spectrum->floor = gsl_stats_median(samples->values, 1, half_rate);
}

static Time affordable_span(const IndexedTimeline *timeline, const Setup *setup, double gap) {
    const Workload *workload = timeline->workload;
    double wall_gap = gap * workload->mean_pass / timeline->mean_ticks;
    double walkable = workload_has_timeline(workload) ? INFINITY : MOST_SEGMENTS / workload_segments_in(workload, 1);
    return (Time)fmin((double)setup->duration, fmax(fmin(MOST_GAPS * wall_gap, walkable), 2 * FEWEST_GAPS * wall_gap));
}

// Sizes the bins to the span, and finds the function's share of its ticks.
static bool survey(Probe *probe, double gap, GError **error) {
    const Setup *setup = probe->setup;
    g_autofree uint64_t *ticks = g_new(uint64_t, probe->timeline->labels->function_count + 1);
    cursor_start(probe->cursor, setup->seed, 0, setup->phase);
    if (!follow_to(probe->cursor, setup->duration, setup, probe->progress)) return fail_cancelled(error);
    cursor_true_ticks(probe->cursor, setup->duration, ticks);
    double span = (double)segment_ticks_at(&probe->cursor->segment, setup->duration);
    if (span < FEWEST_GAPS * gap)
        return fail_input(error, "a spectrum needs %d samples or more; lengthen --duration or shorten --period",
                          FEWEST_GAPS);
    size_t count = (size_t)fmin(span / gap, MOST_GAPS) * BINS_A_GAP;
    probe->share = (double)ticks[probe->function] / span;
    probe->samples = (Bins){gap / BINS_A_GAP, count, (size_t)PADDING << g_bit_storage(count - 1), NULL};
    return true;
}

// The program is gone through to size the bins, for the signal, and twice for the samples.
static bool is_affordable(const Study *study, const Setup *opening, double gap, bool asked, GError **error) {
    double work;
    if (!replay_work(study, opening, &work, error)) return false;
    const IndexedTimeline *timeline = study_timeline(study, &opening->sampler, NULL);
    double gaps = fmin(setup_mean_slots(opening, timeline) * sampler_mean_gap(&opening->sampler) / gap, MOST_GAPS);
    return affordable_replays(study, 4 * work + TRANSFORM_WORK * gaps, &(uint64_t){asked}, error);
}

bool find_spectrum(const Study *study, const Setup *setup, size_t function, bool asked, Spectrum *spectrum,
                   Progress progress, GError **error) {
    const IndexedTimeline *timeline = study_timeline(study, &setup->sampler, error);
    if (!timeline) return false;
    double gap = fmax(sampler_mean_gap(&setup->sampler), (double)setup->sampler.tick);
    Setup opening = *setup;
    opening.duration = affordable_span(timeline, setup, gap);
    if (!is_affordable(study, &opening, gap, asked, error)) return false;
    *spectrum = (Spectrum){.rate = SECOND / gap, .span = opening.duration};
    g_autoptr(Cursor) cursor = cursor_new(timeline);
    Probe probe = {
        .timeline = timeline, .setup = &opening, .function = function, .progress = progress, .cursor = cursor};
    if (!survey(&probe, gap, error) ||
        !(add_exact_lines(&probe, spectrum) || add_measured_lines(&probe, spectrum, error)))
        return false;
    g_autofree double *values = g_new0(double, probe.samples.padded);
    probe.samples.values = values;
    cursor_start(cursor, setup->seed, 0, setup->phase);
    if (!replay_trial(study, &opening, 0, add_sample, &probe, progress, error)) return false;
    transform(&probe.samples, probe.share);
    describe_samples(&probe.samples, spectrum);
    return true;
}
