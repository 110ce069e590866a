// The root is on top, so that a deep graph opens on its widest frames.
#include "cli/output/flame_svg.h"

#include "cli/output/text.h"

#include <string.h>

// In pixels. Text is monospaced, so that it can be fitted with no font at hand.
enum { WIDTH = 1200, MARGIN = 10, ROW = 17, LINE = 18, PADDING = 3, TITLE_HEIGHT = 32, SWATCH = 12 };
#define COLUMN 7.25
enum { TITLE_COLUMNS = 70, NOTE_COLUMNS = 160, FEWEST_LABEL_COLUMNS = 4 };
enum { MOST_NAME_BYTES = 400 };

// The paints of one graph differ in lightness, or as orange does from blue, which the colour-blind see too.
static const struct {
    const char *name, *fill, *ink, *mark;
} PAINTS[PAINT_COUNT] = {
    [PAINT_FIRM] = {"firm", "#f28e3c", "#000", ""},       [PAINT_ROUGH] = {"rough", "#fdd09b", "#000", ""},
    [PAINT_DOUBTED] = {"doubted", "#a9a8dc", "#000", ""}, [PAINT_GREW] = {"grew", "#f28e3c", "#000", "▲ "},
    [PAINT_SHRANK] = {"shrank", "#62aee6", "#000", "▼ "}, [PAINT_PLAIN] = {"plain", "#c4c4c4", "#000", ""},
    [PAINT_FADED] = {"faded", "#e9e9e9", "#666", ""},     [PAINT_HIDDEN] = {"hidden", "url(#stripes)", "#555", ""},
};

__asm__(".pushsection .rodata\n"
        ".local FLAME_SCRIPT\n"
        "FLAME_SCRIPT: .incbin \"cli/output/flame_svg.js\"\n"
        ".byte 0\n"
        ".popsection");
extern const char FLAME_SCRIPT[] __attribute__((visibility("hidden")));

// Text that XML can hold: it has no way to write most control characters, or the last two of the first plane.
static GString *legible(const char *text) {
    g_autofree char *printable = text_printable(text);
    GString *out = g_string_new(printable);
    g_string_replace(out, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(out, "\xef\xbf\xbf", "\\uffff", 0);
    return out;
}

static void put_escaped(FILE *file, const char *text, size_t length) {
    g_autofree char *escaped = g_markup_escape_text(text, (gssize)length);
    fputs(escaped, file);
}

// The bytes at the start of `text` that fit in so many columns.
static size_t fitting_length(const char *text, size_t columns) {
    const char *end = text;
    for (size_t used = 0; *end; end = g_utf8_next_char(end))
        if ((used += g_unichar_iswide(g_utf8_get_char(end)) ? 2 : 1) > columns) break;
    return (size_t)(end - text);
}

// Cut in the middle, and mostly its end is kept, since a name starts with its package.
static void put_fitted(FILE *file, const char *text, size_t columns) {
    const char *tail = text;
    if (text[fitting_length(text, columns)]) {
        size_t head = (columns - 1) / 3;
        g_autofree char *backwards = g_utf8_strreverse(text, -1);
        put_escaped(file, text, fitting_length(text, head));
        fputs("…", file);
        tail += strlen(text) - fitting_length(backwards, columns - 1 - head);
    }
    put_escaped(file, tail, strlen(tail));
}

static void put_style(FILE *file) {
    fputs("<style>\n"
          "text, input, button {font: 12px 'DejaVu Sans Mono', Menlo, Consolas, monospace; white-space: pre}\n"
          "#heading {font-size: 16px; font-weight: bold}\n"
          "#frames text {pointer-events: none}\n"
          "#frames g:hover rect, #frames .found rect {stroke: #000; stroke-width: 1.5}\n"
          "#frames .found text {font-weight: bold}\n"
          "#frames .caller text {font-style: italic}\n",
          file);
    for (Paint paint = 0; paint < PAINT_COUNT; paint++)
        fprintf(file, ".%s rect {fill: %s} .%s text {fill: %s}\n", PAINTS[paint].name, PAINTS[paint].fill,
                PAINTS[paint].name, PAINTS[paint].ink);
    fputs("</style>\n"
          "<defs><pattern id=\"stripes\" width=\"4\" height=\"4\" patternUnits=\"userSpaceOnUse\">"
          "<path d=\"M0 0h4v4H0z\" fill=\"#fff\"/><path d=\"M0 4L4 0\" stroke=\"#ccc\"/></pattern></defs>\n"
          "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
          file);
}

static void add_lines(GPtrArray *lines, const char *paragraph) {
    g_autoptr(GString) text = legible(paragraph);
    for (const char *rest = text->str; *rest; rest += strspn(rest, " ")) {
        size_t length = fitting_length(rest, NOTE_COLUMNS);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        if (space) length = (size_t)(space - rest);
        g_ptr_array_add(lines, g_strndup(rest, length));
        rest += length;
    }
}

static void put_legend(FILE *file, const FlamePicture *picture, int top) {
    fputs("<g id=\"legend\">\n", file);
    double x = MARGIN;
    for (Paint paint = 0; paint < PAINT_COUNT; paint++) {
        const char *words = paint != PAINT_HIDDEN         ? picture->legend[paint]
                            : picture->tree->hidden_count ? "too narrow or deep"
                                                          : NULL;
        if (!words) continue;
        fprintf(file,
                "<g class=\"%s\"><rect x=\"%.0f\" y=\"%d\" width=\"%d\" height=\"%d\" stroke=\"#999\"/>"
                "<text x=\"%.0f\" y=\"%d\">%s%s</text></g>\n",
                PAINTS[paint].name, x, top + 2, SWATCH, SWATCH, x + SWATCH + COLUMN, top + SWATCH, PAINTS[paint].mark,
                words);
        x += SWATCH + COLUMN * (double)(text_width(PAINTS[paint].mark) + text_width(words) + 4);
    }
    fputs("</g>\n", file);
}

// Returns the top of the root's row.
static int put_head(FILE *file, const FlamePicture *picture) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < picture->notes->len; i++) add_lines(lines, picture->notes->pdata[i]);
    size_t rows = 0;
    for (size_t i = 0; i < picture->tree->frames->len; i++) rows = MAX(rows, frame_at(picture->tree, i)->depth + 1);
    int legend_top = TITLE_HEIGHT + LINE * (int)lines->len + PADDING, top = legend_top + LINE + MARGIN;
    int height = top + ROW * (int)rows + MARGIN;
    g_autoptr(GString) title = legible(picture->title);
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
            WIDTH, height, WIDTH, height);
    put_style(file);
    fprintf(file, "<text id=\"heading\" x=\"%d\" y=\"%d\">", MARGIN, TITLE_HEIGHT - MARGIN);
    put_fitted(file, title->str, TITLE_COLUMNS);
    fputs("</text>\n", file);
    for (int i = 0; i < (int)lines->len; i++) {
        fprintf(file, "<text x=\"%d\" y=\"%d\">", MARGIN, TITLE_HEIGHT + LINE * i + SWATCH);
        put_escaped(file, lines->pdata[i], strlen(lines->pdata[i]));
        fputs("</text>\n", file);
    }
    put_legend(file, picture, legend_top);
    return top;
}

