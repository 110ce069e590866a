#include "samples/formats/format.h"

#include "base/choice.h"
#include "base/units.h"

#include <string.h>

enum { FIRST_LOOK = 1 << 16 };
#define NOTABLE_UNKNOWN_SHARE 0.05

// The first that recognises a file reads it. Folded stacks take any other text, and name the first line that is not
// one.
static const ProfileFormat *const BINARY_FORMATS[] = {&PERF_DATA_FORMAT, &JFR_FORMAT,   &GPERFTOOLS_FORMAT,
                                                      &MOJO_FORMAT,      &PPROF_FORMAT, NULL};
static const ProfileFormat *const TEXT_FORMATS[] = {&PY_SPY_TRACE_FORMAT,
                                                    &CHROME_TRACE_FORMAT,
                                                    &JFR_JSON_FORMAT,
                                                    &SPEEDSCOPE_FORMAT,
                                                    &FIREFOX_FORMAT,
                                                    &STACKPROF_FORMAT,
                                                    &CPUPROFILE_FORMAT,
                                                    &AUSTIN_FORMAT,
                                                    &BPFTRACE_FORMAT,
                                                    &STACK_COUNTS_FORMAT,
                                                    &PERF_SCRIPT_FORMAT,
                                                    &FOLDED_FORMAT,
                                                    NULL};

static Profile *profile_new(const char *name, bool inclusive) {
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){.name = g_strdup(name),
                         .counts_exact = true,
                         .inclusive = inclusive,
                         .stacks = stacks_new(),
                         .masses = g_array_new(false, true, sizeof(Mass)),
                         .whole_masses = g_array_new(false, true, sizeof(Mass)),
                         .idle_functions = g_hash_table_new(g_str_hash, g_str_equal),
                         .thread_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .order = g_array_new(false, false, sizeof(OrderedSample)),
                         .sources = g_array_new(false, false, sizeof(Source)),
                         .earliest_ns = NO_TIME,
                         .latest_ns = NO_TIME,
                         .previous_ns = NO_TIME,
                         .warnings = g_ptr_array_new_with_free_func(g_free)};
    return profile;
}

void profile_free(Profile *profile) {
    if (!profile) return;
    g_free(profile->name);
    g_free(profile->event);
    stacks_free(profile->stacks);
    g_array_unref(profile->masses);
    g_array_unref(profile->whole_masses);
    g_hash_table_unref(profile->idle_functions);
    g_hash_table_unref(profile->thread_names);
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

static const ProfileFormat *first_to_recognise(const ProfileFormat *const *formats, Window start, const char *text) {
    for (const ProfileFormat *format; (format = *formats); formats++)
        if (format->pattern ? text_matches(format->pattern, text) : !format->recognises || format->recognises(start))
            return format;
    return NULL;
}

static const ProfileFormat *find_format(Input *input, GError **error) {
    Window window;
    const char *text;
    // perf's header can be long on a big machine.
    size_t wanted = FIRST_LOOK;
    do {
        wanted *= 2;
        if (!input_peek(input, wanted, &window, error)) return NULL;
        text = past_comments(window.bytes);
    } while (window.length >= wanted && window.bytes + window.length - text < FIRST_LOOK);
    const ProfileFormat *binary = first_to_recognise(BINARY_FORMATS, window, text);
    if (binary) return binary;
    return refuse_foreign(input_name(input), window, error) ? first_to_recognise(TEXT_FORMATS, window, text) : NULL;
}

bool profile_family(Input *input, ProfileFamily *family, GError **error) {
    const ProfileFormat *format = find_format(input, error);
    if (format) *family = format->family;
    return format != NULL;
}

static char *list_events(const GPtrArray *events) {
    return choices_listed(&(Choices){.records = events->pdata, .count = events->len, .record_size = sizeof(char *)});
}

bool refuse_event(const Builder *builder, const GPtrArray *events, GError **error) {
    g_autofree char *list = list_events(events);
    return fail_input(error, "--event: %s has no event '%s'. %s%s", builder->profile->name, builder->request->event,
                      *list ? "Use " : "It names none", list);
}

void warn_of_events(Builder *builder, const GPtrArray *others) {
    g_autofree char *list = list_events(others);
    if (*list && !builder->request->event)
        builder_warn(builder, "only its first event, %s, was read; --event picks %s", builder->profile->event, list);
}

static void advise_on_names(Builder *builder, const char *advice) {
    const Profile *profile = builder->profile;
    double unknown = 0;
    for (Stack stack = 1; stack < profile->masses->len; stack++) {
        double weight = g_array_index(profile->masses, Mass, stack).weight;
        const char *name = weight > 0 ? stacks_name(profile->stacks, stacks_top(profile->stacks, stack)) : "";
        if (strcmp(name, UNKNOWN_NAME) == 0 || g_str_has_prefix(name, "0x")) unknown += weight;
    }
    if (unknown >= NOTABLE_UNKNOWN_SHARE * profile->total.weight)
        builder_warn(builder, "%s of its samples have a bare address, or nothing, for a name. %s",
                     percent_text(unknown / profile->total.weight).text, advice);
}

Profile *profile_read(Input *input, const ProfileRequest *request, GError **error) {
    const ProfileFormat *format = find_format(input, error);
    if (!format) return NULL;
    if (request->event && !format->has_events) {
        fail_input(error, "--event: %s is %s, which names no events; leave the option out", input_name(input),
                   format->name);
        return NULL;
    }
    g_autoptr(Profile) profile = profile_new(input_name(input), request->inclusive);
    g_autoptr(Builder) builder = builder_new(profile, request);
    if (!format->read(input, builder, error) || !builder_finish(builder, error)) return NULL;
    if (format->naming_advice) advise_on_names(builder, format->naming_advice);
    if (profile->period_ns == 0) profile->period_ns = request->period_ns;
    return g_steal_pointer(&profile);
}
