#include "samples/builder.h"

#include "base/choice.h"
#include "base/units.h"

#include <string.h>

// Offsets and lines can make far more spellings than functions, so they are forgotten at this many.
enum { MOST_SPELLINGS = 1 << 17 };
#define MOST_NANOSECONDS 4e18

Builder *builder_new(Profile *profile, const ProfileRequest *request) {
    bool keeps_callers = request->inclusive || request->whole_stacks;
    Builder *builder = g_new(Builder, 1);
    *builder = (Builder){.profile = profile,
                         .request = request,
                         .threads = threads_new(profile, request),
                         .needs_callers = keeps_callers || request->focus || request->ignore || request->drops_idle ||
                                          request->perf_commands,
                         .keeps_callers = keeps_callers,
                         .lines = request->lines,
                         .last_ns = NO_TIME,
                         .rules = name_rules_new(),
                         .spellings = stacks_new(),
                         .spelled = g_array_new(false, false, sizeof(Function)),
                         .marks = g_byte_array_new(),
                         .idle_weight = g_array_new(false, true, sizeof(double))};
    return builder;
}

void builder_free(Builder *builder) {
    if (!builder) return;
    threads_free(builder->threads);
    name_rules_free(builder->rules);
    stacks_free(builder->spellings);
    g_array_unref(builder->spelled);
    g_byte_array_unref(builder->marks);
    g_array_unref(builder->idle_weight);
    g_free(builder);
}

// ---- Functions

// Sets the bit in `met` of each name that the frame answers to.
static bool is_listed(const char *const *names, const char *function, const char *frame, uint64_t *met) {
    uint64_t bits = 0;
    for (size_t i = 0; names && names[i]; i++)
        if (function_answers_to(function, names[i]) || strcmp(frame, names[i]) == 0) bits |= (uint64_t)1 << i;
    *met |= bits;
    return bits != 0;
}

// stackcollapse-perf drops all from the first bracket, but for that of a Go method or an anonymous namespace.
static void cut_at_bracket(char *name) {
    char *bracket = name;
    while ((bracket = strchr(bracket + 1, '(')))
        if (bracket[-1] != '.' && !g_str_has_prefix(bracket, "(anonymous namespace)")) break;
    if (bracket) *bracket = '\0';
    g_strchomp(name);
}

static Function name_function(Builder *builder, const char *frame) {
    const ProfileRequest *request = builder->request;
    Profile *profile = builder->profile;
    g_autofree char *name = function_name(builder->rules, frame);
    uint8_t marks = MARK_CALLED | (function_is_idle(name) ? MARK_IDLE : 0);
    if (is_listed(request->focus, name, frame, &profile->met_focus)) marks |= MARK_FOCUS;
    if (is_listed(request->ignore, name, frame, &profile->met_ignore)) marks |= MARK_IGNORE;
    if (request->perf_commands && *name == '(') marks |= MARK_HIDDEN;
    if (request->perf_commands) cut_at_bracket(name);
    bool has_line = builder->lines && *frame && strcmp(name, frame) != 0;
    builder->saw_lines |= has_line;
    Function function = stacks_intern(profile->stacks, has_line ? frame : name);
    if (function == builder->marks->len) g_byte_array_append(builder->marks, &marks, 1);
    builder->marks->data[function] |= marks;
    return function;
}

Function builder_function(Builder *builder, const char *frame, size_t length) {
    Function spelling = stacks_intern_bytes(builder->spellings, frame, length);
    if (spelling < builder->spelled->len) return g_array_index(builder->spelled, Function, spelling);
    Function function = name_function(builder, stacks_name(builder->spellings, spelling));
    if (g_array_append_val(builder->spelled, function)->len == MOST_SPELLINGS) {
        stacks_free(builder->spellings);
        builder->spellings = stacks_new();
        g_array_set_size(builder->spelled, 0);
    }
    return function;
}