// A long name keeps both its ends.
static GString *name_to_show(const char *name) {
    GString *text = legible(name);
    if (text->len <= MOST_NAME_BYTES) return text;
    const char *from = g_utf8_prev_char(text->str + MOST_NAME_BYTES / 2);
    const char *to = g_utf8_find_next_char(text->str + text->len - MOST_NAME_BYTES / 2 + strlen("…"), NULL);
    gssize place = from - text->str;
    return g_string_insert(g_string_erase(text, place, to - from), place, "…");
}

// The script reads the frame's place from data-span, its name from the title's first line, and its mark from data-mark.
static void put_frame(FILE *file, const Frame *frame, const FrameLook *look, double start, int top) {
    g_autoptr(GString) label = name_to_show(frame->hidden_callees ? counted(frame->hidden_callees, "other callee").text
                                            : frame->name         ? frame->name
                                                                  : "all");
    const char *mark = PAINTS[look->paint].mark;
    // Stripes must not hide a change.
    Paint paint = frame->hidden_callees && !*mark ? PAINT_HIDDEN : look->paint;
    double x = MARGIN + start * (WIDTH - 2 * MARGIN), width = look->share * (WIDTH - 2 * MARGIN);
    fprintf(file, "<g class=\"%s\" data-span=\"%.10g %.7g\"", PAINTS[paint].name, start, look->share);
    if (frame->hidden_callees) fputs(" data-stand-in=\"\"", file);
    if (*mark) fprintf(file, " data-mark=\"%s\"", mark);
    fputs("><title>", file);
    put_escaped(file, label->str, label->len);
    fprintf(file, "\n%s</title><rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\"/>", look->note->str, x, top,
            width > 3 ? width - 1 : width, ROW - 1);
    double columns = (width - 2 * PADDING) / COLUMN;
    if (columns >= FEWEST_LABEL_COLUMNS) {
        fprintf(file, "<text x=\"%.2f\" y=\"%d\">", x + PADDING, top + SWATCH);
        fputs(mark, file);
        put_fitted(file, label->str, (size_t)columns - text_width(mark));
        fputs("</text>", file);
    }
    fputs("</g>\n", file);
}

void flame_svg_write(FILE *file, const FlamePicture *picture) {
    const FrameTree *tree = picture->tree;
    int top = put_head(file, picture);
    g_autofree double *next_callee = g_new0(double, tree->frames->len); // where it starts, by caller
    fprintf(file, "<g id=\"frames\" data-margin=\"%d\" data-padding=\"%d\" data-column=\"%g\" data-fewest=\"%d\">\n",
            MARGIN, PADDING, COLUMN, FEWEST_LABEL_COLUMNS);
    for (size_t i = 0; i < tree->frames->len; i++) {
        const Frame *frame = frame_at(tree, i);
        const FrameLook *look = &picture->looks[frame->twin];
        double start = next_callee[frame->caller];
        next_callee[frame->caller] += look->share;
        next_callee[i] = start;
        put_frame(file, frame, look, start, top + ROW * (int)frame->depth);
    }
    fprintf(file, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", FLAME_SCRIPT);
}
