#include "cli/output/panels.h"

#include "cli/output/text.h"

#include <string.h>

enum { PICTURE_WIDTH = 112, AXIS_MARGIN = 10, MOST_NAME_WIDTH = 24 };

static const struct {
    int picture, terminal; // line types; a terminal draws each with the character below
    char character;
    int point;
} INKS[] = {[INK_TRUTH] = {8, 7, '=', 6},
            [INK_FIRST] = {1, 1, 'o', 7},
            [INK_SECOND] = {2, 2, 'x', 9},
            [INK_THIRD] = {3, 4, '%', 5},
            [INK_FOURTH] = {5, 6, '&', 13}};

static const char *kept(Plot *plot, char *text) {
    const char *copy = g_string_chunk_insert(plot->quoted, text);
    g_free(text);
    return copy;
}

const char *ink_lines(Plot *plot, Ink ink) {
    return kept(plot,
                g_strdup_printf("linetype %d linewidth 2", plot->in_terminal ? INKS[ink].terminal : INKS[ink].picture));
}

const char *ink_points(Plot *plot, Ink ink) {
    return kept(plot, plot->in_terminal ? g_strdup_printf("pointtype '%c'", INKS[ink].character)
                                        : g_strdup_printf("linetype %d pointtype %d pointsize 0.7", INKS[ink].picture,
                                                          INKS[ink].point));
}

static int full_width(const Panels *panels) {
    return panels->plot->in_terminal ? SCREEN_WIDTH - 2 : PICTURE_WIDTH;
}

size_t panel_width(const Panels *panels) {
    return full_width(panels) / MAX(panels->columns, 1);
}

// On the screen, so many characters into the next panel.
static double screen_x(const Panels *panels, double characters) {
    return ((double)(panels->column * panel_width(panels)) + characters + 0.01) / full_width(panels);
}

static void add_text(Panels *panels, const char *text, const char *font) {
    Plot *plot = panels->plot;
    plot_add(plot, "set label %s at screen %g,line(%d) left%s", plot_name(plot, text, panel_width(panels) - 3),
             screen_x(panels, plot->in_terminal ? 0 : 1), panels->line++, plot->in_terminal ? "" : font);
}

void panels_heading(Panels *panels, const char *text) {
    plot_add(panels->plot, "unset label");
    panels->line += panels->plot->in_terminal || panels->line > 0;
    add_text(panels, text, " font 'sans-serif:Bold'");
    panels->has_heading = true;
}

static void start(Panels *panels, const char *title, const char *x_label, int margin, int lines) {
    Plot *plot = panels->plot;
    plot_add(plot, "%sunset ylabel; set border back; set autoscale xy; set ytics autofreq",
             panels->has_heading ? "" : "unset label; ");
    panels->line += !panels->has_heading && (plot->in_terminal || panels->line > 0);
    panels->has_heading = false;
    add_text(panels, title, "");
    plot_add(plot, "set key at screen %g,line(%g) center right horizontal maxrows 1 reverse Left samplen 2 width 1",
             screen_x(panels, (double)panel_width(panels) - 2), panels->line++ - (plot->in_terminal ? 1.0 : 0));
    plot_add(plot, "set lmargin at screen %g; set rmargin at screen %g", screen_x(panels, margin),
             screen_x(panels, (double)panel_width(panels) - 4));
    plot_add(plot, "set tmargin at screen line(%d); set bmargin at screen line(%d)", panels->line,
             panels->line + lines);
    plot_add(plot, "set xlabel %s", plot_name(plot, x_label, panel_width(panels) - margin));
    if (!plot->in_terminal) plot_add(plot, "set xlabel offset 0,0.6; set xtics offset 0,0.2");
    panels->line += lines + 3;
    panels->lines = lines;
    panels->count++;
}

void panel_start(Panels *panels, const char *title, const char *x_label, const char *y_label, int lines) {
    Plot *plot = panels->plot;
    // A terminal cannot turn text, so there the label stands above its axis.
    start(panels, title, x_label, plot->in_terminal ? AXIS_MARGIN - 2 : AXIS_MARGIN, lines);
    if (plot->in_terminal)
        plot_add(plot, "set label %s at screen 0,line(%d) left", plot_quote(plot, "%s", y_label),
                 panels->line - lines - 4);
    else
        plot_add(plot, "set ylabel %s", plot_quote(plot, "%s", y_label));
}

// In a terminal each line stands for a round step, so that the axis's numbers are true of their lines.
void panel_widen_margin(Panels *panels, size_t width) {
    if (width + 2 > AXIS_MARGIN - 2)
        plot_add(panels->plot, "set lmargin at screen %g", screen_x(panels, (double)width + 3));
}

void panel_y_range(Panels *panels, double low, double high) {
    static const double STEPS[] = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 20};
    double span = fmax(high - low, 1e-6);
    if (!panels->plot->in_terminal) {
        plot_add(panels->plot, "set yrange [%.9g:%.9g]", low - span / 25, high + span / 25);
        return;
    }
    double decade = pow(10, floor(log10(span / panels->lines))), step = 0, first = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS) && (i == 0 || first + (panels->lines - 0.5) * step < high); i++) {
        step = STEPS[i] * decade;
        first = round(low / step) * step;
    }
    plot_add(panels->plot, "set yrange [%.9g:%.9g]; set ytics %.9g,%.9g", first - step,
             first + (panels->lines - 0.99) * step, first, 2 * step);
}

