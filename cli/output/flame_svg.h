// A flame graph as one SVG file. It needs script only to zoom and to search.
#pragma once

#include "experiments/flame/frame_tree.h"

#include <stdio.h>

typedef enum {
    PAINT_FIRM,
    PAINT_ROUGH,
    PAINT_DOUBTED,
    PAINT_GREW,
    PAINT_SHRANK,
    PAINT_PLAIN,
    PAINT_FADED,
    PAINT_HIDDEN,
    PAINT_COUNT
} Paint;

typedef struct {
    Paint paint;
    double share;  // of the whole width
    GString *note; // lines that follow its name on hover. They hold none of the user's text
} FrameLook;

typedef struct {
    const char *title;
    const GPtrArray *notes;          // char *: paragraphs under it
    const char *legend[PAINT_COUNT]; // NULL for a paint that is not listed
    const FrameTree *tree;
    const FrameLook *looks; // by frame. Only the root's and the twins' are read
} FlamePicture;

void flame_svg_write(FILE *file, const FlamePicture *picture);
