#include "samples/series.h"

#include <string.h>

static void clear_series(void *series) {
    g_free(((Series *)series)->times_ns);
}

static bool is_idle_task(Source source) {
    return source.tid == 0 && source.cpu != NO_ID;
}

// Numbers the threads or the CPUs from 0, in `numbers` by source, and returns how many there are.
static size_t number_sources(const Profile *profile, bool by_cpu, uint32_t *numbers) {
    g_autoptr(GHashTable) number_of_id = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < profile->sources->len; i++) {
        Source source = g_array_index(profile->sources, Source, i);
        gpointer id = GINT_TO_POINTER(by_cpu ? source.cpu : source.tid);
        if (!g_hash_table_contains(number_of_id, id))
            g_hash_table_insert(number_of_id, id, GUINT_TO_POINTER(g_hash_table_size(number_of_id)));
        numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(number_of_id, id));
    }
    return g_hash_table_size(number_of_id);
}

static int by_falling_length(const void *a, const void *b) {
    return (int)((const Series *)b)->length - (int)((const Series *)a)->length;
}

Timers timers_of(const Profile *profile) {
    Timers timers = {g_array_new(false, true, sizeof(Series)), false, 0, sample_log_new(profile_has_times(profile))};
    g_array_set_clear_func(timers.series, clear_series);
    if (profile->order->len == 0) return timers;
    const Source *sources = &g_array_index(profile->sources, Source, 0);
    const OrderedSample *samples = &g_array_index(profile->order, OrderedSample, 0);
    g_autofree uint32_t *numbers = g_new0(uint32_t, profile->sources->len);
    timers.threads = number_sources(profile, false, numbers);
    timers.by_cpu = sources[0].cpu != NO_ID && number_sources(profile, true, numbers) < timers.threads;
    g_array_set_size(timers.series, number_sources(profile, timers.by_cpu, numbers));
    g_autofree size_t *lengths = g_new0(size_t, timers.series->len);
    for (size_t i = 0; i < profile->order->len; i++) lengths[numbers[samples[i].source]]++;
    g_autofree bool *unknown = g_new0(bool, profile->masses->len);
    for (Stack stack = 1; stack < profile->masses->len; stack++)
        unknown[stack] = strcmp(stacks_name(profile->stacks, stacks_top(profile->stacks, stack)), UNKNOWN_NAME) == 0;

    double now = 0;
    for (const OrderedSample *sample = samples; sample < samples + profile->order->len; sample++) {
        size_t number = numbers[sample->source];
        Series *series = &g_array_index(timers.series, Series, number);
        if (series->length == 0)
            *series = (Series){0, number, profile_has_times(profile) ? g_new(double, lengths[number]) : NULL,
                               sources[sample->source]};
        now += sample->gap_ns;
        if (series->times_ns) series->times_ns[series->length] = now;
        bool mute = unknown[sample->stack] || is_idle_task(sources[sample->source]);
        series->length++;
        sample_log_add(&timers.log, (TimedSample){now, mute ? STACK_EMPTY : sample->stack, number});
    }
    g_array_sort(timers.series, by_falling_length);
    return timers;
}

void timers_clear(Timers *timers) {
    g_array_unref(timers->series);
    g_array_unref(timers->log.samples);
}
