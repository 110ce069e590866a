#include "cli/explore/controls.h"

#include "cli/output/text.h"
#include "workloads/load.h"

#include <string.h>

enum { LONGEST_VALUE = 4000 };

// The workloads that are no built-in's.
#define SIMPLE_LOOP "loop"
#define TYPED_STEPS "steps"
#define NAMED_FILE "file"

// Each of these goes to the option of its name, as it is.
static const char *const PLAIN[] = {"skid", "phase", "duration", "interval", "seed", NULL};
static const char *const OTHER_CONTROLS[] = {"workload", "sampler", "profiler", "period",
                                             "rate",     "jitter",  "function", NULL};
// These hold only as long as the workload, or the sampler, is the one of the command line.
static const char *const OF_WORKLOAD[] = {"loop", "tid", "event", "latency", "deadline", "correlate", NULL};
static const char *const OF_SAMPLER[] = {"wakeup", "timers", "per-round", NULL};

static const char *starting_workload(const Start *start) {
    const char *source = argument_text(start->arguments, "workload");
    if (!source) return SIMPLE_LOOP;
    if (choose(&BUILTIN_WORKLOADS, "workload", source, &(size_t){0}, NULL)) return source;
    return strchr(source, '=') && !g_file_test(source, G_FILE_TEST_EXISTS) ? TYPED_STEPS : NAMED_FILE;
}

// The page shows one sampler: the first, or the one that --jitter asks for.
static const Setup *starting_setup(const Start *start) {
    const Arguments *arguments = start->arguments;
    bool is_twin = argument_given(arguments, "jitter") && !argument_given(arguments, "sampler");
    return model_setup(start->model, is_twin ? 1 : 0);
}

static bool changes_preset(const Setup *setup) {
    return !setup->preset || setup->sampler.type != setup->preset->sampler.type;
}

static void put_start(json_object *values, const Start *start) {
    const Arguments *arguments = start->arguments;
    const Setup *setup = starting_setup(start);
    const char *workload = starting_workload(start), *period = argument_text(arguments, period_option(arguments));
    bool is_bare_rate = argument_given(arguments, "rate") && parse_number(period, &(double){0}, NULL);
    g_autofree char *with_unit = g_strconcat(period ? period : "", is_bare_rate ? "Hz" : "", NULL);
    put_text(values, "workload", workload);
    put_text(values, "steps",
             g_str_equal(workload, TYPED_STEPS) ? argument_text(arguments, "workload")
                                                : "parse=300us,render=500us,flush=200us");
    put_text(values, "length", "1ms");
    put_text(values, "share", "20%");
    put_text(values, "profiler", setup->preset ? setup->preset->name : "");
    put_text(values, "sampler", changes_preset(setup) ? setup->sampler.type->name : "");
    put_text(values, "period", with_unit);
    for (const char *const *name = PLAIN; *name; name++) put_text(values, *name, argument_text(arguments, *name) ?: "");
    put_text(values, "jitter", argument_text(arguments, "jitter") ?: "");
    put_text(values, "function", argument_text(arguments, "function") ?: "");
}

static void put_names(json_object *array, const Choices *choices) {
    for (size_t i = 0; i < choices->count; i++) append_text(array, choice_name(choices, i));
}

json_object *controls_document(const Start *start) {
    json_object *document = json_object_new_object(), *samplers = put_array(document, "samplers");
    put_start(put_object(document, "start"), start);
    bool has_file = g_str_equal(starting_workload(start), NAMED_FILE);
    put_text(document, "file", has_file ? argument_text(start->arguments, "workload") : NULL);
    put_names(put_array(document, "workloads"), &BUILTIN_WORKLOADS);
    put_names(put_array(document, "profilers"), &PRESET_CHOICES);
    put_names(put_array(document, "intervals"), &INTERVAL_CHOICES);
    for (size_t i = 0; i < SAMPLER_CHOICES.count; i++) {
        json_object *sampler = append_object(samplers);
        put_text(sampler, "name", SAMPLER_TYPES[i]->name);
        put_text(sampler, "about", SAMPLER_TYPES[i]->about);
        put_number(sampler, "most_jitter", SAMPLER_TYPES[i]->most_jitter);
    }
    return document;
}

static const char *control(GHashTable *query, const char *name, const char *otherwise) {
    const char *value = g_hash_table_lookup(query, name);
    return value ? value : otherwise;
}

static void add_option(GStrvBuilder *words, const char *name, const char *value) {
    g_autofree char *option = g_strconcat("--", name, NULL);
    g_strv_builder_add(words, option);
    if (value) g_strv_builder_add(words, value);
}

static void add_control(GStrvBuilder *words, GHashTable *query, const char *name) {
    if (control(query, name, NULL)) add_option(words, name, control(query, name, NULL));
}

