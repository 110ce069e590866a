// A plot as panels from top to bottom, laid out in lines of text so that the terminal shows it as well as a picture.
#pragma once

#include "base/units.h"
#include "cli/output/plot.h"

typedef struct {
    Plot *plot;
    int line;            // where the next panel starts
    int column, columns; // of the next panel. Zeroes are the full width
    int count;           // panels so far, to keep their data blocks apart
    int lines;           // of the last panel's graph
    bool has_heading;    // that the next panel is to draw
} Panels;

// The same data in the same style on every plot. The terminal has a character for each.
typedef enum { INK_TRUTH, INK_FIRST, INK_SECOND, INK_THIRD, INK_FOURTH } Ink;

// What follows `with` in a gnuplot plot command. These last as long as the plot. In a terminal gnuplot can crash on
// points that are all NaN, so give such data one point off the axes.
const char *ink_lines(Plot *plot, Ink ink);
const char *ink_points(Plot *plot, Ink ink);

// How many characters fit across the next panel.
size_t panel_width(const Panels *panels);

// A line of text above what follows. Here and below, text is plain, and is quoted and cut to fit.
void panels_heading(Panels *panels, const char *text);

// Sets up a panel whose graph is so many lines high, for the `plot` command that must follow. Its ranges are automatic.
void panel_start(Panels *panels, const char *title, const char *x_label, const char *y_label, int lines);

// The unit for an axis of times up to `span`, and its label, such as "time (ms)", which the caller frees.
Time axis_unit(Time span);
char *axis_label(const char *quantity, Time unit);

// panel_start with a time axis from 0 to `span`. Returns the picoseconds in the axis's unit.
double panel_start_over_time(Panels *panels, const char *title, Time span, const char *y_label, int lines);

// Makes room left of the last panel's graph for names this wide.
void panel_widen_margin(Panels *panels, size_t width);

// Sets the last panel's y axis to hold these values.
void panel_y_range(Panels *panels, double low, double high);

enum { SERIES_COUNT = 2, MOST_BAR_GROUPS = 8 };

// A group of bars for each of some names, with a bar for each series.
typedef struct {
    const char *x_label;
    double scale; // multiplies the values
    struct {
        const char *title;
        Ink ink;
    } series[SERIES_COUNT];
    size_t count;
    struct BarGroup {
        const char *name;
        const double *values[SERIES_COUNT];
    } groups[MOST_BAR_GROUPS];
} Bars;

void panel_of_bars(Panels *panels, const char *title, const Bars *bars);

// Sizes the plot to its panels.
void panels_finish(Panels *panels);