Function builder_function_at(Builder *builder, const char *name, const char *file, int64_t line) {
    if (!name) name = "";
    if (!builder->lines || line <= 0) return builder_function(builder, name, strlen(name));
    g_autofree char *base = g_path_get_basename(file && *file ? file : "?");
    g_autofree char *frame = g_strdup_printf("%s (%s:%" G_GINT64_FORMAT ")", *name ? name : UNKNOWN_NAME, base, line);
    return builder_function(builder, frame, strlen(frame));
}

Function builder_function_in(Builder *builder, const char *name, const char *file, int64_t line) {
    if (!file || !*file) return builder_function(builder, name, strlen(name));
    g_autofree char *frame = line > 0 ? g_strdup_printf("%s (%s:%" G_GINT64_FORMAT ")", name, file, line)
                                      : g_strdup_printf("%s (%s)", name, file);
    return builder_function(builder, frame, strlen(frame));
}

// ---- Samples

static bool check_size(const Profile *profile, GError **error) {
    if (stacks_function_count(profile->stacks) > MOST_PROFILE_FUNCTIONS)
        return fail_input(error, "over the limit of %s functions", count_text(MOST_PROFILE_FUNCTIONS).text);
    return stacks_count(profile->stacks) <= MOST_PROFILE_STACKS ||
           fail_input(error, "over the limit of %s distinct stacks; leave out --inclusive",
                      count_text(MOST_PROFILE_STACKS).text);
}

static inline void *element_of(GArray *array, size_t index, size_t size) {
    if (index >= array->len) g_array_set_size(array, index + 1);
    return array->data + index * size;
}

// Returns the stack that shares are counted by, which is empty where the samples are left out. Inline, since a Mass
// that is passed through memory stalls each sample.
static inline __attribute__((always_inline)) Stack count(Builder *builder, CallPath path, Mass mass,
                                                         const Thread *thread) {
    const ProfileRequest *request = builder->request;
    Profile *profile = builder->profile;
    if (!(path.marks & MARK_CALLED)) path = builder_call(builder, path, builder_function(builder, "", 0));
    bool idle = (path.marks & MARK_IDLE) || thread->is_idle_task;
    if ((idle && request->drops_idle) || (path.marks & MARK_IGNORE) || (request->focus && !(path.marks & MARK_FOCUS))) {
        mass_add(&profile->left_out, mass);
        return STACK_EMPTY;
    }
    Stack stack = profile->inclusive ? path.stack : stacks_push(profile->stacks, STACK_EMPTY, path.top);
    mass_add(element_of(profile->masses, stack, sizeof(Mass)), mass);
    mass_add(&profile->total, mass);
    if (request->whole_stacks) mass_add(element_of(profile->whole_masses, path.stack, sizeof(Mass)), mass);
    if (idle) {
        mass_add(&profile->idle, mass);
        *(double *)element_of(builder->idle_weight, stack, sizeof(double)) += mass.weight;
    }
    return stack;
}

static inline bool is_within_limits(const Builder *builder, GError **error) {
    return (builder->marks->len <= MOST_PROFILE_FUNCTIONS && !builder->keeps_callers) ||
           check_size(builder->profile, error);
}

// Written in place, since g_array_append's copy stalls each sample.
static inline OrderedSample *next_in_order(Builder *builder) {
    GArray *order = builder->profile->order;
    guint length = order->len;
    if (length == builder->order_room)
        g_array_set_size(order, builder->order_room = MIN(2 * length + 1, MOST_ORDERED_SAMPLES));
    order->len = length + 1;
    return &g_array_index(order, OrderedSample, length);
}

// A thread that is left out keeps the clock running, and no more.
static inline void put_in_order(Builder *builder, Stack stack, Stack whole, const Thread *thread, int64_t time_ns) {
    Profile *profile = builder->profile;
    if (time_ns != NO_TIME) {
        if (builder->last_ns != NO_TIME)
            builder->longest_ns = MAX(builder->longest_ns, (double)time_ns - (double)builder->last_ns);
        builder->last_ns = time_ns;
        profile->earliest_ns = profile->earliest_ns == NO_TIME ? time_ns : MIN(profile->earliest_ns, time_ns);
        profile->latest_ns = MAX(profile->latest_ns, time_ns);
    }
    builder->unchosen += !thread->chosen;
    if (!thread->chosen) return;
    if (profile->order->len < MOST_ORDERED_SAMPLES) {
        float gap = profile->previous_ns == NO_TIME || time_ns == NO_TIME ? 0 : (float)(time_ns - profile->previous_ns);
        if (stack == STACK_EMPTY || whole == STACK_EMPTY) whole = stack;
        *next_in_order(builder) =
            (OrderedSample){stack, whole, thread->source, 2 * builder->longest_ns < gap, builder->timer, gap};
    }
    builder->longest_ns = 0;
    profile->previous_ns = time_ns;
}