Time axis_unit(Time span) {
    Time unit = 1;
    while (unit < SECOND && span >= 2000 * unit) unit *= 1000;
    return unit;
}

char *axis_label(const char *quantity, Time unit) {
    return g_strdup_printf("%s (%s)", quantity, strchr(time_text(unit).text, ' ') + 1);
}

double panel_start_over_time(Panels *panels, const char *title, Time span, const char *y_label, int lines) {
    double unit = (double)axis_unit(span);
    g_autofree char *x_label = axis_label("time", axis_unit(span));
    panel_start(panels, title, x_label, y_label, lines);
    plot_add(panels->plot, "set xrange [0:%g]", (double)span / unit);
    return unit;
}

// Each bar has a line, numbered from the top. In a picture a group's bars draw together, which leaves a gap after it.
static double bar_line(const Plot *plot, size_t group, double series) {
    double middle = (SERIES_COUNT - 1) / 2.0;
    return (double)(group * SERIES_COUNT) + middle + (series - middle) * (plot->in_terminal ? 1 : 0.72);
}

// Writes one series' data block, and returns its largest value.
static double add_bars(const Panels *panels, const Bars *bars, int series) {
    Plot *plot = panels->plot;
    double largest = 0;
    plot_add(plot, "$bars%d_%d << END\n0 -9 \"\"", panels->count, series);
    for (size_t group = 0; group < bars->count; group++) {
        double x = bars->scale * *bars->groups[group].values[series];
        if (!isfinite(x)) continue;
        plot_add(plot, "%g %g \"%.3g\"", x, bar_line(plot, group, series), x);
        largest = fmax(largest, x);
    }
    plot_add(plot, "END");
    return largest;
}

static void name_group(Plot *plot, size_t group, const char *name) {
    if (plot->in_terminal)
        plot_add(plot, "set label %s at graph 0,first %g offset -%zu,0", plot_quote(plot, "%s", name),
                 bar_line(plot, group, 0), text_width(name) + 1);
    else
        plot_add(plot, "set label %s at graph 0,first %g right offset -1,0", plot_quote(plot, "%s", name),
                 bar_line(plot, group, (SERIES_COUNT - 1) / 2.0));
}

static void draw_series(const Panels *panels, const Bars *bars, int series, GString *command) {
    Plot *plot = panels->plot;
    Ink ink = bars->series[series].ink;
    g_string_append_printf(command, "%s$bars%d_%d using ", series ? ", " : "plot ", panels->count, series);
    if (plot->in_terminal)
        g_string_append_printf(command, "1:2:(0):1:2:2 with boxxyerror %s", ink_lines(plot, ink));
    else
        g_string_append_printf(command, "1:2:(0):1:($2-0.34):($2+0.34) with boxxyerror fillstyle solid noborder %s",
                               ink_lines(plot, ink));
    g_string_append_printf(command, " title %s", plot_name(plot, bars->series[series].title, 28));
    g_string_append(command, ", '' using 1:2:3 with labels left offset 1.5,0 notitle");
}

void panel_of_bars(Panels *panels, const char *title, const Bars *bars) {
    Plot *plot = panels->plot;
    if (bars->count == 0) return;
    const char *names[MOST_BAR_GROUPS];
    size_t name_width = AXIS_MARGIN - 4;
    for (size_t i = 0; i < bars->count; i++) {
        names[i] = kept(plot, text_fitted(bars->groups[i].name, MIN(MOST_NAME_WIDTH, panel_width(panels) / 3)));
        name_width = MAX(name_width, text_width(names[i]));
    }
    int lines = (int)bars->count * SERIES_COUNT;
    start(panels, title, bars->x_label, (int)name_width + (plot->in_terminal ? 2 : 4), lines);
    for (size_t i = 0; i < bars->count; i++) name_group(plot, i, names[i]);
    double largest = 0;
    g_autoptr(GString) command = g_string_new(NULL);
    for (int i = 0; i < SERIES_COUNT; i++) {
        largest = fmax(largest, add_bars(panels, bars, i));
        draw_series(panels, bars, i, command);
    }
    // Panels of shares then have one scale, wherever any share is large.
    if (bars->scale == 100 && largest > 60) largest = 100;
    double edge = plot->in_terminal ? 0.01 : -0.5;
    plot_add(plot, "set ytics ('' -9); set xrange [0:%g]; set yrange [%g:%g]", largest > 0 ? 1.15 * largest : 1,
             lines + edge, plot->in_terminal ? -edge : edge);
    plot_add(plot, "%s", command->str);
}

void panels_finish(Panels *panels) {
    Plot *plot = panels->plot;
    if (panels->count == 0) return;
    int lines = panels->line + !plot->in_terminal;
    plot->height = lines * LINE_PIXELS;
    g_autofree char *opening =
        plot->in_terminal ? g_strdup_printf("line(n) = (%d - n + 0.01) / %d\nset multiplot\n", lines - 1, lines - 1)
                          : g_strdup_printf("line(n) = 1 - (n + 1.0) / %d\nset multiplot\n", lines);
    g_string_prepend(plot->script, opening);
    plot_add(plot, "unset multiplot");
}
