#include "workloads/instruction_file.h"

#include "workloads/file_values.h"
#include "workloads/retirement.h"

enum { MOST_INSTRUCTIONS = 10000, MOST_CYCLES = 100000, MOST_WIDTH = 16, MOST_NEEDS = 16 };

enum { DEFAULT_WIDTH = 4 };
#define DEFAULT_CYCLE (NANOSECOND / 3)
#define SHORTEST_CYCLE (NANOSECOND / 20)

enum { CPU_CLOCK, CPU_WIDTH };
static const char *const CPU_KEYS[] = {"clock", "retire_width"};

enum { NAME, LATENCY, AT_RETIREMENT, NEEDS, REPEAT, EVENTS };
static const char *const INSTRUCTION_KEYS[] = {"name", "latency", "at_retirement", "needs", "repeat", "events"};

// Every loop counts these two, as the first of its kinds of event, unless the file gives counts of its own.
enum { EVENT_INSTRUCTIONS, EVENT_CYCLES, OWN_EVENTS };

// An instruction as the file has it.
typedef struct {
    const char *name; // first, so that an array of these can be Choices
    const yaml_node_t *needs, *events;
} Written;

typedef struct {
    const YamlFile *file;
    Workload *workload;
    uint64_t width;
    GArray *written, *instructions; // Written and Instruction, by position
} Reader;

static bool parse_clock(const char *text, Time *cycle, GError **error) {
    if (parse_period(text, cycle, NULL) && *cycle >= SHORTEST_CYCLE && *cycle <= MICROSECOND) return true;
    return fail_input(error, "'%s' should be a rate from 1MHz to 20GHz, such as 3GHz", text);
}

static bool parse_width(const char *text, uint64_t *width, GError **error) {
    return (parse_count(text, width, NULL) && *width >= 1 && *width <= MOST_WIDTH) ||
           fail_input(error, "'%s' should be from 1 to %d instructions a cycle", text, MOST_WIDTH);
}

static bool parse_cycles(const char *text, uint64_t *cycles, GError **error) {
    return (parse_count(text, cycles, NULL) && *cycles <= MOST_CYCLES) ||
           fail_input(error, "'%s' should be a whole number of cycles from 0 to %d, with no unit", text, MOST_CYCLES);
}

static bool read_cpu(Reader *reader, const yaml_node_t *node, GError **error) {
    const yaml_node_t *fields[G_N_ELEMENTS(CPU_KEYS)] = {0};
    return yaml_file_fields(reader->file, node, "cpu", &(Choices)CHOICES(CPU_KEYS), fields, error) &&
           yaml_file_parse(reader->file, fields[CPU_CLOCK], "clock", parse_clock, &reader->workload->cpu_cycle,
                           error) &&
           yaml_file_parse(reader->file, fields[CPU_WIDTH], "retire_width", parse_width, &reader->width, error);
}

static bool read_instruction(Reader *reader, const yaml_node_t *node, GError **error) {
    const YamlFile *file = reader->file;
    const yaml_node_t *fields[G_N_ELEMENTS(INSTRUCTION_KEYS)] = {0};
    if (!yaml_file_fields(file, node, "an instruction", &(Choices)CHOICES(INSTRUCTION_KEYS), fields, error))
        return false;
    if (!fields[NAME]) return fail_at(error, file, node, "this instruction needs a name");
    if (!fields[LATENCY] == !fields[AT_RETIREMENT])
        return fail_at(error, file, node, "an instruction has either a latency or at_retirement, in cycles");
    Written written = {yaml_file_text(file, fields[NAME], "name", error), fields[NEEDS], fields[EVENTS]};
    uint64_t cycles = 0, repeat = 1;
    if (!written.name || !yaml_file_parse(file, fields[LATENCY], "latency", parse_cycles, &cycles, error) ||
        !yaml_file_parse(file, fields[AT_RETIREMENT], "at_retirement", parse_cycles, &cycles, error) ||
        !yaml_file_parse(file, fields[REPEAT], "repeat", parse_positive_count, &repeat, error))
        return false;
    if (reader->written->len + repeat > MOST_INSTRUCTIONS)
        return fail_at(error, file, node, "over the limit of %s instructions", count_text(MOST_INSTRUCTIONS).text);
    for (uint64_t i = 0; i < repeat; i++) {
        Instruction instruction = {(int64_t)cycles, fields[AT_RETIREMENT], g_array_new(false, false, sizeof(uint32_t))};
        g_array_append_val(reader->written, written);
        g_array_append_val(reader->instructions, instruction);
    }
    return true;
}

static const Written *written_at(const Reader *reader, size_t position) {
    return &g_array_index(reader->written, Written, position);
}

