// Each timer's samples become a tally, and go through the estimator that the simulator checks.
#include "experiments/analyze/analyze.h"

#include "base/arithmetic.h"
#include "base/units.h"
#include "estimators/timers.h"
#include "experiments/analyze/staggered.h"
#include "samples/cut_stacks.h"

// A suspected lock at least doubles an interval.
#define SUSPECT_EFFECT 4
// Samples may outnumber a given CPU time by this factor, as it is typed roughly, and then by four standard errors.
#define MOST_SURPLUS 1.1

bool apply_dependence(GArray *shares, const Dependence *dependence, Confidence confidence) {
    bool widened = false;
    for (size_t i = 0; i < shares->len; i++) {
        Share *share = &g_array_index(shares, Share, i);
        double most = fmin(dependence->most_samples, square(confidence.z / 2 / dependence->margin));
        share->effective_samples = fmax(fmin(share->weighted_samples / fmax(share->effect, 1), most), 1);
        // A rare function's bursts matter to no one.
        widened |=
            SUSPECT_EFFECT * share->effective_samples <= share->weighted_samples && (i == 0 || share->share > 0.05);
    }
    return widened;
}

static void measure_timers(Analysis *analysis, const Timers *timers, const Labels *labels, Confidence confidence) {
    g_autofree float *effects = g_new(float, labels->function_count + 1);
    TimersDependence found =
        timers_measure(&timers->log, labels, labels->of_stack, analysis->timing, confidence, effects);
    analysis->dependence = found.dependence;
    analysis->too_short = found.too_short;
    for (size_t i = 0; i < labels->function_count; i++) g_array_index(analysis->shares, Share, i).effect = effects[i];
    for (size_t i = 0; i < timers->series->len && timers->series->len > 1; i++) {
        const Series *series = &g_array_index(timers->series, Series, i);
        if (series->length == 0 || series->timer != found.worst_timer) continue;
        analysis->source = timers->by_cpu ? (Source){NO_ID, series->source.cpu} : (Source){series->source.tid, NO_ID};
    }
}

// Beyond 255 labels, their numbers decide which ones the variogram confuses. Numbers in the order of the samples do not
// depend on whether the callers' names were read too.
static void number_as_sampled(Labels *labels, const Profile *profile) {
    g_autofree Label *numbers = g_new0(Label, labels->count); // from 1
    g_autofree const char **names = g_memdup2(labels->names, labels->count * sizeof *names);
    Label next = 0;
    for (size_t i = 0; i < profile->order->len; i++) {
        Label label = labels->of_stack[g_array_index(profile->order, OrderedSample, i).stack];
        if (label != LABEL_NONE && numbers[label] == 0) numbers[label] = ++next;
    }
    for (Label label = 0; label < labels->count; label++) {
        if (numbers[label] == 0) numbers[label] = ++next;
        labels->names[numbers[label] - 1] = names[label];
    }
    for (Stack stack = 0; stack < profile->masses->len; stack++)
        if (labels->of_stack[stack] != LABEL_NONE) labels->of_stack[stack] = numbers[labels->of_stack[stack]] - 1;
}

static void measure_shares(Analysis *analysis, const Timers *timers, const Labels *labels, Confidence confidence) {
    const Profile *profile = analysis->profile;
    g_autofree bool *cut = g_new0(bool, profile->masses->len);
    analysis->cut_depth = find_cut_stacks(profile, cut);
    analysis->shares = shares_of(profile, labels, cut);
    analysis->cut_share = 0;
    for (Stack stack = 0; stack < profile->masses->len; stack++)
        analysis->cut_share += cut[stack] * g_array_index(profile->masses, Mass, stack).weight / profile->total.weight;
    analysis->dependence = INDEPENDENT;
    if (analysis->timing.timers)
        measure_staggered(analysis, labels, confidence);
    else
        measure_timers(analysis, timers, labels, confidence);
}

static void judge_lock(Analysis *analysis, Confidence confidence) {
    shares_sort(analysis->shares);
    analysis->suspected =
        apply_dependence(analysis->shares, &analysis->dependence, confidence) && analysis->dependence.sign != SIGN_NONE;
    analysis->effective_samples = effective_samples(analysis->profile->total);
    if (analysis->suspected)
        analysis->effective_samples =
            fmin(analysis->effective_samples, shares_nearest_half(analysis->shares)->effective_samples);
}

