#include "workloads/workload_file.h"

#include "workloads/file_values.h"
#include "workloads/instruction_file.h"

enum { FORMAT_VERSION = 1 };

enum { FILE_NAME, FILE_ABOUT, FILE_PERIOD, FILE_STEPS, FILE_CPU, FILE_INSTRUCTIONS, FILE_VERSION, FILE_THREADS };
static const char *const FILE_KEYS[] = {"name", "about",        "period",  "steps",
                                        "cpu",  "instructions", "version", "threads"};

enum { LOOP_NAME, LOOP_COUNT, LOOP_PERIOD, LOOP_STEPS };
static const char *const LOOP_KEYS[] = {"name", "count", "period", "steps"};

enum { NAME, TIME, STEPS, REPEAT, EVERY, CHANCE, BLOCKED, UNINTERRUPTIBLE, SKID, EVENTS, THREADS, FRESH };
static const char *const STEP_KEYS[] = {"name",  "time",   "steps",   "repeat",
                                        "every", "chance", "blocked", "uninterruptible",
                                        "skid",  "events", "threads", "fresh"};

typedef struct {
    const YamlFile *file;
    Workload *workload;
} Reader;

static bool parse_chance(const char *text, double *chance, GError **error) {
    return parse_fraction(text, chance, error) && (*chance <= 1 || fail_input(error, "'%s' is over 100%%", text));
}

static bool parse_thread_count(const char *text, uint32_t *threads, GError **error) {
    uint64_t count;
    if (!parse_count(text, &count, error)) return false;
    *threads = (uint32_t)count;
    return (count >= 1 && count <= MOST_WORKLOAD_THREADS) ||
           fail_input(error, "'%s' should be from 1 to %s", text, count_text(MOST_WORKLOAD_THREADS).text);
}

static bool read_leaf(const Reader *reader, const yaml_node_t **fields, Step *step, Activity activity, GError **error) {
    Distribution time = {0};
    if (!yaml_file_parse(reader->file, fields[TIME], "time", parse_distribution, &time, error)) return false;
    if (fields[EVENTS] && distribution_is_zero(&time))
        return fail_at(error, reader->file, fields[TIME], "a step with events needs a time above 0");
    if (fields[EVENTS] && !read_events(reader->file, fields[EVENTS], reader->workload, &activity, error)) return false;
    step_make_leaf(reader->workload, step, time, activity);
    return true;
}

static bool check_shape(const YamlFile *file, const yaml_node_t *node, const yaml_node_t **fields, GError **error) {
    const char *fault = !fields[NAME]                     ? "this step needs a name"
                        : !fields[TIME] && !fields[STEPS] ? "this step needs a time, or steps of its own"
                        : fields[TIME] && fields[STEPS]
                            ? "a step has a time or steps, not both; give the caller's own work a step of its own"
                        : fields[EVERY] && fields[CHANCE]   ? "a step has every or chance, not both"
                        : fields[EVENTS] && fields[STEPS]   ? "events belong on the steps that have a time"
                        : fields[FRESH] && !fields[THREADS] ? "fresh needs threads, such as `threads: 1`"
                                                            : NULL;
    return !fault || fail_at(error, file, node, "%s", fault);
}

static bool read_steps(const Reader *reader, const yaml_node_t *list, Step *caller, Activity inherited, size_t depth,
                       GError **error);

// A caller passes `blocked`, `uninterruptible` and `skid` on to its steps.
static bool read_step(const Reader *reader, const yaml_node_t *node, Step *caller, Activity activity, size_t depth,
                      GError **error) {
    const YamlFile *file = reader->file;
    const yaml_node_t *fields[G_N_ELEMENTS(STEP_KEYS)] = {0};
    if (reader->workload->steps->len > MOST_STEPS)
        return fail_at(error, file, node, "over the limit of %s steps, with aliases written out",
                       count_text(MOST_STEPS).text);
    if (!yaml_file_fields(file, node, "a step", &(Choices)CHOICES(STEP_KEYS), fields, error) ||
        !check_shape(file, node, fields, error))
        return false;
    const char *name = yaml_file_text(file, fields[NAME], "name", error);
    if (!name) return false;
    Step *step = workload_add_step(reader->workload, caller, name);
    return yaml_file_parse(file, fields[REPEAT], "repeat", parse_positive_count, &step->repeat, error) &&
           yaml_file_parse(file, fields[EVERY], "every", parse_positive_count, &step->every, error) &&
           yaml_file_parse(file, fields[CHANCE], "chance", parse_chance, &step->chance, error) &&
           yaml_file_parse(file, fields[THREADS], "threads", parse_thread_count, &step->threads, error) &&
           yaml_file_parse(file, fields[FRESH], "fresh", parse_flag, &step->fresh, error) &&
           yaml_file_parse(file, fields[BLOCKED], "blocked", parse_flag, &activity.blocked, error) &&
           yaml_file_parse(file, fields[UNINTERRUPTIBLE], "uninterruptible", parse_flag, &activity.uninterruptible,
                           error) &&
           yaml_file_parse(file, fields[SKID], "skid", parse_distribution, &activity.skid, error) &&
           (fields[STEPS] ? read_steps(reader, fields[STEPS], step, activity, depth + 1, error)
                          : read_leaf(reader, fields, step, activity, error));
}

