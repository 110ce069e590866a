#include "cli/lessons/lesson.h"

#include "base/embedded.h"
#include "cli/output/text.h"

#include <string.h>

static const Embedded BUILTINS[] = {
#include "cli/lessons.inc"
};
const Choices LESSON_CHOICES = CHOICES(BUILTINS);

enum { MOST_LESSON_STEPS = 100 };

enum { ORDER, QUESTION, STEPS, ANSWER };
static const char *const LESSON_KEYS[] = {"order", "question", "steps", "answer"};

enum { SAY, RUN, PLOT };
static const char *const STEP_KEYS[] = {"say", "run", "plot"};

static bool read_paragraph(Lesson *lesson, const yaml_node_t *node, const char *key, const char **paragraph,
                           GError **error) {
    const char *text = yaml_file_text(lesson->file, node, key, error);
    if (text) *paragraph = g_strstrip(g_strdelimit(g_string_chunk_insert(lesson->texts, text), "\n", ' '));
    return text != NULL;
}

static bool parse_plot(const char *text, const char **options, GError **error) {
    bool wanted;
    *options = text;
    if (text[0] == '-') return true;
    if (!parse_flag(text, &wanted, NULL))
        return fail_input(error, "'%s' should be true, false, or options such as --panels signal", text);
    *options = wanted ? "" : NULL;
    return true;
}

static bool read_step(Lesson *lesson, const yaml_node_t *node, GError **error) {
    const YamlFile *file = lesson->file;
    const yaml_node_t *fields[G_N_ELEMENTS(STEP_KEYS)] = {0};
    if (!yaml_file_fields(file, node, "a step", &(Choices)CHOICES(STEP_KEYS), fields, error)) return false;
    if (!fields[SAY] || !fields[RUN]) return fail_at(error, file, node, "a step needs say and run");
    LessonStep step = {.node = fields[RUN]};
    if (!read_paragraph(lesson, fields[SAY], "say", &step.say, error) ||
        !read_paragraph(lesson, fields[RUN], "run", &step.run, error) ||
        !yaml_file_parse(file, fields[PLOT], "plot", parse_plot, &step.plot, error))
        return false;
    g_array_append_val(lesson->steps, step);
    return true;
}

static bool read_lesson(Lesson *lesson, GError **error) {
    const YamlFile *file = lesson->file;
    const yaml_node_t *root = yaml_file_node(file, 1), *fields[G_N_ELEMENTS(LESSON_KEYS)] = {0};
    if (!yaml_file_fields(file, root, "a lesson", &(Choices)CHOICES(LESSON_KEYS), fields, error)) return false;
    if (!fields[QUESTION] || !fields[STEPS] || !fields[ANSWER])
        return fail_at(error, file, root, "a lesson needs a question, steps and an answer");
    size_t length = yaml_file_length(file, fields[STEPS], "steps", error);
    if (length > MOST_LESSON_STEPS)
        return fail_at(error, file, fields[STEPS], "over the limit of %d steps", MOST_LESSON_STEPS);
    for (size_t i = 0; i < length; i++)
        if (!read_step(lesson, yaml_file_item(file, fields[STEPS], i), error)) return false;
    return length > 0 && yaml_file_parse(file, fields[ORDER], "order", parse_count, &lesson->order, error) &&
           read_paragraph(lesson, fields[QUESTION], "question", &lesson->question, error) &&
           read_paragraph(lesson, fields[ANSWER], "answer", &lesson->answer, error);
}

static YamlFile *open_lesson(const char *source, GError **error) {
    size_t index;
    if (strpbrk(source, "./")) {
        g_autoptr(Input) input = input_open(source, (Progress){0}, error);
        return input ? yaml_file_read(input, error) : NULL;
    }
    if (!choose(&LESSON_CHOICES, "lesson", source, &index, error)) return NULL;
    return yaml_file_from_text(source, BUILTINS[index].text, strlen(BUILTINS[index].text), error);
}

Lesson *lesson_load(const char *source, GError **error) {
    g_autoptr(Lesson) lesson = g_new(Lesson, 1);
    *lesson = (Lesson){.file = open_lesson(source, error),
                       .texts = g_string_chunk_new(1024),
                       .name = g_path_get_basename(source),
                       .steps = g_array_new(false, false, sizeof(LessonStep))};
    if (g_str_has_suffix(lesson->name, ".yaml")) *strrchr(lesson->name, '.') = '\0';
    return lesson->file && read_lesson(lesson, error) ? g_steal_pointer(&lesson) : NULL;
}

void lesson_free(Lesson *lesson) {
    if (!lesson) return;
    yaml_file_free(lesson->file);
    g_string_chunk_free(lesson->texts);
    g_free(lesson->name);
    g_array_unref(lesson->steps);
    g_free(lesson);
}

static int by_order(const void *a, const void *b) {
    return (int)(*(const Lesson *const *)a)->order - (int)(*(const Lesson *const *)b)->order;
}

GPtrArray *lessons_load(const char *const *names, GError **error) {
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
    for (size_t i = 0; *names ? names[i] != NULL : i < G_N_ELEMENTS(BUILTINS); i++) {
        Lesson *lesson = lesson_load(*names ? names[i] : BUILTINS[i].name, error);
        if (!lesson) return NULL;
        g_ptr_array_add(lessons, lesson);
    }
    if (!*names) g_ptr_array_sort(lessons, by_order);
    return g_steal_pointer(&lessons);
}

static char *lesson_command(const LessonStep *step, const char *plot_path) {
    if (!step->plot || !plot_path) return g_strdup(step->run);
    return g_strchomp(g_strconcat(step->run, " --plot ", plot_path, " ", step->plot, NULL));
}

static Report *run_words(const char *const *words, Progress progress, GError **error) {
    const char *const *rest = words + 1;
    if (strcmp(*words, "simprof") != 0) {
        fail_input(error, "a lesson runs simprof alone, so start this with simprof");
        return NULL;
    }
    const Command *command = command_find(&rest, error);
    if (!command) return NULL;
    if (strcmp(command->name, "demo") != 0) return command_run(command, rest, progress, error);
    fail_input(error, "a lesson cannot run another; name both to simprof demo instead");
    return NULL;
}

Report *lesson_run_step(const Lesson *lesson, const LessonStep *step, const char *plot_path, Progress progress,
                        GError **error) {
    g_autofree char *command = lesson_command(step, plot_path);
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) refusal = NULL;
    Report *report = NULL;
    if (g_shell_parse_argv(command, NULL, &words, &refusal))
        report = run_words((const char *const *)words, progress, error);
    else
        fail_input(error, "%s", refusal->message);
    if (!report) yaml_file_blame(lesson->file, step->node, "run", error);
    return report;
}

char *lesson_command_lines(const LessonStep *step, const char *plot_path) {
    g_autofree char *command = lesson_command(step, plot_path), *printable = text_printable(command);
    g_autofree char *folded = text_folded_command(printable);
    return g_strconcat("$ ", folded, NULL);
}