static Timing timing_of(const Profile *profile, const Series *longest) {
    if (profile->staggered_timers)
        return (Timing){TIMING_STAGGERED, profile->period_ns, .timers = profile->staggered_timers};
    // Other sets of fixed timers only look irregular.
    if (profile->fixed_timers > 1) return (Timing){.rule = TIMING_FIXED, .period_ns = profile->period_ns};
    // py-spy draws exponential gaps, but writes each as the period.
    if (g_strcmp0(profile->profiler, "py-spy") == 0) return (Timing){TIMING_POISSON, profile->period_ns, .wander = 1};
    return infer_timing(longest, profile->period_ns);
}

// A CPU time that is too small would vouch for any recording, and hide its gaps.
static void take_cpu_time(Profile *profile, double cpu_time_ns, double period_ns) {
    double busy = profile->total.samples - profile->idle.samples;
    if (period_ns == 0)
        g_ptr_array_add(profile->warnings,
                        g_strdup("--cpu-time checks nothing without a period; give --period or --rate"));
    if ((busy - 4 * sqrt(busy)) * period_ns <= MOST_SURPLUS * cpu_time_ns)
        profile->cpu_time_ns = cpu_time_ns;
    else
        g_ptr_array_add(
            profile->warnings,
            g_strdup_printf("--cpu-time is ignored, as the samples stand for %s times as much. Give user plus "
                            "system time, of all threads; it cannot check a profiler that samples waits",
                            factor_text(busy * period_ns / cpu_time_ns).text));
}

Analysis *analysis_read(Input *input, const ProfileRequest *request, double confidence, GError **error) {
    g_autoptr(Profile) profile = profile_read(input, request, error);
    if (!profile) return NULL;
    const Mass *masses = &g_array_index(profile->masses, Mass, 0);
    g_autofree bool *sampled = g_new(bool, profile->masses->len);
    for (Stack stack = 0; stack < profile->masses->len; stack++) sampled[stack] = masses[stack].samples > 0;
    if (profile->inclusive && !labels_check_frames(profile->stacks, sampled, error)) {
        fail_within(error, "%s: ", profile->name);
        return NULL;
    }
    g_autoptr(Labels) labels = labels_new(profile->stacks, sampled, profile->inclusive);
    if (!profile->inclusive) number_as_sampled(labels, profile);
    g_auto(Timers) timers = timers_of(profile);
    const GArray *series = timers.series;
    Timing timing = timing_of(profile, series->len ? &g_array_index(series, Series, 0) : &(Series){0});
    if (request->cpu_time_ns > 0) take_cpu_time(profile, request->cpu_time_ns, timing.period_ns);
    Analysis *analysis = g_new(Analysis, 1);
    *analysis =
        (Analysis){.profile = profile,
                   .timing = timing,
                   .threads = timers.threads,
                   // The last sample stands for one more gap.
                   .duration_s = profile_has_times(profile)
                                     ? ((double)(profile->latest_ns - profile->earliest_ns) + timing.period_ns) / 1e9
                                 : profile->duration_ns > 0 ? profile->duration_ns / 1e9
                                                            : NAN,
                   .has_order = series->len > 0,
                   .too_short = true,
                   .source = {NO_ID, NO_ID}};
    measure_shares(analysis, &timers, labels, confidence_of(confidence));
    analysis->shortfall = shortfall_of(profile, &timers, &timing, analysis->first_share);
    judge_lock(analysis, confidence_of(confidence));
    // The order has served unless frames are still to be judged, and a comparison holds many profiles at once.
    if (!request->whole_stacks) g_free(g_array_steal(profile->order, NULL));
    analysis->profile = g_steal_pointer(&profile);
    return analysis;
}

Analysis analysis_relabel(const Analysis *run, Profile *view, const Labels *labels, Confidence confidence) {
    g_auto(Timers) timers = timers_of(view);
    Analysis analysis = *run;
    analysis.profile = view;
    measure_shares(&analysis, &timers, labels, confidence);
    // A lock that shows under some labels is there under any.
    if (run->suspected) {
        Dependence own = analysis.dependence, *both = &analysis.dependence;
        *both = run->dependence;
        both->most_samples = fmin(both->most_samples, own.most_samples);
        both->margin = fmax(both->margin, own.margin);
        both->standing |= own.standing;
    }
    judge_lock(&analysis, confidence);
    analysis.suspected |= run->suspected;
    analysis.effective_samples = fmin(analysis.effective_samples, run->effective_samples);
    analysis.profile = run->profile;
    return analysis;
}

void analysis_free(Analysis *analysis) {
    if (!analysis) return;
    profile_free(analysis->profile);
    g_array_unref(analysis->shares);
    g_free(analysis);
}
