#include "cli/lessons/lesson.h"

#include "cli/commands/simulate.h"
#include "cli/output/text.h"
#include "cli/web/frame.h"

// A lesson may come from anywhere, so it starts no program that it names, and no server.
static const char *const NEVER_RUN[] = {"audit", "record", "explore", NULL};

static char *lesson_command(const LessonStep *step, const char *plot_path) {
    if (!step->plot || !plot_path) return g_strdup(step->run);
    return g_strchomp(g_strconcat(step->run, " --plot ", plot_path, " ", step->plot, NULL));
}

char *lesson_command_lines(const LessonStep *step, const char *plot_path) {
    g_autofree char *command = lesson_command(step, plot_path), *printable = text_printable(command);
    g_autofree char *folded = text_folded_command(printable);
    return g_strconcat("$ ", folded, NULL);
}

// Splits a line into `words`, of which `options` are those after the command's name.
static const Command *parse_line(const char *line, GStrv *words, const char *const **options, GError **error) {
    g_autoptr(GError) refusal = NULL;
    if (!g_shell_parse_argv(line, NULL, words, &refusal) || !g_str_equal(**words, "simprof")) {
        fail_input(error, "%s", refusal ? refusal->message : "a lesson runs simprof alone, so start this with simprof");
        return NULL;
    }
    *options = (const char *const *)*words + 1;
    return command_find(options, error);
}

static bool may_run(const Command *command, GError **error) {
    if (g_str_equal(command->name, "demo"))
        return fail_input(error, "a lesson cannot run another; name both to simprof demo instead");
    return !g_strv_contains(NEVER_RUN, command->name) ||
           fail_input(error, "a lesson cannot run %s; under try, it is printed for the reader to run", command->name);
}

Report *lesson_run_step(const Lesson *lesson, const LessonStep *step, const char *plot_path, Progress progress,
                        GError **error) {
    g_autofree char *line = lesson_command(step, plot_path);
    g_auto(GStrv) words = NULL;
    const char *const *options;
    const Command *command = parse_line(line, &words, &options, error);
    Report *report = command && may_run(command, error) ? command_run(command, options, progress, error) : NULL;
    if (!report) yaml_file_blame(lesson->file, step->node, "run", error);
    return report;
}

char *lesson_picture_command(const Lesson *lesson, size_t stop) {
    GString *line = g_string_new(lesson->picture.run);
    g_string_replace(line, "VALUE", lesson->picture.values[stop], 0);
    return g_strchomp(g_string_free(line, false));
}

// A view's picture needs the view's option, and a misspelt function would be passed over.
static bool check_frame(const LessonPicture *picture, const char *function, json_object *frame, GError **error) {
    json_object *result = json_object_array_get_idx(json_object_object_get(frame, "results"), 0);
    if (function && !g_str_equal(function, json_object_get_string(json_object_object_get(result, "function"))))
        return fail_input(error, "its workload has no function '%s'", function);
    for (size_t i = 0; i < picture->kind_count; i++) {
        const char *name = choice_name(&PICTURE_CHOICES, picture->kinds[i]);
        if (picture->kinds[i] >= PICTURE_WINDOWS && !json_object_object_get(result, name))
            return fail_input(error, "to show %s, give the option of that view", name);
    }
    return true;
}

static json_object *run_picture(const Lesson *lesson, size_t stop, Progress progress, GError **error) {
    const LessonPicture *picture = &lesson->picture;
    g_autofree char *line = lesson_picture_command(lesson, stop);
    g_auto(GStrv) words = NULL;
    FrameRequest request = {.function = picture->functions[stop]};
    const Command *command = parse_line(line, &words, &request.words, error);
    if (command && command != &SIMULATE_COMMAND)
        fail_input(error, "a picture is drawn from simulate, not %s", command->name);
    if (command != &SIMULATE_COMMAND) return NULL;
    for (size_t i = 0; i < picture->kind_count; i++) request.pictures |= 1U << picture->kinds[i];
    request.concluded = request.pictures & VIEW_PICTURES;
    g_autoptr(json_object) frame = frame_run(&request, progress, error);
    return frame && check_frame(picture, request.function, frame, error) ? g_steal_pointer(&frame) : NULL;
}

json_object *lesson_run_picture(const Lesson *lesson, size_t stop, Progress progress, GError **error) {
    json_object *frame = run_picture(lesson, stop, progress, error);
    if (!frame) yaml_file_blame(lesson->file, lesson->picture.node, "run", error);
    return frame;
}
