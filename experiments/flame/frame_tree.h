// The call tree of some runs together, cut to the frames that a flame graph can hold.
#pragma once

#include "experiments/analyze/analyze.h"

enum { MOST_FRAMES = 10000, MOST_FRAME_DEPTH = 500 };

typedef struct {
    const char *name; // borrowed from the tree. NULL for the root, which has all samples, and for a stand-in
    uint32_t caller, depth;
    uint32_t twin;           // the outermost frame with the very same samples, or itself. Only that one is estimated
    uint32_t hidden_callees; // for a stand-in, the callees of its caller that the limits leave out; otherwise 0
    double share;            // with all that it calls: the mean of the two sides, each the mean of its runs
} Frame;

typedef struct {
    Stack stack;    // in the runs together
    uint32_t frame; // its top, or the stand-in for that
} Placement;

typedef struct {
    Stacks *stacks;
    GArray *frames;        // Frame: the root, then each frame before its callees, and those in the order of their names
    size_t hidden_count;   // of the frames that were left out, with their callees
    GPtrArray *placements; // for each run, a Placement by Stack
} FrameTree;

// `runs` are Analysis, read with whole stacks. The first `before_count` are one side, and any others the second.
FrameTree *frame_tree_new(const GPtrArray *runs, size_t before_count);
void frame_tree_free(FrameTree *tree);

static inline Frame *frame_at(const FrameTree *tree, size_t index) {
    return &g_array_index(tree->frames, Frame, index);
}
