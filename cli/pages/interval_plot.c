#include "cli/pages/interval_plot.h"

#include "cli/output/text.h"

#define FAR_RATIO 4.0
enum { MOST_ROWS = 60, NAME_WIDTH = 40, TERMINAL_NAME_WIDTH = 22 };

// Wide enough for every estimate and marked interval, as far as they are finite. Other bars run off its ends.
static Interval ratio_axis(const IntervalRow *rows, size_t count) {
    Interval axis = {0.9, 1.1};
    for (const IntervalRow *row = rows; row < rows + count; row++) {
        double ends[] = {row->estimate, row->interval.low, row->interval.high};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
            bool far = fabs(log(ends[i])) > log(FAR_RATIO);
            if (!isfinite(log(ends[i])) || (i > 0 && far && !row->marked)) continue;
            axis = (Interval){fmin(axis.low, ends[i]), fmax(axis.high, ends[i])};
        }
    }
    double margin = pow(axis.high / axis.low, 0.06);
    return (Interval){axis.low / margin, axis.high * margin};
}

static void add_ratio_axis(Plot *plot, Interval axis) {
    double span = axis.high / axis.low;
    const char *tics = span < 2     ? "(0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.6, 1.8)"
                       : span < 8   ? "(0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7)"
                       : span < 300 ? "(0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200)"
                                    : "autofreq";
    plot_add(plot, "set logscale x\nset xrange [%g:%g]\nset xtics %s", axis.low, axis.high, tics);
    plot_add(plot, "set arrow from 1, graph 0 to 1, graph 1 nohead linetype 7 back");
}

static double placed(double value, Interval axis, bool ratios) {
    return ratios ? CLAMP(value, axis.low * 1.0001, axis.high / 1.0001) : 100 * value;
}

static void add_rows(Plot *plot, const IntervalRow *rows, size_t count, bool ratios) {
    Interval axis = ratio_axis(rows, ratios ? count : 0);
    if (ratios) add_ratio_axis(plot, axis);
    plot_add(plot, "unset ytics\nset ytics nomirror scale 0 ()\n$rows << END");
    for (size_t i = 0; i < count; i++)
        plot_add(plot, "%zu %g %g %g %d", i, placed(rows[i].estimate, axis, ratios),
                 placed(rows[i].interval.low, axis, ratios), placed(rows[i].interval.high, axis, ratios),
                 rows[i].marked);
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
    add_rows(plot, rows, count, labels.ratios);
    plot_add(plot, "set title %s\nset xlabel %s", plot_quote(plot, "%s", labels.title),
             plot_quote(plot, "%s", labels.axis));
    plot_add(plot, "set yrange [%zu:-1]", count);
    if (!labels.ratios) plot_add(plot, "set xrange [%s]", labels.mark ? "*<0:0<*" : "0:*");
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
             "$rows using ($5 > 0 ? NaN : $2):1:3:4 with xerrorbars linetype 8 %s title 'no change'",
             plot->in_terminal ? "pointtype 'X'" : style, plot_quote(plot, "%s", labels.mark),
             plot->in_terminal ? style : "pointtype 6 linewidth 2");
}
