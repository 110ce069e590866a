// A language is a file in languages/, which gives the text of each part of a program. $name or ${name} in a part stands
// for a value, whose further lines take the indent of its first.
//
// Each function is called with the number of the step that it is to run, and the program adds up the time of each step.
#include "hardware/emit.h"

#include "base/embedded.h"
#include "base/yaml.h"
#include "hardware/playable.h"

#include <inttypes.h>

static const Embedded LANGUAGES[] = {
#include "hardware/languages.inc"
};
const Choices LANGUAGE_CHOICES = CHOICES(LANGUAGES);

// For a language that does not give its own.
static const Embedded USUAL_PARTS[] = {
    {"true", "true"}, {"false", "false"}, {"count", "$count"}, {"between_functions", "\n\n"}, {"declaration", ""}};

enum { LONGEST_SYMBOL = 60 };

typedef struct {
    const char *symbol; // NULL where no step runs it
    GPtrArray *steps;
    bool waits; // in some step, or in a function that it calls
} EmittedFunction;

typedef struct {
    const Workload *workload;
    const YamlFile *language;
    GPtrArray *texts; // every text that is made lasts until the program is whole
    EmittedFunction *functions;
    const Step *idle; // the wait for a period, or NULL
} Emitter;

static const char *keep(Emitter *emitter, char *text) {
    g_ptr_array_add(emitter->texts, text);
    return text;
}

#define formatted(emitter, ...) keep(emitter, g_strdup_printf(__VA_ARGS__))

static const char *part_text(const Emitter *emitter, const char *part) {
    const yaml_node_t *node = yaml_file_find(emitter->language, yaml_file_node(emitter->language, 1), part);
    if (node) return (const char *)node->data.scalar.value;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_PARTS); i++)
        if (g_str_equal(part, USUAL_PARTS[i].name)) return USUAL_PARTS[i].text;
    // Most languages wait as they do anything else.
    g_assert(g_str_has_prefix(part, "waiting_"));
    return part_text(emitter, part + strlen("waiting_"));
}

static void append_indented(GString *out, const char *value) {
    const char *line = strrchr(out->str, '\n');
    line = line ? line + 1 : out->str;
    g_autofree char *indent = g_strndup(line, strspn(line, " \t"));
    for (; *value; value++) {
        g_string_append_c(out, *value);
        if (value[0] == '\n' && value[1] != '\n') g_string_append(out, indent);
    }
}

// `values` holds names and their values in turn, and ends with NULL.
static const char *fill_part(Emitter *emitter, const char *part, const char *const *values) {
    GString *out = g_string_new(NULL);
    for (const char *text = part_text(emitter, part); *text;) {
        if (*text++ != '$') {
            g_string_append_c(out, text[-1]);
            continue;
        }
        bool braced = *text == '{';
        g_autofree char *name = g_strndup(text + braced, strspn(text + braced, G_CSET_a_2_z "_"));
        text += strlen(name) + (braced ? 2 : 0);
        const char *const *pair = values;
        while (pair[0] && !g_str_equal(pair[0], name)) pair += 2;
        g_assert(pair[0] && pair[1]);
        append_indented(out, pair[1]);
    }
    return keep(emitter, g_strchomp(g_string_free(out, false)));
}

#define fill(emitter, part, ...) fill_part(emitter, part, (const char *const[]){__VA_ARGS__, NULL})

static const char *joined(Emitter *emitter, const char *before, const char *between, const char *after) {
    return before ? keep(emitter, g_strconcat(before, between, after, NULL)) : after;
}

// ---- Values

// With a point, so that Java takes any size.
static const char *number_text(Emitter *emitter, double number) {
    const char *text = formatted(emitter, "%.12g", number);
    return strpbrk(text, ".e") ? text : joined(emitter, text, "", ".0");
}

static const char *microseconds_text(Emitter *emitter, Time time) {
    return number_text(emitter, (double)time / MICROSECOND);
}

static const char *long_count_text(Emitter *emitter, uint64_t count) {
    return fill(emitter, "count", "count", formatted(emitter, "%" PRIu64, MIN(count, (uint64_t)INT64_MAX)));
}

static const char *flag_text(const Emitter *emitter, bool flag) {
    return part_text(emitter, flag ? "true" : "false");
}

