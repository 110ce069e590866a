#include "samples/series.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { MOST_GAPS = 1 << 16, MOST_TURNS_PER_SAMPLE = 4 };
#define STEADY_WITHIN 0.03

static int by_falling_samples(const void *a, const void *b, void *masses) {
    double first = ((Mass *)masses)[*(const Stack *)a].samples, second = ((Mass *)masses)[*(const Stack *)b].samples;
    return (first < second) - (first > second);
}

static Symbol *symbols_by_stack(const Profile *profile) {
    g_autoptr(GArray) sampled = g_array_new(false, false, sizeof(Stack));
    for (Stack stack = 0; stack < profile->masses->len; stack++)
        if (g_array_index(profile->masses, Mass, stack).samples > 0) g_array_append_val(sampled, stack);
    g_array_sort_with_data(sampled, by_falling_samples, profile->masses->data);
    Symbol *symbols = g_new0(Symbol, profile->masses->len);
    for (size_t rank = 0; rank < sampled->len; rank++)
        symbols[g_array_index(sampled, Stack, rank)] = 1 + rank % (SYMBOL_COUNT - 1);
    return symbols;
}

static void clear_series(void *series) {
    g_free(((Series *)series)->symbols);
    g_free(((Series *)series)->times_ns);
}

// Adds an empty series for each thread or CPU, and returns the series of each source.
static uint32_t *assign_sources(const Profile *profile, SeriesKey key, GArray *all) {
    g_autoptr(GHashTable) series_of_id = g_hash_table_new(NULL, NULL);
    uint32_t *series_of_source = g_new0(uint32_t, profile->sources->len);
    for (size_t i = 0; i < profile->sources->len; i++) {
        Source source = g_array_index(profile->sources, Source, i);
        // Every CPU has an idle task, and all are thread 0.
        bool by_cpu = key == SERIES_BY_CPU || source.tid <= 0;
        gpointer id = GSIZE_TO_POINTER(by_cpu ? ~(gsize)(uint32_t)source.cpu : (gsize)source.tid);
        if (!g_hash_table_contains(series_of_id, id)) {
            g_array_append_vals(all, &(Series){.source = source}, 1);
            g_hash_table_insert(series_of_id, id, GUINT_TO_POINTER(all->len - 1));
        }
        series_of_source[i] = GPOINTER_TO_UINT(g_hash_table_lookup(series_of_id, id));
    }
    return series_of_source;
}

static bool *unknown_by_stack(const Profile *profile) {
    bool *unknown = g_new0(bool, profile->masses->len);
    for (Stack stack = 1; stack < profile->masses->len; stack++)
        unknown[stack] = strcmp(stacks_name(profile->stacks, stacks_top(profile->stacks, stack)), UNKNOWN_NAME) == 0;
    return unknown;
}

static bool is_idle_task(Source source) {
    return source.tid == 0 && source.cpu != NO_ID;
}

GArray *series_split(const Profile *profile, SeriesKey key) {
    GArray *all = g_array_new(false, true, sizeof(Series));
    g_array_set_clear_func(all, clear_series);
    if (profile->order->len == 0 || (key == SERIES_BY_CPU && g_array_index(profile->sources, Source, 0).cpu == NO_ID))
        return all;
    g_autofree uint32_t *series_of_source = assign_sources(profile, key, all);
    g_autofree Symbol *symbol_of_stack = symbols_by_stack(profile);
    g_autofree bool *unknown = unknown_by_stack(profile);
    const Source *sources = &g_array_index(profile->sources, Source, 0);
    g_autofree size_t *lengths = g_new0(size_t, all->len), *mute = g_new0(size_t, all->len);
    const OrderedSample *samples = &g_array_index(profile->order, OrderedSample, 0);
    for (size_t i = 0; i < profile->order->len; i++) lengths[series_of_source[samples[i].source]]++;

    double now = 0;
    for (size_t i = 0; i < profile->order->len; i++) {
        size_t index = series_of_source[samples[i].source];
        Series *series = &g_array_index(all, Series, index);
        if (series->length == 0) {
            series->symbols = g_new(Symbol, lengths[index]);
            series->times_ns = profile_has_times(profile) ? g_new(double, lengths[index]) : NULL;
        }
        now += samples[i].gap_ns;
        if (series->times_ns) series->times_ns[series->length] = now;
        series->symbols[series->length++] = symbol_of_stack[samples[i].stack];
        mute[index] += unknown[samples[i].stack] || is_idle_task(sources[samples[i].source]);
    }
    for (size_t i = 0; i < all->len; i++) g_array_index(all, Series, i).mute = 2 * mute[i] > lengths[i];
    return all;
}

Pace series_pace(const Series *series, size_t count) {
    size_t samples = 0, near = 0;
    for (size_t i = 0; i < count; i++) samples += series[i].length;
    // An odd step cannot keep to one side of gaps that alternate.
    size_t step = (samples / MOST_GAPS) | 1;
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(double));
    for (; count > 0; count--, series++)
        for (size_t i = 1; series->times_ns && i < series->length; i += step)
            g_array_append_vals(gaps, &(double){series->times_ns[i] - series->times_ns[i - 1]}, 1);
    if (gaps->len == 0) return (Pace){0};
    double median = gsl_stats_median(&g_array_index(gaps, double, 0), 1, gaps->len);
    for (size_t i = 0; i < gaps->len; i++) near += fabs(g_array_index(gaps, double, i) / median - 1) <= STEADY_WITHIN;
    return median > 0 ? (Pace){median, 2 * near >= gaps->len} : (Pace){0};
}

// The turns of the timer that gave no sample, between sample `i` and the one before it.
static double turns_missed(const Series *series, size_t i, double gap_ns) {
    double since = i ? series->times_ns[i] - series->times_ns[i - 1] : 0;
    return since < 1.5 * gap_ns ? 0 : round(since / gap_ns) - 1;
}

Symbol *series_with_blanks(const Series *series, double gap_ns, size_t *length) {
    double missed = 0;
    for (size_t i = 0; i < series->length; i++) missed += turns_missed(series, i, gap_ns);
    if (missed == 0 || missed > (double)((MOST_TURNS_PER_SAMPLE - 1) * series->length)) return NULL;
    *length = series->length + (size_t)missed;
    Symbol *turns = g_new0(Symbol, *length);
    for (size_t i = 0, turn = 0; i < series->length; i++, turn++) {
        turn += (size_t)turns_missed(series, i, gap_ns);
        turns[turn] = series->symbols[i];
    }
    return turns;
}
