// Over a random phase, harmonics are uncorrelated, so
//
//     MSE = sum over k >= 1 of 2 |c[k]|^2 g[k]
//
// with the wave's Fourier coefficients c and the sampler's gain g. The sum stops where a bound on the rest is small.
#include "sim/theory/theory.h"

#include "base/arithmetic.h"
#include "sim/theory/gain.h"
#include "sim/theory/lattice.h"

// The bound assumes that all the power left sits on the worst harmonic, so the real remainder is far smaller.
#define TAIL_TOLERANCE 0.04
#define MOST_SPECTRUM_WORK 3e7
#define MOST_POWERS 4e6
#define FEWEST_RANDOM_SAMPLES 8

enum { MOST_HARMONICS = 1 << 19, WINDOW_PHASES = 16, FEWEST_PAUSED_CYCLES = 10 };

static const char TOO_INTRICATE[] = "this workload's cycle is too intricate for the formulas";

struct Theory {
    const IndexedTimeline *timeline;
    bool tried;
    Waves *waves;
    Lattice *lattice;
};

Theory *theory_new(const IndexedTimeline *timeline) {
    return g_memdup2(&(Theory){.timeline = timeline}, sizeof(Theory));
}

void theory_free(Theory *theory) {
    if (!theory) return;
    lattice_free(theory->lattice);
    waves_free(theory->waves);
    g_free(theory);
}

static bool affordable(const Waves *waves, double harmonics) {
    return harmonics <= MOST_HARMONICS && harmonics * (double)waves->edge_count <= MOST_SPECTRUM_WORK &&
           harmonics * (double)waves->count <= MOST_POWERS;
}

static bool add_harmonics(Waves *waves, const Aliasing *aliasing, double *mse) {
    g_autofree double *power_left = g_new(double, waves->count);
    for (size_t i = 0; i < waves->count; i++) power_left[i] = waves->waves[i].share * (1 - waves->waves[i].share);
    double samples = fmax(1, (double)aliasing->window / (double)aliasing->cadence.gap);
    double negligible = fmin(1e-4 / square(samples), 1e-10);
    for (size_t done = 0, until = 32; affordable(waves, (double)until); until *= 2) {
        g_autofree double *gains = g_new(double, until - done);
        harmonic_gains(aliasing, done + 1, until - done, gains);
#pragma omp critical(theory) // the spectrum grows as it is used
        {
            waves_extend(waves, until);
            for (const double *gain = gains; done < until; done++, gain++) {
                const double *power = waves_power(waves, done + 1);
                for (size_t i = 0; i < waves->count; i++) {
                    mse[i] += power[i] * *gain;
                    power_left[i] -= power[i];
                }
            }
        }
        GainTail tail = gain_beyond(aliasing, done);
        bool settled = true;
        for (size_t i = 0; i < waves->count; i++)
            settled &= power_left[i] * tail.spread <=
                       fmax(TAIL_TOLERANCE * (mse[i] + power_left[i] * tail.typical), negligible);
        for (size_t i = 0; settled && i < waves->count; i++) mse[i] += power_left[i] * tail.typical;
        if (settled) return true;
    }
    return false;
}

static bool add_lattice_variance(Theory *theory, const Aliasing *aliasing, double *mse) {
    size_t count = theory->waves->count;
    Time gap = aliasing->cadence.gap;
    uint64_t whole = aliasing->window / gap;
    g_autofree double *variances = g_new(double, 2 * count);
    if (!lattice_variances(theory->lattice, gap, whole, LATTICE_QUICKER, variances)) return false;
    // Trials without a sample have no estimate, and so no error.
    double one_more = whole ? (double)(aliasing->window % gap) / (double)gap : 1;
    for (size_t i = 0; i < count; i++) mse[i] += (1 - one_more) * variances[i] + one_more * variances[count + i];
    return true;
}

