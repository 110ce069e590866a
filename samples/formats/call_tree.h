// Stacks of a file's own frame numbers, each stored once, for a format that can name its frames after it lists its
// samples.
#pragma once

#include "samples/builder.h"

typedef struct CallTree CallTree;

CallTree *call_tree_new(void);
void call_tree_free(CallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

// The node of no call.
#define CALL_TREE_ROOT ((uint32_t)1)

// Moves `node` to its call of `frame`. Fails past a limit.
bool call_tree_push(CallTree *tree, uint32_t *node, uint32_t frame, GError **error);

// The path of each node, given the Function of each frame. The caller frees them. NULL where a frame has none.
CallPath *call_tree_paths(const CallTree *tree, Builder *builder, const GArray *functions, GError **error);