bool builder_add_mass(Builder *builder, CallPath path, Mass mass, const Thread *thread, GError **error) {
    if (thread->chosen) count(builder, path, mass, thread);
    return is_within_limits(builder, error);
}

bool builder_add_sample(Builder *builder, CallPath path, double weight, const Thread *thread, int64_t time_ns,
                        GError **error) {
    Stack stack = thread->chosen ? count(builder, path, (Mass){1, weight, weight * weight}, thread) : STACK_EMPTY;
    put_in_order(builder, stack, path.stack, thread, time_ns);
    return is_within_limits(builder, error);
}

bool builder_add_repeats(Builder *builder, CallPath path, double repeats, const Thread *thread, int64_t time_ns,
                         GError **error) {
    Profile *profile = builder->profile;
    Stack stack = thread->chosen ? count(builder, path, (Mass){repeats, repeats, repeats}, thread) : STACK_EMPTY;
    size_t room = thread->chosen ? MOST_ORDERED_SAMPLES - profile->order->len : 0;
    for (size_t i = 1; (double)i < repeats && i <= room; i++) {
        double before = fmin((repeats - (double)i) * profile->period_ns, MOST_NANOSECONDS / 8);
        put_in_order(builder, stack, path.stack, thread, time_ns == NO_TIME ? NO_TIME : time_ns - llround(before));
    }
    put_in_order(builder, stack, path.stack, thread, time_ns);
    return is_within_limits(builder, error);
}

void builder_add_blank(Builder *builder, const Thread *thread, int64_t time_ns) {
    put_in_order(builder, STACK_EMPTY, STACK_EMPTY, thread, time_ns);
}

int64_t nanoseconds_of(double time, double unit_ns) {
    return fabs(time * unit_ns) <= MOST_NANOSECONDS ? llround(time * unit_ns) : NO_TIME;
}

// ---- Once all are read

typedef struct {
    double time_ns;
    OrderedSample sample;
} SortedSample;

static int by_time(const void *a, const void *b) {
    double first = ((const SortedSample *)a)->time_ns, second = ((const SortedSample *)b)->time_ns;
    return (first > second) - (first < second);
}

void builder_sort_by_time(Builder *builder) {
    GArray *order = builder->profile->order;
    OrderedSample *samples = (OrderedSample *)(void *)order->data;
    size_t sorted = 0;
    while (sorted < order->len && samples[sorted].gap_ns >= 0) sorted++;
    if (sorted == order->len) return;
    g_autoptr(GArray) timed = g_array_sized_new(false, false, sizeof(SortedSample), order->len);
    double now = 0;
    for (size_t i = 0; i < order->len; i++)
        g_array_append_vals(timed, &(SortedSample){now += samples[i].gap_ns, samples[i]}, 1);
    g_array_sort(timed, by_time);
    for (size_t i = 0; i < order->len; i++) {
        const SortedSample *next = &g_array_index(timed, SortedSample, i);
        samples[i] = next->sample;
        samples[i].gap_ns = i ? (float)(next->time_ns - next[-1].time_ns) : 0;
    }
}

typedef Mass Reweigh(Mass mass, double figure);