static bool add_simple_loop(GStrvBuilder *words, GHashTable *query, GError **error) {
    Time length;
    double share;
    if (!parse_period(control(query, "length", "1ms"), &length, error)) return fail_within(error, "--length: ");
    if (!parse_fraction(control(query, "share", "20%"), &share, error)) return fail_within(error, "--share: ");
    Time hot = llround(fmin(share, 1) * (double)length);
    if (hot <= 0 || hot >= length)
        return fail_input(error, "--share: give a share between 0%% and 100%%, such as 20%%");
    g_autofree char *steps =
        g_strdup_printf("hot=%s,rest=%s", time_option_text(hot).text, time_option_text(length - hot).text);
    add_option(words, "workload", steps);
    return true;
}

static bool add_workload(GStrvBuilder *words, const Start *start, GHashTable *query, ModelDefaults *defaults,
                         GError **error) {
    const char *name = control(query, "workload", SIMPLE_LOOP), *steps = control(query, "steps", "");
    defaults->no_files = true;
    if (g_str_equal(name, SIMPLE_LOOP)) return add_simple_loop(words, query, error);
    if (g_str_equal(name, NAMED_FILE) && g_str_equal(starting_workload(start), NAMED_FILE)) {
        // A loop of instructions is short, and is read anew since its skid is part of it.
        defaults->no_files = false;
        if (!workload_is_instructions(start->model->workload)) defaults->loaded = start->model->workload;
        add_option(words, "workload", argument_text(start->arguments, "workload"));
        return true;
    }
    bool is_typed = g_str_equal(name, TYPED_STEPS);
    if (!is_typed && !choose(&BUILTIN_WORKLOADS, "workload", name, &(size_t){0}, error))
        return fail_within(error, "--workload: ");
    if (is_typed && !*steps) return fail_input(error, "--workload: give steps such as hot=200us,rest=800us");
    add_option(words, "workload", is_typed ? steps : name);
    return true;
}

// One name of each, since a list would make several results.
static bool add_sampler(GStrvBuilder *words, GHashTable *query, GError **error) {
    const char *profiler = control(query, "profiler", NULL), *period = control(query, "period", NULL);
    const char *sampler = control(query, "sampler", profiler ? NULL : FIXED_SAMPLER.name);
    size_t index = 0;
    if ((profiler && !choose(&PRESET_CHOICES, "profiler", profiler, &(size_t){0}, error)) ||
        (sampler && !choose(&SAMPLER_CHOICES, "sampler", sampler, &index, error)))
        return fail_within(error, "--sampler: ");
    add_control(words, query, "profiler");
    if (sampler) add_option(words, "sampler", sampler);
    if (period) add_option(words, g_str_has_suffix(period, "Hz") ? "rate" : "period", period);
    if (sampler && SAMPLER_TYPES[index]->most_jitter > 0) add_control(words, query, "jitter");
    return true;
}

static void add_command_line(GStrvBuilder *words, const Start *start, GHashTable *query) {
    const Setup *setup = starting_setup(start);
    bool same_workload = g_str_equal(control(query, "workload", SIMPLE_LOOP), starting_workload(start));
    bool same_sampler =
        g_str_equal(control(query, "sampler", ""), changes_preset(setup) ? setup->sampler.type->name : "") &&
        g_str_equal(control(query, "profiler", ""), setup->preset ? setup->preset->name : "");
    for (const OptionGroup *const *group = start->groups; *group; group++) {
        for (const Option *option = (*group)->options; option->name; option++) {
            const char *name = option->name;
            if (argument_given(start->arguments, name) && !g_strv_contains(PLAIN, name) &&
                !g_strv_contains(OTHER_CONTROLS, name) && (same_workload || !g_strv_contains(OF_WORKLOAD, name)) &&
                (same_sampler || !g_strv_contains(OF_SAMPLER, name)))
                add_option(words, name, argument_text(start->arguments, name));
        }
    }
    if (argument_given(start->arguments, "window") || argument_given(start->arguments, "spectrum"))
        add_control(words, query, "function");
}

static gboolean is_too_long(void *name G_GNUC_UNUSED, void *value, void *context G_GNUC_UNUSED) {
    return strlen(value) > LONGEST_VALUE;
}

bool read_controls(const Start *start, GHashTable *query, Settings *settings, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (g_hash_table_find(query, is_too_long, NULL))
        return fail_input(error, "a value may have up to %d bytes; put more steps in a workload file", LONGEST_VALUE);
    if (!add_workload(words, start, query, &settings->defaults, error) || !add_sampler(words, query, error))
        return false;
    for (const char *const *name = PLAIN; *name; name++) add_control(words, query, *name);
    add_command_line(words, start, query);
    settings->words = g_strv_builder_end(words);
    return true;
}

void settings_clear(Settings *settings) {
    g_strfreev(settings->words);
}

char *settings_command(const Settings *settings) {
    GString *command = g_string_new("simprof");
    for (char **word = settings->words; *word; word++) {
        g_autofree char *quoted = text_shell_word(*word);
        g_string_append_printf(command, " %s", quoted);
    }
    return g_string_free(command, false);
}