static const char *length_text(Emitter *emitter, const Step *leaf) {
    const Distribution *time = &leaf->time;
    const char *first = microseconds_text(emitter, time->first), *second = microseconds_text(emitter, time->second);
    switch (time->kind) {
    case DISTRIBUTION_UNIFORM:
        return formatted(emitter, "uniform(%s, %s)", first, second);
    case DISTRIBUTION_EXPONENTIAL:
        return formatted(emitter, "exponential(%s)", first);
    case DISTRIBUTION_NORMAL:
        return formatted(emitter, "normal(%s, %s)", first, second);
    case DISTRIBUTION_LOGNORMAL:
        return formatted(emitter, "lognormal(%s, %s)", number_text(emitter, time->log_mean - log(MICROSECOND)),
                         number_text(emitter, time->log_sd));
    default:
        return number_text(emitter, (double)time->first / MICROSECOND * (leaf->threads ? 1 : (double)leaf->repeat));
    }
}

// A JSON string in plain ASCII, without the question marks that C's trigraphs start with.
static const char *json_string(Emitter *emitter, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree gunichar2 *units = g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
    GString *out = g_string_new("\"");
    for (const gunichar2 *unit = units; *unit; unit++)
        g_string_append_printf(out, *unit < ' ' || *unit > '~' || strchr("\"\\?", *unit) ? "\\u%04x" : "%c", *unit);
    return keep(emitter, g_string_free(g_string_append_c(out, '"'), false));
}

// All five languages read such ASCII alike.
static const char *literal(Emitter *emitter, const char *ascii) {
    return formatted(emitter, "\"%s\"", keep(emitter, g_strescape(ascii, NULL)));
}

// ---- Functions

static EmittedFunction *function_of(const Emitter *emitter, const Step *step) {
    const Stacks *stacks = emitter->workload->stacks;
    return &emitter->functions[stacks_top(stacks, step->stack)];
}

static bool is_blocked(const Emitter *emitter, const Step *step) {
    return !step->steps && workload_activity(emitter->workload, step->activity)->blocked;
}

static const char *new_symbol(Emitter *emitter, const char *name, GHashTable *taken) {
    GString *base = g_string_new(SYMBOL_PREFIX);
    for (; *name && base->len < LONGEST_SYMBOL; name++)
        if (g_ascii_isalnum(*name) || base->str[base->len - 1] != '_')
            g_string_append_c(base, g_ascii_isalnum(*name) ? *name : '_');
    if (base->len > strlen(SYMBOL_PREFIX) && base->str[base->len - 1] == '_') g_string_truncate(base, base->len - 1);
    const char *stem = keep(emitter, g_string_free(base, false)), *symbol = stem;
    for (int copy = 2; !g_hash_table_add(taken, (char *)symbol); copy++)
        symbol = formatted(emitter, "%s_%d", stem, copy);
    return symbol;
}

// The steps that are in a function: all but the passes, and then any wait for a period.
static GPtrArray *named_steps(const Emitter *emitter) {
    GPtrArray *steps = g_ptr_array_new();
    for (size_t i = 0; i < emitter->workload->steps->len; i++) {
        Step *step = emitter->workload->steps->pdata[i];
        if (step->stack != STACK_EMPTY) g_ptr_array_add(steps, step);
    }
    if (emitter->idle) g_ptr_array_add(steps, (Step *)emitter->idle);
    return steps;
}

static void gather_functions(Emitter *emitter, const GPtrArray *steps) {
    const Stacks *stacks = emitter->workload->stacks;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < steps->len; i++) {
        Step *step = steps->pdata[i];
        EmittedFunction *function = function_of(emitter, step);
        if (!function->symbol)
            *function =
                (EmittedFunction){new_symbol(emitter, stacks_name(stacks, stacks_top(stacks, step->stack)), taken),
                                  g_ptr_array_new(), false};
        g_ptr_array_add(function->steps, step);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < steps->len; i++) {
            const Step *step = steps->pdata[i];
            bool waits = is_blocked(emitter, step);
            for (size_t j = 0; step->steps && j < step->steps->len; j++)
                waits |= function_of(emitter, step_in(step, j))->waits;
            changed |= waits && !function_of(emitter, step)->waits;
            function_of(emitter, step)->waits |= waits;
        }
    }
}

static const char *call_text(Emitter *emitter, const Step *step) {
    const EmittedFunction *function = function_of(emitter, step);
    const char *number = formatted(emitter, "%u", step->number);
    const char *text =
        fill(emitter, function->waits ? "waiting_call" : "call", "symbol", function->symbol, "step", number);
    if (step->threads)
        text = fill(emitter, "parallel", "symbol", function->symbol, "step", number, "call", text, "count",
                    formatted(emitter, "%u", step->threads), "fresh", flag_text(emitter, step->fresh));
    if (step->repeat > 1 && (step->steps || step->threads || distribution_is_random(&step->time)))
        text = fill(emitter, "repeat", "count", long_count_text(emitter, step->repeat), "body", text);
    const char *condition =
        step->chance < 1  ? formatted(emitter, "uniform(0, 1) < %s", number_text(emitter, step->chance))
        : step->every > 1 ? formatted(emitter, "every(%s, %s)", number, long_count_text(emitter, step->every))
                          : NULL;
    return condition ? fill(emitter, "if", "condition", condition, "body", text) : text;
}

