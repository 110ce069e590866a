#include "cli/lessons/lesson.h"

#include "base/embedded.h"

#include <string.h>

static const Embedded BUILTINS[] = {
#include "cli/lessons.inc"
};
const Choices LESSON_CHOICES = CHOICES(BUILTINS);

enum { MOST_LESSON_STEPS = 100 };

enum { ORDER, QUESTION, STEPS, ANSWER, PICTURE };
static const char *const LESSON_KEYS[] = {"order", "question", "steps", "answer", "picture"};

enum { SAY, RUN, PLOT, TRY };
static const char *const STEP_KEYS[] = {"say", "run", "plot", "try"};

enum { SHOW = RUN + 1, SLIDER, VALUES, NAMES, START, FUNCTION };
static const char *const PICTURE_KEYS[] = {"say", "run", "show", "slider", "values", "names", "start", "function"};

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
    if (!fields[SAY] || !fields[RUN] == !fields[TRY])
        return fail_at(error, file, node, "a step needs say, and either run or try");
    if (fields[TRY] && fields[PLOT]) return fail_at(error, file, fields[PLOT], "plot goes with run, and not with try");
    LessonStep step = {.node = fields[fields[TRY] ? TRY : RUN], .is_exercise = fields[TRY] != NULL};
    if (!read_paragraph(lesson, fields[SAY], "say", &step.say, error) ||
        !read_paragraph(lesson, step.node, step.is_exercise ? "try" : "run", &step.run, error) ||
        !yaml_file_parse(file, fields[PLOT], "plot", parse_plot, &step.plot, error))
        return false;
    g_array_append_val(lesson->steps, step);
    return true;
}

// Returns the length of a list of up to `most` texts, or 0 with an error.
static size_t read_texts(Lesson *lesson, const yaml_node_t *list, const char *key, size_t most, const char **texts,
                         GError **error) {
    size_t length = yaml_file_length(lesson->file, list, key, error);
    if (length > most) return fail_at(error, lesson->file, list, "%s: over the limit of %zu", key, most);
    for (size_t i = 0; i < length; i++)
        if (!read_paragraph(lesson, yaml_file_item(lesson->file, list, i), key, &texts[i], error)) return 0;
    return length;
}

static bool read_kinds(Lesson *lesson, const yaml_node_t *list, GError **error) {
    LessonPicture *picture = &lesson->picture;
    const char *names[PICTURE_KINDS];
    picture->kind_count = read_texts(lesson, list, "show", PICTURE_KINDS, names, error);
    for (size_t i = 0, kind; i < picture->kind_count; i++) {
        if (!choose(&PICTURE_CHOICES, "picture", names[i], &kind, error))
            return yaml_file_blame(lesson->file, list, "show", error);
        picture->kinds[i] = kind;
    }
    return picture->kind_count > 0;
}

static bool read_stops(Lesson *lesson, const yaml_node_t *const *fields, GError **error) {
    LessonPicture *picture = &lesson->picture;
    const yaml_node_t *named = fields[NAMES] ? fields[NAMES] : fields[VALUES];
    picture->stops = read_texts(lesson, fields[VALUES], "values", MOST_STOPS, picture->values, error);
    size_t names = picture->stops ? read_texts(lesson, named, "names", MOST_STOPS, picture->names, error) : 0;
    const char *start = picture->values[0];
    if (names == 0 || (fields[START] && !read_paragraph(lesson, fields[START], "start", &start, error))) return false;
    if (names != picture->stops) return fail_at(error, lesson->file, named, "names: give one for each of the values");
    while (picture->start < picture->stops && !g_str_equal(picture->values[picture->start], start)) picture->start++;
    return picture->start < picture->stops ||
           fail_at(error, lesson->file, fields[START], "start: give one of the values");
}

// One for all the stops, or one for each.
static bool read_functions(Lesson *lesson, const yaml_node_t *node, GError **error) {
    LessonPicture *picture = &lesson->picture;
    bool is_list = node->type == YAML_SEQUENCE_NODE;
    if (is_list && yaml_file_length(lesson->file, node, "function", NULL) != picture->stops)
        return fail_at(error, lesson->file, node, "function: give one, or one for each of the values");
    for (size_t i = 0; i < picture->stops; i++)
        if (!read_paragraph(lesson, is_list ? yaml_file_item(lesson->file, node, i) : node, "function",
                            &picture->functions[i], error))
            return false;
    return true;
}

static bool read_picture(Lesson *lesson, const yaml_node_t *node, GError **error) {
    LessonPicture *picture = &lesson->picture;
    const yaml_node_t *fields[G_N_ELEMENTS(PICTURE_KEYS)] = {0};
    if (!yaml_file_fields(lesson->file, node, "a picture", &(Choices)CHOICES(PICTURE_KEYS), fields, error))
        return false;
    if (!fields[SAY] || !fields[RUN] || !fields[SHOW] || !fields[SLIDER] || !fields[VALUES])
        return fail_at(error, lesson->file, node, "a picture needs say, run, show, slider and values");
    picture->node = fields[RUN];
    return read_paragraph(lesson, fields[SAY], "say", &picture->say, error) &&
           read_paragraph(lesson, fields[RUN], "run", &picture->run, error) &&
           (strstr(picture->run, "VALUE") ||
            fail_at(error, lesson->file, picture->node, "run: write VALUE where the slider's value goes")) &&
           read_paragraph(lesson, fields[SLIDER], "slider", &picture->slider, error) &&

           read_kinds(lesson, fields[SHOW], error) && read_stops(lesson, fields, error) &&
           (!fields[FUNCTION] || read_functions(lesson, fields[FUNCTION], error));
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
           read_paragraph(lesson, fields[ANSWER], "answer", &lesson->answer, error) &&
           (!fields[PICTURE] || read_picture(lesson, fields[PICTURE], error));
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
