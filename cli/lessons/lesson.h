// A lesson is a question, the commands that answer it, and what follows. It computes nothing of its own.
#pragma once

#include "base/yaml.h"
#include "cli/command.h"
#include "cli/web/pictures.h"

typedef struct {
    const char *say;  // before the command
    const char *run;  // the command, as typed
    bool is_exercise; // the command is for the reader to run in a shell, and is only printed
    const char *plot; // the options that go with its --plot; NULL where it has none
    const yaml_node_t *node;
} LessonStep;

enum { MOST_STOPS = 24 };

// What opens a lesson in the handout: a command of simulate's, drawn for each stop of a slider.
typedef struct {
    const char *say, *run; // in `run`, VALUE stands for the stop's value. Both are NULL where there is no picture
    const char *slider;    // its label
    const char *values[MOST_STOPS], *names[MOST_STOPS];
    const char *functions[MOST_STOPS]; // to follow, or NULL
    size_t stops, start;
    PictureKind kinds[PICTURE_KINDS];
    size_t kind_count;
    const yaml_node_t *node;
} LessonPicture;

typedef struct {
    YamlFile *file;
    GStringChunk *texts; // its paragraphs, each joined into a line
    char *name;
    uint64_t order; // its place among the built-in ones
    const char *question, *answer;
    LessonPicture picture;
    GArray *steps;
} Lesson;

extern const Choices LESSON_CHOICES;

// `source` is a built-in lesson's name, or a file.
Lesson *lesson_load(const char *source, GError **error);
void lesson_free(Lesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_free)

// Those named, or with no name all the built-in ones, in order.
GPtrArray *lessons_load(const char *const *names, GError **error);

static inline const LessonStep *lesson_step(const Lesson *lesson, size_t index) {
    return &g_array_index(lesson->steps, LessonStep, index);
}

// A step's command in lines that fit the screen, as a shell takes them, with a --plot where it has one and `plot_path`
// is not NULL. The caller frees it.
char *lesson_command_lines(const LessonStep *step, const char *plot_path);

// Runs that command, and delivers nothing.
Report *lesson_run_step(const Lesson *lesson, const LessonStep *step, const char *plot_path, Progress progress,
                        GError **error);

// The picture's command at a stop of its slider. The caller frees it.
char *lesson_picture_command(const Lesson *lesson, size_t stop);

// Runs that command, and returns its frame (cli/web/frame.h).
json_object *lesson_run_picture(const Lesson *lesson, size_t stop, Progress progress, GError **error);
