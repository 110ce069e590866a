// Which frames of a flame graph are noise? Each run is analyzed again with frames in the place of functions, so that
// whatever estimates or compares functions does the same for frames.
#pragma once

#include "experiments/flame/frame_tree.h"

// A frame's number as text, which stands for it wherever a function would have its name.
typedef struct {
    char text[8];
} FrameKey;

typedef struct {
    FrameTree *tree;
    FrameKey *keys;  // by frame
    GPtrArray *runs; // Analysis, whose shares are those of the frames that are their own twins
} Flame;

// See frame_tree_new. The runs must outlast it.
Flame *flame_new(const GPtrArray *runs, size_t before_count, double confidence);
void flame_free(Flame *flame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flame, flame_free)

// The frame that a share of Flame.runs, or anything made of one, is named for.
size_t flame_frame_named(const char *name);
