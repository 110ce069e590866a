#include "cli/output/plot.h"

#include "cli/output/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { USUAL_HEIGHT = 560 };

typedef struct PlotKind {
    const char *ending;
    const char *terminal; // NULL where the timeline itself is wanted
    double width, scale;  // the terminal's width, and its units in a pixel
} PlotKind;

static const PlotKind KINDS[] = {
    {"-", "dumb noenhanced nofeed", SCREEN_WIDTH - 1, 1.0 / LINE_PIXELS},
    {".png", "pngcairo noenhanced font 'sans,11'", 1000, 1},
    {".svg", "svg noenhanced dynamic background 'white' font 'sans-serif,14'", 1000, 1},
    {".pdf", "pdfcairo noenhanced font 'sans,14'", 10, 0.01},
    {".gp", NULL, 0, 0},
};

static const char *const COLOURS[] = {"0072B2", "D55E00", "009E73", "E69F00", "CC79A7", "56B4E9", "000000", "999999"};

static const PlotKind *kind_of(const char *path) {
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (size_t i = 1; i < G_N_ELEMENTS(KINDS); i++)
        if (g_str_has_suffix(lower, KINDS[i].ending)) return &KINDS[i];
    return strcmp(path, KINDS[0].ending) == 0 ? &KINDS[0] : NULL;
}

static bool can_draw(const PlotKind *kind, const char *path, GError **error) {
    if (!kind) return fail_input(error, "'%s' should end in .png, .svg, .pdf or .gp, or be - for the terminal", path);
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (program || !kind->terminal) return true;
    return fail_run(error, "gnuplot is not installed. Install it (apt install gnuplot-nox), or write a .gp script");
}

Plot *plot_new(const char *path, GError **error) {
    const PlotKind *kind = kind_of(path);
    if (!can_draw(kind, path, error)) return NULL;
    Plot *plot = g_new(Plot, 1);
    *plot = (Plot){g_strdup(path), kind, kind == &KINDS[0], USUAL_HEIGHT, g_string_new(NULL), g_string_chunk_new(1024)};
    return plot;
}

void plot_free(Plot *plot) {
    if (!plot) return;
    g_free(plot->path);
    g_string_free(plot->script, true);
    g_string_chunk_free(plot->quoted);
    g_free(plot);
}

void plot_add(Plot *plot, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(plot->script, format, values);
    va_end(values);
    g_string_append_c(plot->script, '\n');
}

static void append_drawable(GString *out, const Plot *plot, gunichar character) {
    // Through cairo, a character that no installed font has is drawn as a box that covers the whole picture.
    // Any font has Latin, Greek, Cyrillic and punctuation.
    bool is_common =
        character < 0x250 || (character >= 0x391 && character < 0x460) || (character >= 0x2010 && character < 0x2028);
    bool by_cairo = plot->kind->terminal && strstr(plot->kind->terminal, "cairo");
    g_string_append_unichar(out, by_cairo && !is_common ? 0xfffd : character);
    // gnuplot gives each character one cell, so a wide one is followed by one of no width.
    if (plot->in_terminal && g_unichar_iswide(character)) g_string_append_unichar(out, 0x34f);
}

// Octal escapes leave gnuplot nothing to act on: no backquote to run, no macro, no quote to end the string.
const char *plot_quote(Plot *plot, const char *format, ...) {
    g_autofree char *text = FORMATTED(format);
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) quoted = g_string_new("\"");
    for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
        if (strchr("\"'`@\\$#", *at))
            g_string_append_printf(quoted, "\\%04o", *at);
        else
            append_drawable(quoted, plot, g_utf8_get_char(at));
    }
    return g_string_chunk_insert(plot->quoted, g_string_append_c(quoted, '"')->str);
}

const char *plot_name(Plot *plot, const char *name, size_t width) {
    g_autofree char *fitted = text_fitted(name, width);
    return plot_quote(plot, "%s", fitted);
}

static GString *whole_script(const Plot *plot) {
    const PlotKind *kind = plot->kind;
    GString *script = g_string_new("set encoding utf8\n");
    if (kind->terminal)
        g_string_append_printf(script, "set terminal %s size %g,%g\n", kind->terminal, kind->width,
                               plot->in_terminal ? (int)(plot->height * kind->scale) : plot->height * kind->scale);
    else
        g_string_append(script, "set termoption noenhanced\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COLOURS); i++)
        g_string_append_printf(script, "set linetype %zu linecolor rgb '#%s'\n", i + 1, COLOURS[i]);
    g_string_append(script, "set linetype cycle 8\nset border 3\nset tics nomirror out\n");
    g_string_append(script, plot->in_terminal ? "set tics scale 0\n" : "set grid linetype 1 linecolor rgb '#e8e8e8'\n");
    return g_string_append(script, plot->script->str);
}

static bool run_gnuplot(const GString *script, int input, int output, GError **error) {
    if (input < 0 || output < 0 || pwrite(input, script->str, script->len, 0) != (ssize_t)script->len)
        return fail_run(error, "cannot hand the plot to gnuplot: %s", g_strerror(errno));
    g_autofree char *script_path = g_strdup_printf("/dev/fd/%d", input);
    g_autofree char *set_output = g_strdup_printf("set output '/dev/fd/%d'", output);
    char *words[] = {"gnuplot", "--default-settings", "-e", set_output, script_path, NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL;
    if (g_spawn_sync(NULL, words, NULL, flags, NULL, NULL, NULL, &complaint, &status, &failure) &&
        g_spawn_check_wait_status(status, &failure))
        return lseek(output, 0, SEEK_END) > 0 || fail_run(error, "gnuplot drew nothing");
    const char *last_line = complaint ? strrchr(g_strstrip(complaint), '\n') : NULL;
    return fail_run(error, "gnuplot failed: %s",
                    last_line                 ? last_line + 1
                    : complaint && *complaint ? complaint
                                              : failure->message);
}

GString *plot_render(const Plot *plot, GError **error) {
    g_autoptr(GString) script = whole_script(plot);
    if (!plot->kind->terminal) return g_steal_pointer(&script);
    // Files in memory leave nothing behind, and cannot block as a pipe can.
    int input = memfd_create("script", 0), output = memfd_create("picture", 0);
    g_autoptr(GMappedFile) picture =
        run_gnuplot(script, input, output, error) ? g_mapped_file_new_from_fd(output, false, error) : NULL;
    close(input);
    close(output);
    if (!picture) return NULL;
    return g_string_new_len(g_mapped_file_get_contents(picture), (gssize)g_mapped_file_get_length(picture));
}
