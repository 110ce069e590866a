// A new thread's timers all start together, and each waits a whole period. So its first samples fall at the same ages
// in every thread: with 8 timers, none in the first 6.4 periods, and then 8 in 4.3. The timers agree on that error, and
// many threads repeat it. Those samples are therefore allowed to belong to any function. In one thread alone they are
// no more than the noise of counting, which leaves a simulated run's interval as it is.
#include "experiments/analyze/staggered.h"

#include "estimators/replicates.h"

void measure_staggered(Analysis *analysis, const Labels *labels, Confidence confidence) {
    const Profile *profile = analysis->profile;
    g_autoptr(Tally) all = tally_new(labels, analysis->timing, tally_shape_by_timer(analysis->timing.timers));
    g_autoptr(Tally) first = tally_new(labels, analysis->timing, tally_shape(1, 1, 0));
    g_autofree uint32_t *fired = g_new0(uint32_t, profile->sources->len); // a bit for each timer
    const OrderedSample *samples = &g_array_index(profile->order, OrderedSample, 0);
    for (const OrderedSample *sample = samples; sample < samples + profile->order->len; sample++) {
        Label label = labels->of_stack[sample->stack];
        tally_add_hits(all, sample->timer, label, 1);
        // perf names the CPU where the timers are that CPU's own, and run on from one thread to the next.
        bool is_new =
            sample->source != samples->source && g_array_index(profile->sources, Source, sample->source).cpu == NO_ID;
        if (is_new && !(fired[sample->source] >> sample->timer & 1)) tally_add_hits(first, 0, label, 1);
        fired[sample->source] |= 1U << sample->timer;
    }
    tally_finish(all);
    tally_finish(first);
    if (all->samples == 0) return;
    g_autofree float *effects = g_new(float, labels->function_count);
    effects_from_timers(all, confidence, effects);
    analysis->first_share = (double)first->samples / (double)all->samples;
    for (size_t i = 0; i < labels->function_count; i++) {
        Share *share = &g_array_index(analysis->shares, Share, i);
        share->effect = effects[i];
        share->first = (double)first->hits[i] / (double)all->samples;
        share->cut += analysis->first_share - share->first;
    }
}
