#include "samples/formats/perf_events.h"

#include "samples/formats/format.h"
#include "samples/timing.h"

enum { MOST_EVENTS = 1000 };

PerfEvents perf_events_start(Builder *builder) {
    return (PerfEvents){builder, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .others = g_ptr_array_new()};
}

void perf_events_clear(PerfEvents *events) {
    g_hash_table_unref(events->known);
    g_ptr_array_unref(events->others);
    g_free(events->family);
}

// Several events can be parts of one: cpu_core/cycles/P and cpu_atom/cycles/P are cycles:P on the two kinds of core of
// a hybrid CPU, and cpu-clock/period=1000/u and cpu-clock/period=1300/u are two timers of cpu-clock:u.
static char *family_of(const char *name) {
    g_autoptr(GRegex) parts = g_regex_new("^(?|(?:cpu_(?:core|atom|lowpower)|armv\\d\\w+)/([^/]+?)(?::(\\w+))?/(\\w*)|"
                                          "((?:cpu|task)-clock)/[^/]*/()(\\w*))$",
                                          G_REGEX_RAW, 0, NULL);
    char *family = g_regex_replace(parts, name, -1, 0, "\\1:\\2\\3", 0, NULL);
    if (!family) return g_strdup(name);
    if (g_str_has_suffix(family, ":")) family[strlen(family) - 1] = '\0';
    return family;
}

// --event cycles also picks cycles:u.
static bool answers_to(const char *event, const char *asked) {
    return g_str_has_prefix(event, asked) && strchr(":/", event[strlen(asked)]);
}

static bool choose_event(PerfEvents *events, char *name) {
    Profile *profile = events->builder->profile;
    const char *asked = events->builder->request->event;
    g_autofree char *family = family_of(name);
    bool wanted = (!asked || answers_to(name, asked) || answers_to(family, asked)) &&
                  (!events->family || strcmp(events->family, family) == 0);
    if (!wanted) {
        g_ptr_array_add(events->others, name);
        return false;
    }
    g_free(profile->event);
    profile->event = g_strdup(events->family ? family : name);
    events->is_clock = strstr(family, "-clock") != NULL;
    if (!events->family) events->family = g_steal_pointer(&family);
    return true;
}

static bool wants(PerfEvents *events, Piece piece) {
    if (piece.length == 0) return !events->builder->request->event;
    if (piece.length == events->last_length && memcmp(piece.start, events->last, piece.length) == 0)
        return events->last_wanted;
    g_autofree char *name = g_strndup(piece.start, piece.length);
    void *key, *wanted;
    if (!g_hash_table_lookup_extended(events->known, name, &key, &wanted)) {
        if (g_hash_table_size(events->known) == MOST_EVENTS) return false;
        key = g_steal_pointer(&name);
        g_hash_table_insert(events->known, key, wanted = GINT_TO_POINTER(choose_event(events, key)));
    }
    events->last = key;
    events->last_length = piece.length;
    return events->last_wanted = wanted != NULL;
}

bool perf_events_take(PerfEvents *events, Piece name, double period) {
    if (!wants(events, name)) return false;
    if (!events->is_clock || period == events->last_period || events->period_count > MOST_TIMERS) return true;
    events->last_period = period;
    events->period_changes++;
    size_t timer = 0;
    while (timer < events->period_count && events->periods[timer] != period) timer++;
    events->builder->timer = timer % MOST_STAGGERED_TIMERS;
    if (timer < events->period_count) return true;
    if (events->period_count < MOST_TIMERS) events->periods[events->period_count] = period;
    events->period_count++;
    return true;
}

// The kernel keeps a clock event's period fixed, so a few periods that keep taking turns are so many timers.
static bool has_several_timers(const PerfEvents *events) {
    return events->period_count > 1 && events->period_count <= MOST_TIMERS &&
           events->period_changes > 2 * events->period_count;
}

// People choose round periods, and those can all lock onto one loop.
static bool are_staggered(const PerfEvents *events) {
    size_t round = 0;
    for (size_t i = 0; i < events->period_count; i++) round += fmod(events->periods[i], 100) == 0;
    return events->period_count <= MOST_STAGGERED_TIMERS && 2 * round <= events->period_count;
}

bool perf_events_finish(PerfEvents *events, GError **error) {
    Builder *builder = events->builder;
    Profile *profile = builder->profile;
    if (builder->request->event && !profile->event && profile->sources->len > 0)
        return refuse_event(builder, events->others, error);
    warn_of_events(builder, events->others);
    if (has_several_timers(events)) {
        // Their rates add up, and a sample of one is as good as a sample of another.
        double rate = 0;
        for (size_t i = 0; i < events->period_count; i++) rate += 1 / MAX(events->periods[i], 1);
        profile->fixed_timers = events->period_count;
        profile->staggered_timers = are_staggered(events) ? events->period_count : 0;
        builder_weigh_equally(builder, profile->period_ns = 1 / rate);
    } else if (events->is_clock && profile->total.weight > profile->total.samples) { // a line with no period weighs 1
        profile->period_ns = profile->total.weight / profile->total.samples;
    }
    return true;
}
