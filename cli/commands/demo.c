#include "cli/output/text.h"
#include "cli/pages/lesson_html.h"

static const OptionGroup OWN_OPTIONS = {
    "Output", (const Option[]){
                  {"html", "FILE", "write the lessons named, or all, as one web page with pictures and sliders", NULL},
                  {0},
              }};

static void list_lessons(const GPtrArray *lessons, Report *report) {
    for (size_t i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        text_define(report->page, lesson->name, 15, lesson->question);
    }
    report_paragraph(report, "Run one, as in simprof demo aliasing, or write all as a web page with --html.");
}

// Files that a step names are never delivered, so a lesson from elsewhere replaces none.
static bool teach_step(const Lesson *lesson, const LessonStep *step, const char *plot_path, json_object *steps,
                       Progress progress, Report *report, GError **error) {
    g_autofree char *lines = lesson_command_lines(step, plot_path);
    json_object *object = append_object(steps);
    put_text(object, "say", step->say);
    put_text(object, step->is_exercise ? "try" : "run", step->run);
    report_paragraph(report, "%s", step->say);
    g_string_append_printf(report->page, "\n%s\n", lines);
    if (step->is_exercise) return true;
    g_autoptr(Report) own = lesson_run_step(lesson, step, plot_path, progress, error);
    if (!own) return false;
    g_ptr_array_set_size(own->files, 0);
    if (own->plot && !own->plot->in_terminal) g_clear_pointer(&own->plot, plot_free);
    if (!report_deliver(own, error)) return false;
    g_autofree char *out = report_text(own);
    g_string_append_printf(report->page, "\n%s", out);
    for (size_t i = 0; i < own->warnings->len; i++) report_warning(report, "%s", (char *)own->warnings->pdata[i]);
    json_object_object_add(object, "output", json_object_get(own->document));
    return true;
}

static bool teach(const Lesson *lesson, const char *plot_path, json_object *steps, Progress progress, Report *report,
                  GError **error) {
    g_autofree char *rule = g_strnfill(SCREEN_WIDTH, '=');
    report_paragraph(report, "%s", lesson->question);
    report_line(report, "%s", rule);
    for (size_t i = 0; i < lesson->steps->len; i++)
        if (!teach_step(lesson, lesson_step(lesson, i), plot_path, steps,
                        progress_part(progress, (double)i, lesson->steps->len), report, error))
            return false;
    report_paragraph(report, "What follows: %s", lesson->answer);
    return true;
}

static bool teach_all(const GPtrArray *lessons, json_object *documented, Report *report, GError **error) {
    g_autoptr(Plot) possible = plot_new("-", NULL);
    const char *plot_path = possible && report->format == FORMAT_TABLE ? "-" : NULL;
    if (!possible && report->format == FORMAT_TABLE)
        report_warning(report, "the plots are left out, as gnuplot is not installed (apt install gnuplot-nox)");
    report->csv_rows = "lessons.steps";
    for (size_t i = 0; i < lessons->len; i++)
        if (!teach(lessons->pdata[i], plot_path, put_array(json_object_array_get_idx(documented, i), "steps"),
                   progress_part(report->progress, (double)i, lessons->len), report, error))
            return false;
    return true;
}

static bool write_html(const GPtrArray *lessons, const char *path, Report *report, GError **error) {
    FILE *file = report_open_file(report, "html", path, error);
    g_autoptr(GString) page = file ? lessons_as_html(lessons, report, error) : NULL;
    if (!page) return false;
    fwrite(page->str, 1, page->len, file);
    report_line(report, "Wrote %s to %s.", counted(lessons->len, "lesson").text, path);
    return true;
}

static bool run(const Arguments *arguments, Report *report, GError **error) {
    const char *const *names = arguments_operands(arguments);
    g_autoptr(GPtrArray) lessons = lessons_load(names, error);
    if (!lessons) return false;
    json_object *documented = put_array(report->document, report->csv_rows = "lessons");
    for (size_t i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        json_object *object = append_object(documented);
        put_text(object, "name", lesson->name);
        put_text(object, "question", lesson->question);
        put_text(object, "answer", lesson->answer);
    }
    const char *html = argument_text(arguments, "html");
    if (html) return write_html(lessons, html, report, error);
    if (*names) return teach_all(lessons, documented, report, error);
    list_lessons(lessons, report);
    return true;
}

const Command DEMO_COMMAND = {
    .name = "demo",
    .summary = "lessons that settle the usual arguments",
    .about = "Lists the lessons, or runs those named: a question, the commands that answer it, their output with "
             "plots, and what follows. A name may also be a lesson file of your own.",
    .operands = "[LESSON]...",
    .operand_choices = &LESSON_CHOICES,
    .groups = (const OptionGroup *const[]){&FORMAT_OPTIONS, &OWN_OPTIONS, NULL},
    .examples = (const Example[]){{"demo aliasing", "Can a hot function be missed altogether?"},
                                  {"demo --html lessons.html", "All the lessons as one page, to hand to a class."},
                                  {0}},
    .run = run,
};
