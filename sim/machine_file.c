// Every later release must read what an earlier one wrote: never change what a key means, and give a new key a
// default that does nothing.
#include "sim/machine_file.h"

#include "base/yaml.h"

enum { FORMAT_VERSION = 1 };

// These keep the engine's work in proportion to the time that it simulates.
#define SHORTEST_EVERY MICROSECOND
#define LONGEST_VALUE HOUR

enum { VERSION, ABOUT, COST, LATENESS, REARM, SLEEP_COST, SHORTEST_PERIOD, PREEMPTIONS, STALLS, KEY_COUNT };
static const char *const KEYS[KEY_COUNT] = {"version",    "about",           "cost",        "lateness", "rearm",
                                            "sleep_cost", "shortest_period", "preemptions", "stalls"};

static bool check_size(double time, const char *text, GError **error) {
    return time <= (double)LONGEST_VALUE || fail_input(error, "'%s' is too long for a machine; give 1h or less", text);
}

static bool parse_delay(const char *text, Distribution *delay, GError **error) {
    return parse_distribution(text, delay, error) && check_size((double)MAX(delay->first, delay->second), text, error);
}

static bool parse_shortest(const char *text, Time *period, GError **error) {
    return parse_time(text, period, error) && check_size((double)*period, text, error);
}

static bool parse_every(const char *text, Time *every, GError **error) {
    return parse_period(text, every, error) &&
           (*every >= SHORTEST_EVERY || fail_input(error, "'%s' would leave no time to run; give 1us or more", text));
}

static bool parse_about(const char *text, Machine *machine, G_GNUC_UNUSED GError **error) {
    g_strlcpy(machine->about, text, sizeof machine->about);
    return true;
}

static bool parse_version(const char *text, uint64_t *version, GError **error) {
    if (!parse_count(text, version, error)) return false;
    return (*version >= 1 && *version <= FORMAT_VERSION) ||
           fail_input(error, "this simprof reads version %d, not %s; upgrade it, or run simprof calibrate again",
                      FORMAT_VERSION, text);
}

static bool check_version(const YamlFile *file, const yaml_node_t *root, GError **error) {
    const yaml_node_t *node = yaml_file_find(file, root, KEYS[VERSION]);
    uint64_t version;
    if (node) return yaml_file_parse(file, node, KEYS[VERSION], parse_version, &version, error);
    return fail_at(error, file, root,
                   "not a machine file, which has the line `version: %d`; simprof calibrate writes one",
                   FORMAT_VERSION);
}

static bool read_kind(const YamlFile *file, const yaml_node_t *node, struct InterruptionKind *kind, GError **error) {
    static const char *const KIND_KEYS[] = {"every", "length"};
    const yaml_node_t *fields[G_N_ELEMENTS(KIND_KEYS)] = {0};
    if (!yaml_file_fields(file, node, "an interruption", &(Choices)CHOICES(KIND_KEYS), fields, error)) return false;
    if (!fields[0] || !fields[1])
        return fail_at(error, file, node, "an interruption needs both keys, as in {every: 100ms, length: 30us}");
    return yaml_file_parse(file, fields[0], "every", parse_every, &kind->every, error) &&
           yaml_file_parse(file, fields[1], "length", parse_delay, &kind->length, error);
}

static bool read_interruptions(const YamlFile *file, const yaml_node_t *list, const char *key,
                               Interruptions *interruptions, GError **error) {
    if (!list || (list->type == YAML_SEQUENCE_NODE && list->data.sequence.items.top == list->data.sequence.items.start))
        return true;
    size_t count = yaml_file_length(file, list, key, error);
    if (count > MOST_INTERRUPTION_KINDS)
        return fail_at(error, file, list, "%s: over the limit of %d kinds", key, MOST_INTERRUPTION_KINDS);
    for (size_t i = 0; i < count; i++)
        if (!read_kind(file, yaml_file_item(file, list, i), &interruptions->kinds[interruptions->count++], error))
            return false;
    return count > 0;
}

bool machine_read_from(Input *input, Machine *machine, GError **error) {
    g_autoptr(YamlFile) file = yaml_file_read(input, error);
    if (!file) return false;
    const yaml_node_t *root = yaml_file_node(file, 1), *fields[KEY_COUNT] = {0};
    *machine = (Machine){0};
#define READ(key, parse, value) yaml_file_parse(file, fields[key], KEYS[key], parse, value, error)
    return check_version(file, root, error) &&
           yaml_file_fields(file, root, "a machine", &(Choices)CHOICES(KEYS), fields, error) &&
           READ(ABOUT, parse_about, machine) && READ(COST, parse_delay, &machine->cost) &&
           READ(LATENESS, parse_delay, &machine->lateness) && READ(REARM, parse_delay, &machine->rearm) &&
           READ(SLEEP_COST, parse_delay, &machine->sleep_cost) &&
           READ(SHORTEST_PERIOD, parse_shortest, &machine->shortest_period) &&
           read_interruptions(file, fields[PREEMPTIONS], KEYS[PREEMPTIONS], &machine->preemptions, error) &&
           read_interruptions(file, fields[STALLS], KEYS[STALLS], &machine->stalls, error);
#undef READ
}

bool machine_read(const char *path, Machine *machine, GError **error) {
    g_autoptr(Input) input = input_open(path, (Progress){0}, error);
    return input && machine_read_from(input, machine, error);
}

static void write_delay(GString *out, size_t key, const Distribution *delay) {
    g_autofree char *text = distribution_text(delay);
    g_string_append_printf(out, "%s: \"%s\"\n", KEYS[key], text);
}

static void write_interruptions(GString *out, size_t key, const Interruptions *interruptions) {
    g_string_append_printf(out, "%s:%s\n", KEYS[key], interruptions->count ? "" : " []");
    for (size_t i = 0; i < interruptions->count; i++) {
        g_autofree char *length = distribution_text(&interruptions->kinds[i].length);
        g_string_append_printf(out, "  - {every: %s, length: \"%s\"}\n",
                               time_option_text(interruptions->kinds[i].every).text, length);
    }
}

char *machine_text(const Machine *machine) {
    g_autofree char *about =
        g_strcanon(g_strdup(machine->about), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS " ()+,-./:@_", '?');
    GString *out = g_string_new("# A machine for simprof --machine, as simprof calibrate measured it.\n");
    g_string_append_printf(out, "%s: %d\n", KEYS[VERSION], FORMAT_VERSION);
    if (*about) g_string_append_printf(out, "%s: \"%s\"\n", KEYS[ABOUT], about);
    write_delay(out, COST, &machine->cost);
    write_delay(out, LATENESS, &machine->lateness);
    write_delay(out, REARM, &machine->rearm);
    write_delay(out, SLEEP_COST, &machine->sleep_cost);
    g_string_append_printf(out, "%s: %s\n", KEYS[SHORTEST_PERIOD], time_option_text(machine->shortest_period).text);
    write_interruptions(out, PREEMPTIONS, &machine->preemptions);
    write_interruptions(out, STALLS, &machine->stalls);
    return g_string_free(out, false);
}
