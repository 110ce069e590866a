// A picture, as a gnuplot script. A command writes the timeline; the terminal and the house style come from here.
#pragma once

#include "base/error.h"

enum { LINE_PIXELS = 25 }; // a line of text, in a picture's height

// Line types 1 to 8 are Okabe and Ito's colours, which the colour-blind can tell apart: 1 blue, 2 vermilion, 3 green,
// 4 orange, 5 purple, 6 sky blue, 7 black, 8 grey.
typedef struct {
    char *path;
    const struct PlotKind *kind;
    bool in_terminal; // 79 columns of ASCII, so keep it plain
    int height;       // in pixels at a width of 1000; a terminal gets a line for each LINE_PIXELS
    GString *script;
    GStringChunk *quoted;
} Plot;

// The path's ending picks the kind. Fails at once if that needs gnuplot and there is none.
Plot *plot_new(const char *path, GError **error);
void plot_free(Plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)

// Adds a line to the timeline. Any text from outside must come through plot_quote or plot_name.
void plot_add(Plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A gnuplot string that stays text whatever it holds. It lasts as long as the plot.
const char *plot_quote(Plot *plot, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same for a function's name, cut to `width` columns.
const char *plot_name(Plot *plot, const char *name, size_t width);

// The bytes of the picture, or of the whole script for a .gp file.
GString *plot_render(const Plot *plot, GError **error);