static void reweigh(Builder *builder, Reweigh *change, double figure) {
    Profile *profile = builder->profile;
    for (size_t i = 0; i < builder->idle_weight->len; i++) {
        Mass mass = g_array_index(profile->masses, Mass, i);
        if (mass.weight > 0)
            g_array_index(builder->idle_weight, double, i) *= change(mass, figure).weight / mass.weight;
    }
    GArray *lists[] = {profile->masses, profile->whole_masses};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (size_t i = 0; i < lists[list]->len; i++)
            g_array_index(lists[list], Mass, i) = change(g_array_index(lists[list], Mass, i), figure);
    Mass *sums[] = {&profile->total, &profile->left_out, &profile->idle};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) *sums[i] = change(*sums[i], figure);
}

static Mass with_weight(Mass mass, double weight) {
    return (Mass){mass.samples, mass.samples * weight, mass.samples * weight * weight};
}

void builder_weigh_equally(Builder *builder, double weight) {
    reweigh(builder, with_weight, weight);
}

static Mass in_counts_of(Mass mass, double weight) {
    return (Mass){mass.weight / weight, mass.weight / weight, mass.weight / weight};
}

void builder_scale_to(Builder *builder, double samples) {
    Profile *profile = builder->profile;
    double weight = profile->total.weight + profile->left_out.weight;
    if (weight > 0) reweigh(builder, in_counts_of, weight / samples);
    if (weight > 0 && profile->left_out.weight == 0) profile->total = (Mass){samples, samples, samples};
}

// Those whose stacks, together, are mostly idle. A caller's number is below its callees', so one pass down sums them.
static void find_idle_functions(Builder *builder) {
    Profile *profile = builder->profile;
    g_autofree double *of_function = g_new0(double, builder->marks->len); // idle weight less the rest
    double *of_stack = (double *)(void *)g_array_set_size(builder->idle_weight, profile->masses->len)->data;
    for (Stack stack = 1; stack < profile->masses->len; stack++)
        of_stack[stack] = 2 * of_stack[stack] - g_array_index(profile->masses, Mass, stack).weight;
    for (Stack stack = profile->masses->len - 1; stack != STACK_EMPTY; stack--) {
        of_function[stacks_top(profile->stacks, stack)] += of_stack[stack];
        of_stack[stacks_caller(profile->stacks, stack)] += of_stack[stack];
    }
    for (Function function = 0; function < builder->marks->len; function++)
        if (of_function[function] > 0)
            g_hash_table_add(profile->idle_functions, (char *)stacks_name(profile->stacks, function));
}

static bool refuse_focus(const Builder *builder, GError **error) {
    const Profile *profile = builder->profile;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *asked = builder->request->focus[0], *near = NULL;
    for (Function function = 0; function < builder->marks->len; function++) {
        const char *name = stacks_name(profile->stacks, function);
        g_ptr_array_add(names, (char *)name);
        if (strstr(name, asked) && (!near || strlen(name) < strlen(near))) near = name;
    }
    if (!near)
        near =
            choice_nearest(&(Choices){.records = names->pdata, .count = names->len, .record_size = sizeof near}, asked);
    if (near)
        return fail_input(error, "--focus: %s has no function '%s'; did you mean '%.200s'?", profile->name, asked,
                          near);
    return fail_input(error, "--focus: %s has no function '%s'. Give a whole name, or a pattern such as '*parse*'",
                      profile->name, asked);
}

bool builder_finish(Builder *builder, GError **error) {
    Profile *profile = builder->profile;
    if (!threads_check(builder->threads, error)) return false;
    if (profile->total.weight == 0 && profile->left_out.weight == 0)
        return fail_input(error, "%s: " NO_SAMPLES_IN_IT, profile->name);
    if (builder->request->focus && !profile->met_focus) return refuse_focus(builder, error);
    if (profile->total.weight == 0)
        return fail_input(error, "%s: no sample is left after %s", profile->name,
                          builder->request->focus    ? "--focus"
                          : builder->request->ignore ? "--ignore"
                                                     : "--idle drop");
    g_array_set_size(profile->masses, stacks_count(profile->stacks));
    if (builder->request->whole_stacks) g_array_set_size(profile->whole_masses, stacks_count(profile->stacks));
    if (profile->idle.weight > 0) find_idle_functions(builder);
    if (builder->request->lines && !builder->saw_lines) builder_warn(builder, "--lines: it gives no source lines");
    return true;
}