static const char *step_text(Emitter *emitter, const Step *step) {
    if (!step->steps)
        return fill(emitter, is_blocked(emitter, step) ? "wait" : "busy", "length", length_text(emitter, step));
    const char *calls = NULL;
    for (size_t i = 0; i < step->steps->len; i++)
        calls = joined(emitter, calls, "\n", call_text(emitter, step_in(step, i)));
    return calls;
}

static const char *function_text(Emitter *emitter, const EmittedFunction *function) {
    const char *body = NULL;
    for (size_t i = 0; i < function->steps->len; i++) {
        const Step *step = function->steps->pdata[i];
        const char *own = step_text(emitter, step);
        if (function->steps->len > 1)
            own = fill(emitter, "if", "condition", formatted(emitter, "step == %u", step->number), "body", own);
        body = joined(emitter, body, "\n", own);
    }
    return fill(emitter, function->waits ? "waiting_function" : "function", "symbol", function->symbol, "body", body);
}

// ---- The whole

static const char *loop_text(Emitter *emitter, const ThreadLoop *loop, const char *symbol) {
    const char *pass = step_text(emitter, loop->pass);
    if (loop->period)
        pass = formatted(emitter, "%s\n%s\n%s", pass,
                         fill(emitter, "to_period", "length", microseconds_text(emitter, loop->period)),
                         call_text(emitter, emitter->idle));
    return fill(emitter, "waiting_function", "symbol", symbol, "body", fill(emitter, "forever", "body", pass));
}

// Lists the leaves that count toward a function. A parallel step's callers are on another thread's stack, and get none.
static void find_leaves(Emitter *emitter, const Step *step, const char *name, bool within,
                        const IndexedTimeline *timeline, const char **list) {
    const Stacks *stacks = emitter->workload->stacks;
    within = (within && timeline->labels->inclusive && !step->threads) ||
             (step->stack != STACK_EMPTY && stacks_name(stacks, stacks_top(stacks, step->stack)) == name);
    for (size_t i = 0; step->steps && i < step->steps->len; i++)
        find_leaves(emitter, step_in(step, i), name, within, timeline, list);
    if (!step->steps && within && timeline->true_label[step->activity] != LABEL_NONE)
        *list = joined(emitter, *list, ", ", formatted(emitter, "%u", step->number));
}

static const char *rows_text(Emitter *emitter, const IndexedTimeline *timeline, const GArray *loops) {
    const Stacks *stacks = emitter->workload->stacks;
    const char *rows = NULL;
    for (size_t i = 0, function = 0; i < timeline->labels->function_count; i++) {
        const char *name = timeline->labels->names[i], *leaves = NULL;
        while (stacks_name(stacks, function) != name) function++;
        for (size_t j = 0; j < loops->len; j++)
            find_leaves(emitter, g_array_index(loops, ThreadLoop, j).pass, name, false, timeline, &leaves);
        if (emitter->idle) find_leaves(emitter, emitter->idle, name, false, timeline, &leaves);
        const char *json =
            formatted(emitter, "{\"name\": %s, \"symbol\": \"%s\", \"planned_share\": %.6g", json_string(emitter, name),
                      emitter->functions[function].symbol, timeline->long_run_shares[i]);
        rows = joined(emitter, rows, "\n",
                      fill(emitter, "row", "json", literal(emitter, json), "steps", leaves ? leaves : "0"));
    }
    return rows;
}

static const char *head_text(Emitter *emitter, const IndexedTimeline *timeline, const Setup *setup,
                             const char *language) {
    return literal(
        emitter,
        formatted(emitter,
                  "{\"version\": \"" SIMPROF_VERSION "\", \"command\": \"play\", \"settings\": "
                  "{\"workload\": %s, \"emit\": \"%s\", \"inclusive\": %s, \"pace\": \"%s\", "
                  "\"clock\": \"%s\"}",
                  json_string(emitter, keep(emitter, g_strndup(emitter->workload->name, LONGEST_EMITTED_NAME))),
                  language, timeline->labels->inclusive ? "true" : "false", choice_name(&PACE_CHOICES, setup->pace),
                  choice_name(&CLOCK_CHOICES, timeline->counter.clock)));
}