static bool read_steps(const Reader *reader, const yaml_node_t *list, Step *caller, Activity inherited, size_t depth,
                       GError **error) {
    if (depth >= MOST_DEPTH)
        return fail_at(error, reader->file, list, "over the limit of %d calls within each other", MOST_DEPTH);
    size_t length = yaml_file_length(reader->file, list, "steps", error);
    for (size_t i = 0; i < length; i++)
        if (!read_step(reader, yaml_file_item(reader->file, list, i), caller, inherited, depth, error)) return false;
    return length > 0;
}

static bool parse_words(const char *text, char **words, GError **error G_GNUC_UNUSED) {
    g_free(*words);
    *words = g_strstrip(g_strdup(text));
    return true;
}

static bool read_loop(const Reader *reader, const yaml_node_t *node, GError **error) {
    const YamlFile *file = reader->file;
    const yaml_node_t *fields[G_N_ELEMENTS(LOOP_KEYS)] = {0};
    if (!yaml_file_fields(file, node, "a thread", &(Choices)CHOICES(LOOP_KEYS), fields, error)) return false;
    if (!fields[LOOP_STEPS])
        return fail_at(error, file, node, "this thread needs steps, such as `steps: [{name: job, time: 2ms}]`");
    g_autofree char *unnamed = g_strdup_printf("thread %u", reader->workload->loops->len + 1);
    ThreadLoop *loop = workload_add_loop(reader->workload, unnamed);
    return yaml_file_parse(file, fields[LOOP_NAME], "name", parse_words, &loop->name, error) &&
           yaml_file_parse(file, fields[LOOP_COUNT], "count", parse_thread_count, &loop->count, error) &&
           yaml_file_parse(file, fields[LOOP_PERIOD], "period", parse_period, &loop->period, error) &&
           read_steps(reader, fields[LOOP_STEPS], loop->pass, (Activity){0}, 0, error);
}

static bool read_loops(const Reader *reader, const yaml_node_t **fields, GError **error) {
    const YamlFile *file = reader->file;
    const yaml_node_t *list = fields[FILE_THREADS];
    if (list->type == YAML_SCALAR_NODE)
        return fail_at(
            error, file, list,
            "threads is a list here, such as `threads: [{count: 4, steps: [...]}]`; a number belongs on a step");
    if (fields[FILE_STEPS] || fields[FILE_INSTRUCTIONS])
        return fail_at(error, file, list, "a workload has threads or %s, not both",
                       fields[FILE_STEPS] ? "steps" : "instructions");
    if (fields[FILE_PERIOD])
        return fail_at(error, file, fields[FILE_PERIOD], "with threads, period belongs on each thread that has one");
    size_t length = yaml_file_length(file, list, "threads", error);
    for (size_t i = 0; i < length; i++)
        if (!read_loop(reader, yaml_file_item(file, list, i), error)) return false;
    return length > 0;
}

static bool check_kind(const YamlFile *file, const yaml_node_t *root, const yaml_node_t **fields, GError **error) {
    const yaml_node_t *loop = fields[FILE_INSTRUCTIONS];
    if (!loop && !fields[FILE_STEPS] && !fields[FILE_THREADS])
        return fail_at(error, file, root,
                       "a workload needs steps, such as `steps: [{name: hot, time: 200us}]`, or instructions");
    if (loop && fields[FILE_STEPS]) return fail_at(error, file, loop, "a workload has steps or instructions, not both");
    if (loop && fields[FILE_PERIOD])
        return fail_at(error, file, fields[FILE_PERIOD], "period is for steps; a loop of instructions never waits");
    return loop || !fields[FILE_CPU] ||
           fail_at(error, file, fields[FILE_CPU], "cpu is for instructions; steps have times");
}

static bool check_version(const YamlFile *file, const yaml_node_t *node, GError **error) {
    uint64_t version = FORMAT_VERSION;
    if (!yaml_file_parse(file, node, "version", parse_positive_count, &version, error)) return false;
    return version <= FORMAT_VERSION ||
           fail_at(error, file, node, "this file needs a newer simprof; this one reads version %d", FORMAT_VERSION);
}

static bool read_file(const Reader *reader, GError **error) {
    const YamlFile *file = reader->file;
    Workload *workload = reader->workload;
    const yaml_node_t *root = yaml_file_node(file, 1), *fields[G_N_ELEMENTS(FILE_KEYS)] = {0};
    // The version goes before any unknown key. One that a merge brings is known only after them.
    return check_version(file, yaml_file_find(file, root, FILE_KEYS[FILE_VERSION]), error) &&
           yaml_file_fields(file, root, "a workload", &(Choices)CHOICES(FILE_KEYS), fields, error) &&
           check_version(file, fields[FILE_VERSION], error) && check_kind(file, root, fields, error) &&
           yaml_file_parse(file, fields[FILE_NAME], "name", parse_words, &workload->name, error) &&
           yaml_file_parse(file, fields[FILE_ABOUT], "about", parse_words, &workload->about, error) &&
           yaml_file_parse(file, fields[FILE_PERIOD], "period", parse_period, &workload->period, error) &&
           (fields[FILE_THREADS] ? read_loops(reader, fields, error)
            : fields[FILE_STEPS]
                ? read_steps(reader, fields[FILE_STEPS], NULL, (Activity){0}, 0, error)
                : read_instructions(file, fields[FILE_CPU], fields[FILE_INSTRUCTIONS], workload, error));
}

Workload *workload_from_yaml(const YamlFile *file, GError **error) {
    g_autofree char *name = g_path_get_basename(file->name);
    g_autoptr(Workload) workload = workload_new(name);
    return read_file(&(Reader){file, workload}, error) ? g_steal_pointer(&workload) : NULL;
}