// `latest` has the position of each name's last instruction before this one, round the loop.
static bool add_need(const Reader *reader, const yaml_node_t *node, GHashTable *latest, GArray *needs, GError **error) {
    const char *name = yaml_file_text(reader->file, node, "needs", error);
    if (!name) return false;
    gpointer found;
    if (g_hash_table_lookup_extended(latest, name, NULL, &found)) {
        g_array_append_vals(needs, &(uint32_t){GPOINTER_TO_UINT(found)}, 1);
        return true;
    }
    const char *nearest =
        choice_nearest(&(Choices){reader->written->data, reader->written->len, sizeof(Written)}, name);
    return fail_at(error, reader->file, node, "needs: no instruction is named '%s'. %s%s%s", name,
                   nearest ? "Did you mean " : "Name one of this loop's, as in needs: [",
                   nearest ? nearest : written_at(reader, 0)->name, nearest ? "?" : "]");
}

static bool add_needs(const Reader *reader, size_t position, GHashTable *latest, GError **error) {
    const yaml_node_t *node = written_at(reader, position)->needs;
    GArray *needs = g_array_index(reader->instructions, Instruction, position).needs;
    if (!node) return true;
    if (node->type != YAML_SEQUENCE_NODE) return add_need(reader, node, latest, needs, error);
    size_t count = node->data.sequence.items.top - node->data.sequence.items.start;
    if (count > MOST_NEEDS) return fail_at(error, reader->file, node, "needs: over the limit of %d inputs", MOST_NEEDS);
    for (size_t i = 0; i < count; i++)
        if (!add_need(reader, yaml_file_item(reader->file, node, i), latest, needs, error)) return false;
    return true;
}

static bool link_inputs(const Reader *reader, GError **error) {
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < reader->written->len; i++) {
            if (pass > 0 && !add_needs(reader, i, latest, error)) return false;
            g_hash_table_insert(latest, (char *)written_at(reader, i)->name, GUINT_TO_POINTER(i));
        }
    }
    return true;
}

// Each instruction is a function of its own, so those that share a name get their position too.
static GPtrArray *function_names(const Reader *reader) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < reader->written->len; i++) {
        char *name = (char *)written_at(reader, i)->name;
        if (!g_hash_table_add(seen, name)) g_hash_table_add(shared, name);
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < reader->written->len; i++) {
        const char *name = written_at(reader, i)->name;
        g_ptr_array_add(names,
                        g_hash_table_contains(shared, name) ? g_strdup_printf("%s[%zu]", name, i) : g_strdup(name));
    }
    return names;
}

static bool add_step(const Reader *reader, size_t position, const char *name, int64_t wait, GError **error) {
    Workload *workload = reader->workload;
    const yaml_node_t *events = written_at(reader, position)->events;
    Activity activity = {.events = events ? NULL : g_new0(double, OWN_EVENTS), .event_count = OWN_EVENTS};
    if (events && !read_events(reader->file, events, workload, &activity, error)) return false;
    if (activity.events[EVENT_INSTRUCTIONS] == 0) activity.events[EVENT_INSTRUCTIONS] = 1;
    if (activity.events[EVENT_CYCLES] == 0) activity.events[EVENT_CYCLES] = (double)wait;
    step_make_leaf(workload, workload_add_step(workload, NULL, name), constant_time(wait * workload->cpu_cycle),
                   activity);
    return true;
}

static bool add_steps(const Reader *reader, const yaml_node_t *list, GError **error) {
    size_t count = reader->written->len;
    g_autoptr(GArray) waits =
        retirement_waits(&g_array_index(reader->instructions, Instruction, 0), count, reader->width);
    if (!waits || waits->len >= MOST_STEPS)
        return fail_at(error, reader->file, list,
                       "this loop takes too long to settle into a pattern; shorten it, or lower its latencies");
    g_autoptr(GPtrArray) names = function_names(reader);
    g_ptr_array_add(reader->workload->event_names, g_strdup("instructions"));
    g_ptr_array_add(reader->workload->event_names, g_strdup("cycles"));
    for (size_t first = 0; first < waits->len; first += count)
        for (size_t i = 0; i < count; i++)
            if (!add_step(reader, i, names->pdata[i], g_array_index(waits, int64_t, first + i), error)) return false;
    return true;
}

static void clear_instruction(void *instruction) {
    g_array_unref(((Instruction *)instruction)->needs);
}

bool read_instructions(const YamlFile *file, const yaml_node_t *cpu, const yaml_node_t *list, Workload *workload,
                       GError **error) {
    g_autoptr(GArray) written = g_array_new(false, false, sizeof(Written));
    g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(Instruction));
    g_array_set_clear_func(instructions, clear_instruction);
    Reader reader = {file, workload, DEFAULT_WIDTH, written, instructions};
    workload->cpu_cycle = DEFAULT_CYCLE;
    if (cpu && !read_cpu(&reader, cpu, error)) return false;
    size_t length = yaml_file_length(file, list, "instructions", error);
    for (size_t i = 0; i < length; i++)
        if (!read_instruction(&reader, yaml_file_item(file, list, i), error)) return false;
    return length > 0 && link_inputs(&reader, error) && add_steps(&reader, list, error);
}
