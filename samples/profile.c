#include "samples/formats/format.h"

#include "base/units.h"

#include <string.h>

enum { FIRST_LOOK = 1 << 16 };

// The first that recognises a file reads it. The last takes any other, and names the first line that it cannot read.
static const ProfileFormat *const FORMATS[] = {&CPUPROFILE_FORMAT, &PERF_SCRIPT_FORMAT, &FOLDED_FORMAT};

Stack profile_push(Profile *profile, Stack caller, const char *name) {
    return stacks_push(profile->stacks, caller, stacks_intern(profile->stacks, *name ? name : UNKNOWN_NAME));
}

static bool check_size(const Profile *profile, GError **error) {
    if (stacks_function_count(profile->stacks) > MOST_PROFILE_FUNCTIONS)
        return fail_input(error, "over the limit of %s functions", count_text(MOST_PROFILE_FUNCTIONS).text);
    return stacks_count(profile->stacks) <= MOST_PROFILE_STACKS ||
           fail_input(error, "over the limit of %s distinct stacks; leave out --inclusive",
                      count_text(MOST_PROFILE_STACKS).text);
}

// Inline, since a Mass that is passed through memory stalls each sample.
inline bool profile_add_mass(Profile *profile, Stack stack, Mass mass, GError **error) {
    if (stack >= profile->masses->len) {
        if (!check_size(profile, error)) return false;
        g_array_set_size(profile->masses, stack + 1);
    }
    mass_add(&g_array_index(profile->masses, Mass, stack), mass);
    mass_add(&profile->total, mass);
    return true;
}

bool profile_add_sample(Profile *profile, Stack stack, double weight, uint32_t source, int64_t time_ns,
                        GError **error) {
    if (profile->order->len < MOST_ORDERED_SAMPLES) {
        float gap = profile->previous_ns == NO_TIME ? 0 : (float)(time_ns - profile->previous_ns);
        g_array_append_vals(profile->order, &(OrderedSample){stack, source, gap}, 1);
    }
    profile->earliest_ns = profile->previous_ns == NO_TIME ? time_ns : MIN(profile->earliest_ns, time_ns);
    profile->latest_ns = MAX(profile->latest_ns, time_ns);
    profile->previous_ns = time_ns;
    return profile_add_mass(profile, stack, (Mass){1, weight, weight * weight}, error);
}

uint32_t profile_add_source(Profile *profile, Source source) {
    g_array_append_val(profile->sources, source);
    return profile->sources->len - 1;
}

void profile_free(Profile *profile) {
    if (!profile) return;
    g_free(profile->name);
    g_free(profile->event);
    stacks_free(profile->stacks);
    g_array_unref(profile->masses);
    g_array_unref(profile->order);
    g_array_unref(profile->sources);
    g_ptr_array_unref(profile->warnings);
    g_free(profile);
}

static const char *past_comments(const char *text) {
    for (;;) {
        const char *first = text + strspn(text, " \t\r"), *newline = strchr(first, '\n');
        if (!newline || (*first != '#' && first != newline)) return text;
        text = newline + 1;
    }
}

static const ProfileFormat *find_format(Input *input, GError **error) {
    Window window;
    const char *text;
    // perf's header can be long on a big machine.
    size_t wanted = FIRST_LOOK;
    do {
        wanted *= 2;
        if (!input_peek(input, wanted, &window, error) || !profile_check_text(input_name(input), window, error))
            return NULL;
        text = past_comments(window.bytes);
    } while (window.length >= wanted && window.bytes + window.length - text < FIRST_LOOK);
    size_t index = 0;
    while (index + 1 < G_N_ELEMENTS(FORMATS) && !FORMATS[index]->recognises(text)) index++;
    return FORMATS[index];
}

static bool check_request(const Profile *profile, const ProfileFormat *format, const ProfileRequest *request,
                          GError **error) {
    if (profile->total.weight == 0) return fail_input(error, "%s: there are no samples in it", profile->name);
    if (!format->has_threads && (request->tid || request->event))
        return fail_input(error, "--%s: %s is %s, which names no %s; leave the option out",
                          request->tid ? "tid" : "event", profile->name, format->name,
                          request->tid ? "threads" : "events");
    return true;
}

Profile *profile_read(Input *input, const ProfileRequest *request, GError **error) {
    const ProfileFormat *format = find_format(input, error);
    if (!format) return NULL;
    g_autoptr(Profile) profile = g_new(Profile, 1);
    *profile = (Profile){.name = g_strdup(input_name(input)),
                         .counts_exact = format->counts_exact,
                         .inclusive = request->inclusive,
                         .stacks = stacks_new(),
                         .masses = g_array_new(false, true, sizeof(Mass)),
                         .order = g_array_new(false, false, sizeof(OrderedSample)),
                         .sources = g_array_new(false, false, sizeof(Source)),
                         .earliest_ns = NO_TIME,
                         .latest_ns = NO_TIME,
                         .previous_ns = NO_TIME,
                         .warnings = g_ptr_array_new_with_free_func(g_free)};
    if (!format->read(input, request, profile, error) || !check_request(profile, format, request, error)) return NULL;
    g_array_set_size(profile->masses, stacks_count(profile->stacks));
    if (profile->period_ns == 0) profile->period_ns = request->period_ns;
    if (request->cpu_time_ns > 0) profile->cpu_time_ns = request->cpu_time_ns;
    return g_steal_pointer(&profile);
}
