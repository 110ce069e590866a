#include "cli/pages/interval_plot.h"

#include "cli/output/text.h"

enum { MOST_ROWS = 60, NAME_WIDTH = 40, TERMINAL_NAME_WIDTH = 22 };

static void add_rows(Plot *plot, const IntervalRow *rows, size_t count) {
    plot_add(plot, "unset ytics\nset ytics nomirror scale 0 ()\n$rows << END");
    for (size_t i = 0; i < count; i++)
        plot_add(plot, "%zu %g %g %g %d", i, 100 * rows[i].estimate, 100 * rows[i].interval.low,
                 100 * rows[i].interval.high, rows[i].marked);
    plot_add(plot, "END");
    for (size_t i = 0; i < count; i++) {
        // A tic's label is a format.
        g_autofree char *fitted = text_fitted(rows[i].name, plot->in_terminal ? TERMINAL_NAME_WIDTH : NAME_WIDTH);
        g_autoptr(GString) label = g_string_new(fitted);
        g_string_replace(label, "%", "%%", 0);
        plot_add(plot, "set ytics add (%s %zu)", plot_quote(plot, "%s", label->str), i);
    }
}

void plot_intervals(Plot *plot, const IntervalRow *rows, size_t count, IntervalPlot labels) {
    count = MIN(count, MOST_ROWS);
    plot->height = plot->in_terminal ? LINE_PIXELS * (int)(count + 8) : 190 + 30 * (int)count;
    add_rows(plot, rows, count);
    plot_add(plot, "set title %s\nset xlabel %s", plot_quote(plot, "%s", labels.title),
             plot_quote(plot, "%s", labels.axis));
    plot_add(plot, "set yrange [%zu:-1]\nset xrange [%s]", count, labels.mark ? "*<0:0<*" : "0:*");
    const char *style = plot->in_terminal ? "pointtype 'o'" : "pointtype 7 linewidth 2";
    if (plot->in_terminal) plot_add(plot, "set errorbars 0");
    if (!labels.mark) {
        plot_add(plot, "plot $rows using 2:1:3:4 with xerrorbars linetype 1 %s notitle", style);
        return;
    }
    plot_add(plot, "set yzeroaxis linetype 7\nset key %s",
             plot->in_terminal ? "off" : "bmargin center horizontal\nset bmargin 6");
    plot_add(plot,
             "plot $rows using ($5 > 0 ? $2 : NaN):1:3:4 with xerrorbars linetype 2 %s title %s, "
             "$rows using ($5 > 0 ? NaN : $2):1:3:4 with xerrorbars linetype 8 %s title 'within noise'",
             plot->in_terminal ? "pointtype 'X'" : style, plot_quote(plot, "%s", labels.mark),
             plot->in_terminal ? style : "pointtype 6 linewidth 2");
}