static const char *mse_of_window(Theory *theory, const Aliasing *aliasing, double *mse) {
    const Cadence *cadence = &aliasing->cadence;
    for (size_t i = 0; i < theory->waves->count; i++) mse[i] = 0;
    if ((double)aliasing->window < FEWEST_RANDOM_SAMPLES * cadence->timers * (double)cadence->gap)
        return "the formulas need at least " G_STRINGIFY(FEWEST_RANDOM_SAMPLES) " samples from each timer";
    if (aliasing->window < (cadence->draw == DRAW_NONE ? 1.0 : FEWEST_RANDOM_SAMPLES * (double)cadence->gap))
        return "the formulas need at least " G_STRINGIFY(FEWEST_RANDOM_SAMPLES) " samples a run";
    // A jittered sampler's sum cannot settle before the harmonic that it aliases to zero.
    if (cadence->draw == DRAW_UNIFORM && !affordable(theory->waves, (double)aliasing->cycle / (double)cadence->gap))
        return TOO_INTRICATE;
    if (cadence_is_even(cadence) && !add_lattice_variance(theory, aliasing, mse)) return TOO_INTRICATE;
    return add_harmonics(theory->waves, aliasing, mse) ? NULL : TOO_INTRICATE;
}

const char *theory_ruled_out(const IndexedTimeline *timeline, const Setup *setup) {
    const Workload *workload = timeline->workload;
    if (workload_has_threads(workload)) return "there is no formula for threads";
    if (!workload_has_timeline(workload))
        return workload_pass(workload)->random ? "the formulas need a workload without randomness" : TOO_INTRICATE;
    if (setup_wakes(setup, workload)) return "there is no formula for samples that wake the program";
    if (!setup_is_plain(setup, timeline) || sampler_cadence(&setup->sampler).irregular)
        return "there is no formula for ticks, random delays, held samples, --machine or --pace work";
    if (setup->phase != RANDOM_PHASE || setup->sampler.first != FIRST_RANDOM || setup->drift > 0)
        return "the formulas need a random --phase and --first";
    if (timeline->hides_idle && setup->sampler.clock != CLOCK_CPU) return "there is no formula for --idle drop";
    for (size_t i = 0; i < workload->activities->len; i++)
        if (timeline->true_label[i] != timeline->sample_label[i]) return "there is no formula for misplaced blame";
    return NULL;
}

// Where the timer pauses, a window holds more or fewer ticks by where it starts. This averages over those.
static const char *find_mse(Theory *theory, const Setup *setup, double *mse) {
    const IndexedTimeline *timeline = theory->timeline;
#pragma omp critical(theory)
    if (!theory->tried) {
        theory->waves = waves_new(timeline);
        if (theory->waves) theory->lattice = lattice_new(theory->waves);
        theory->tried = true;
    }
    if (!theory->waves) return TOO_INTRICATE;
    Aliasing aliasing = {sampler_cadence(&setup->sampler), theory->waves->cycle, -1, setup->sampler.skid.first};
    g_autofree double *part = g_new0(double, theory->waves->count);
    for (Time phase = 0; phase < WINDOW_PHASES; phase++) {
        Time start = guide_length(&timeline->times) / (2 * WINDOW_PHASES) * (2 * phase + 1), before = aliasing.window;
        aliasing.window = timeline_ticks_at(timeline, start + setup->duration) - timeline_ticks_at(timeline, start);
        // The average ignores which phases go with which windows, and that shows in a run of few cycles.
        if (phase > 0 && aliasing.window != before &&
            setup->duration / guide_length(&timeline->times) < FEWEST_PAUSED_CYCLES)
            return "with a timer that pauses, the formulas need a run of whole cycles, or of ten or more";
        const char *reason = aliasing.window == before ? NULL : mse_of_window(theory, &aliasing, part);
        if (reason) return reason;
        for (size_t i = 0; i < theory->waves->count; i++) mse[i] += part[i] / WINDOW_PHASES;
    }
    return NULL;
}

const char *theory_rmse(Theory *theory, const Setup *setup, double *rmse) {
    size_t count = theory->timeline->labels->function_count;
    for (size_t i = 0; i < count; i++) rmse[i] = 0;
    const char *reason = theory_ruled_out(theory->timeline, setup);
    if (!reason) reason = find_mse(theory, setup, rmse);
    for (size_t i = 0; i < count; i++) rmse[i] = reason ? NAN : sqrt(fmax(rmse[i], 0));
    return reason;
}