static char *program_text(Emitter *emitter, const IndexedTimeline *timeline, const Setup *setup, const GArray *loops,
                          const char *language) {
    const char *declarations = NULL, *functions = NULL, *starts = NULL, *gap = part_text(emitter, "between_functions");
    for (size_t i = 0; i < stacks_function_count(emitter->workload->stacks); i++) {
        const EmittedFunction *function = &emitter->functions[i];
        if (!function->symbol) continue;
        declarations = joined(emitter, declarations, "\n", fill(emitter, "declaration", "symbol", function->symbol));
        functions = joined(emitter, functions, gap, function_text(emitter, function));
    }
    for (size_t i = 0; i < loops->len; i++) {
        const ThreadLoop *loop = &g_array_index(loops, ThreadLoop, i);
        const char *symbol = formatted(emitter, "loop%zu", i + 1);
        bool anywhere = setup->phase == RANDOM_PHASE;
        functions = joined(emitter, functions, gap, loop_text(emitter, loop, symbol));
        starts = joined(emitter, starts, "\n",
                        fill(emitter, "loop", "symbol", symbol, "count", formatted(emitter, "%u", loop->count), "low",
                             microseconds_text(emitter, anywhere ? 0 : setup->phase), "high",
                             microseconds_text(emitter, anywhere ? round_to_time(loop->mean_pass) : setup->phase)));
    }
    // A thread that waits for a CPU would otherwise skip its work.
    bool by_work = setup->pace == PACE_WORK || workload_has_threads(emitter->workload);
    const char *program =
        fill(emitter, "program", "declarations", declarations, "functions", functions, "loops", starts, "rows",
             rows_text(emitter, timeline, loops), "head", head_text(emitter, timeline, setup, language), "steps",
             formatted(emitter, "%u", emitter->workload->steps->len + 1), "work_sets_pace", flag_text(emitter, by_work),
             "wall_clock", flag_text(emitter, timeline->counter.clock == CLOCK_WALL), "absence",
             microseconds_text(emitter, SHORTEST_ABSENCE), "seconds", number_text(emitter, to_seconds(setup->duration)),
             "seed", formatted(emitter, "%d", (int)(setup->seed % INT32_MAX)));
    return g_strconcat(program, "\n", NULL);
}

bool check_emittable(const Workload *workload, GError **error) {
    if (workload_is_trace(workload))
        return fail_input(error, "--workload: a trace cannot be written as a program; give steps or a workload file");
    if (workload->steps->len > MOST_EMITTED_STEPS)
        return fail_input(error, "--workload: a program can have at most %d steps", MOST_EMITTED_STEPS);
    for (Function function = 0; function < stacks_function_count(workload->stacks); function++)
        if (strlen(stacks_name(workload->stacks, function)) > LONGEST_EMITTED_NAME)
            return fail_input(error, "--workload: in a program, a name can have at most %d bytes",
                              LONGEST_EMITTED_NAME);
    return check_playable(workload, error);
}

char *emit_program(const IndexedTimeline *timeline, const Setup *setup, const char *language) {
    const Workload *workload = timeline->workload;
    const Embedded *file = LANGUAGES;
    while (!g_str_equal(file->name, language)) file++;
    g_autoptr(YamlFile) parts = yaml_file_from_text(language, file->text, strlen(file->text), NULL);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    size_t count = stacks_function_count(workload->stacks);
    g_autofree EmittedFunction *functions = g_new0(EmittedFunction, count);
    Emitter emitter = {workload, parts, texts, functions, NULL};

    g_autoptr(GArray) loops = g_array_new(false, false, sizeof(ThreadLoop));
    for (size_t i = 0; i < workload->loops->len; i++) g_array_append_vals(loops, workload->loops->pdata[i], 1);
    ThreadLoop only = {
        .count = 1, .pass = workload->steps->pdata[0], .period = workload->period, .mean_pass = workload->mean_pass};
    if (loops->len == 0) g_array_append_val(loops, only);
    Step idle = {.number = workload->steps->len, .repeat = 1, .every = 1, .chance = 1, .activity = workload->idle};
    for (size_t i = 0; i < loops->len; i++) {
        if (!g_array_index(loops, ThreadLoop, i).period) continue;
        idle.stack = workload_activity(workload, workload->idle)->stack;
        emitter.idle = &idle;
    }

    g_autoptr(GPtrArray) steps = named_steps(&emitter);
    gather_functions(&emitter, steps);
    char *program = program_text(&emitter, timeline, setup, loops, language);
    for (size_t i = 0; i < count; i++) g_clear_pointer(&functions[i].steps, g_ptr_array_unref);
    return program;
}
