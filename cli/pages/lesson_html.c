#include "cli/pages/lesson_html.h"

#include "cli/lessons/terms.h"
#include "cli/output/text.h"
#include "cli/web/web_page.h"

#include <string.h>

#define TITLE "Can a sampling profile be trusted?"

static const char OPENING[] =
    "<main class=\"handout\">\n<header>\n<h1>" TITLE "</h1>\n"
    "<p>A sampling profiler stops a program now and then, and notes which function is running. Each such look is a "
    "<b>sample</b>, and the part of the samples that a function gets is taken for its <b>share</b> of the time. One "
    "recording is a <b>run</b>. Here simprof " SIMPROF_VERSION " profiles models of programs whose true shares it "
    "knows, many runs over, so that you can see when that goes wrong.</p>\n"
    "<noscript><p>The pictures need JavaScript.</p></noscript>\n</header>\n";

typedef struct {
    GString *body;
    json_object *pictures;
    // A term that was explained in a fold may not have been read, so the text outside the folds explains it again.
    TermSet explained, explained_or_folded;
    bool can_plot;
} Handout;

// Pictures in one page share their ids, so each gets a prefix: its place in the page.
static bool add_figure(GString *page, const Plot *plot, const char *label, GError **error) {
    g_autoptr(GString) picture = plot_render(plot, error);
    if (!picture) return false;
    const char *svg = strstr(picture->str, "<svg");
    if (!svg) return fail_run(error, "gnuplot drew no SVG");
    g_autoptr(GRegex) ids = g_regex_new("(?:\\bid=[\"']|href=[\"']#|url\\(#)(?=[^<>]*>)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) notes = g_regex_new("<(title|desc)>[^<]*</\\1>", G_REGEX_RAW, 0, NULL);
    g_autofree char *prefix = g_strdup_printf("\\0p%zu-", page->len);
    g_autofree char *own = g_regex_replace(ids, svg, -1, 0, prefix, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(notes, own, -1, 0, "", 0, NULL);
    add_markup(page, "<figure class=\"plot\" role=\"img\" aria-label=\"%s\">\n", label);
    g_string_append(g_string_append(page, plain), "</figure>\n");
    return true;
}

static void add_terms(Handout *handout, const char *text, bool folded) {
    TermSet fresh = terms_in(text) & ~(folded ? handout->explained_or_folded : handout->explained);
    handout->explained_or_folded |= fresh;
    if (!folded) handout->explained |= fresh;
    if (!fresh) return;
    g_string_append(handout->body, "<dl class=\"terms\">\n");
    for (size_t i = 0; i < TERM_COUNT; i++)
        if (fresh >> i & 1)
            add_markup(handout->body, "<div><dt>%s:</dt> <dd>%s</dd></div>\n", TERMS[i].name, TERMS[i].meaning);
    g_string_append(handout->body, "</dl>\n");
}

// `words` gains what the picture's own labels say.
static bool add_picture(Handout *handout, const Lesson *lesson, GString *words, Progress progress, GError **error) {
    const LessonPicture *picture = &lesson->picture;
    json_object *object = append_object(handout->pictures);
    json_object *kinds = put_array(object, "show"), *frames = put_array(object, "frames");
    put_text(object, "slider", picture->slider);
    put_count(object, "start", picture->start);
    g_string_append_printf(words, " %s %s", picture->say, picture->slider);
    for (size_t i = 0; i < picture->kind_count; i++) {
        append_text(kinds, choice_name(&PICTURE_CHOICES, picture->kinds[i]));
        if (picture->kinds[i] == PICTURE_INTERVALS) g_string_append(words, " wilson intervals hold");
        if (picture->kinds[i] < PICTURE_WINDOWS) g_string_append(words, " sound independent RMSE");
    }
    for (size_t stop = 0; stop < picture->stops; stop++) {
        g_autoptr(json_object) frame =
            lesson_run_picture(lesson, stop, progress_part(progress, (double)stop, (double)picture->stops), error);
        if (!frame) return false;
        g_autofree char *command = lesson_picture_command(lesson, stop);
        json_object *kept = append_object(frames);
        put_text(kept, "name", picture->names[stop]);
        put_text(kept, "command", command);
        json_object *results = json_object_object_get(frame, "results");
        json_object_object_add(kept, "results", json_object_get(results));
        for (size_t i = 0; i < json_object_array_length(results); i++)
            g_string_append_printf(
                words, " %s",
                json_object_get_string(json_object_object_get(json_object_array_get_idx(results, i), "title")));
        g_string_append_printf(words, " %s", picture->names[stop]);
    }
    add_markup(handout->body, "<p>%s</p>\n<div class=\"stage\"></div>\n", picture->say);
    return true;
}

// A lesson with no picture of its own opens with its steps' plots.
static bool run_step(Handout *handout, const Lesson *lesson, const LessonStep *step, GString *fold, GString *words,
                     Progress progress, GError **error) {
    const char *plot_path = step->plot && !lesson->picture.run && handout->can_plot ? "plot.svg" : NULL;
    g_autoptr(Report) report = lesson_run_step(lesson, step, plot_path, progress, error);
    if (!report) return false;
    g_autofree char *output = report_text(report);
    g_autofree char *lines = lesson_command_lines(step, plot_path);
    add_markup(fold, "<p>%s</p>\n<pre tabindex=\"0\"><b>%s</b>\n\n%s</pre>\n", step->say, lines, output);
    g_string_append_printf(words, " %s %s", step->say, output);
    return !plot_path || report->plot->script->len == 0 || add_figure(handout->body, report->plot, step->say, error);
}

static void add_exercises(GString *body, const Lesson *lesson, GString *words) {
    g_autoptr(GString) items = g_string_new(NULL);
    for (size_t i = 0; i < lesson->steps->len; i++) {
        const LessonStep *step = lesson_step(lesson, i);
        if (!step->is_exercise) continue;
        add_markup(items, "<li><p>%s</p><pre class=\"command\">%s</pre></li>\n", step->say, step->run);
        g_string_append_printf(words, " %s", step->say);
    }
    if (items->len)
        g_string_append_printf(body, "<div class=\"exercise\">\n<h3>On your own machine</h3>\n<ol>\n%s</ol>\n</div>\n",
                               items->str);
}

static bool add_lesson(Handout *handout, const Lesson *lesson, size_t number, Progress progress, GError **error) {
    GString *body = handout->body;
    g_autoptr(GString) words = g_string_new(lesson->question), fold = g_string_new(NULL),
                       folded_words = g_string_new(NULL);
    g_autofree char *name = text_printable(lesson->name);
    add_markup(body,
               "<section class=\"lesson\" id=\"lesson-%zu\">\n<header><p class=\"number\">%zu &#183; "
               "%s</p><h2>%s</h2></header>\n",
               number, number, name, lesson->question);
    if (lesson->picture.run && !add_picture(handout, lesson, words, progress_part(progress, 0, 2), error)) return false;
    for (size_t i = 0; i < lesson->steps->len; i++) {
        const LessonStep *step = lesson_step(lesson, i);
        Progress part = progress_part(progress_part(progress, 1, 2), (double)i, lesson->steps->len);
        if (!step->is_exercise && !run_step(handout, lesson, step, fold, folded_words, part, error)) return false;
    }
    add_markup(body, "<p class=\"answer\">%s</p>\n", lesson->answer);
    add_exercises(body, lesson, words);
    add_terms(handout, g_string_append(g_string_append_c(words, ' '), lesson->answer)->str, false);
    g_string_append_printf(body, "<details>\n<summary>The commands and their tables</summary>\n%s", fold->str);
    add_terms(handout, folded_words->str, true);
    g_string_append(body, "</details>\n</section>\n");
    return true;
}

GString *lessons_as_html(const GPtrArray *lessons, Report *report, GError **error) {
    g_autoptr(GString) body = g_string_new(OPENING);
    g_autoptr(json_object) pictures = json_object_new_array();
    g_autoptr(Plot) possible = plot_new("-", NULL);
    Handout handout = {body, pictures, .can_plot = possible != NULL};
    g_string_append(body, "<nav aria-label=\"Lessons\"><ol>\n");
    for (size_t i = 0; i < lessons->len; i++)
        add_markup(body, "<li><a href=\"#lesson-%zu\">%s</a></li>\n", i + 1,
                   ((const Lesson *)lessons->pdata[i])->question);
    g_string_append(body, "</ol></nav>\n");
    for (size_t i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        if (!lesson->picture.run && !possible)
            report_warning(report, "%s has no picture, and its plots need gnuplot (apt install gnuplot-nox)",
                           lesson->name);
        if (!add_lesson(&handout, lesson, i + 1, progress_part(report->progress, (double)i, lessons->len), error))
            return NULL;
    }
    g_string_append(body, "</main>\n");
    return web_page(TITLE, body->str, web_file("handout.js"), pictures);
}
