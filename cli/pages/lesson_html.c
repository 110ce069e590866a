#include "cli/pages/lesson_html.h"

#include "cli/output/text.h"

#include <string.h>

static const char OPENING[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Can a sampling profile be trusted?</title>\n<style>\n"
    "body { font: 17px/1.5 sans-serif; color: #1a1a1a; background: white; max-width: 50rem; margin: 2rem auto;"
    " padding: 0 1rem; }\n"
    "a { color: #0072b2; }\n"
    "h1, h2 { line-height: 1.25; }\n"
    "section { margin-top: 4rem; }\n"
    "pre { font-size: 14px; line-height: 1.3; background: #f4f4f4; padding: 0.8rem; overflow-x: auto; }\n"
    "figure { margin: 1rem 0; }\n"
    "svg { width: 100%; height: auto; }\n"
    ".answer { border-left: 4px solid #0072b2; padding-left: 1rem; }\n"
    "@media print { section { break-before: page; } pre, figure { break-inside: avoid; } }\n"
    "</style>\n</head>\n<body>\n<h1>Can a sampling profile be trusted?</h1>\n"
    "<p>Each lesson settles one question with an experiment in simprof " SIMPROF_VERSION
    ", which profiles a model of a program whose true shares it knows. Run the commands yourself, and vary them.</p>\n";

// Values of %s are escaped.
G_GNUC_PRINTF(2, 3) static void add_markup(GString *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, values);
    va_end(values);
    g_string_append(page, markup);
}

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
    add_markup(page, "<figure role=\"img\" aria-label=\"%s\">\n", label);
    g_string_append(g_string_append(page, plain), "</figure>\n");
    return true;
}

static bool add_step(GString *page, const Lesson *lesson, const LessonStep *step, Progress progress, GError **error) {
    g_autoptr(Report) report = lesson_run_step(lesson, step, "plot.svg", progress, error);
    g_autoptr(GString) output = report ? report_text(report, error) : NULL;
    if (!output) return false;
    g_autofree char *lines = lesson_command_lines(step, "plot.svg");
    add_markup(page, "<p>%s</p>\n<pre><b>%s</b>\n\n%s</pre>\n", step->say, lines, output->str);
    return !step->plot || report->plot->script->len == 0 || add_figure(page, report->plot, step->say, error);
}

static bool add_lesson(GString *page, const Lesson *lesson, size_t number, Progress progress, GError **error) {
    add_markup(page, "<section id=\"lesson-%zu\">\n<h2>%zu. %s</h2>\n", number, number, lesson->question);
    for (size_t i = 0; i < lesson->steps->len; i++)
        if (!add_step(page, lesson, lesson_step(lesson, i), progress_part(progress, (double)i, lesson->steps->len),
                      error))
            return false;
    add_markup(page, "<p class=\"answer\"><b>What follows.</b> %s</p>\n</section>\n", lesson->answer);
    return true;
}

GString *lessons_as_html(const GPtrArray *lessons, Progress progress, GError **error) {
    g_autoptr(GString) page = g_string_new(OPENING);
    g_string_append(page, "<nav><ol>\n");
    for (size_t i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        g_autofree char *name = text_printable(lesson->name);
        add_markup(page, "<li><a href=\"#lesson-%zu\">%s</a>: %s</li>\n", i + 1, name, lesson->question);
    }
    g_string_append(page, "</ol></nav>\n");
    for (size_t i = 0; i < lessons->len; i++)
        if (!add_lesson(page, lessons->pdata[i], i + 1, progress_part(progress, (double)i, lessons->len), error))
            return NULL;
    return g_string_append(g_steal_pointer(&page), "</body>\n</html>\n");
}
