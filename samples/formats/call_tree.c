#include "samples/formats/call_tree.h"

#include "base/units.h"

// Frames stand in for functions. Only the root needs a name.
struct CallTree {
    Stacks *stacks;
};

CallTree *call_tree_new(void) {
    CallTree *tree = g_new(CallTree, 1);
    tree->stacks = stacks_new();
    stacks_push(tree->stacks, STACK_EMPTY, stacks_intern(tree->stacks, "root"));
    return tree;
}

void call_tree_free(CallTree *tree) {
    if (!tree) return;
    stacks_free(tree->stacks);
    g_free(tree);
}

bool call_tree_push(CallTree *tree, uint32_t *node, uint32_t frame, GError **error) {
    *node = stacks_push(tree->stacks, *node, frame);
    return *node <= MOST_PROFILE_STACKS ||
           fail_input(error, "over the limit of %s distinct stacks", count_text(MOST_PROFILE_STACKS).text);
}

CallPath *call_tree_paths(const CallTree *tree, Builder *builder, const GArray *functions, GError **error) {
    g_autofree CallPath *paths = g_new0(CallPath, stacks_count(tree->stacks));
    for (Stack node = CALL_TREE_ROOT + 1; node < stacks_count(tree->stacks); node++) {
        uint32_t frame = stacks_top(tree->stacks, node);
        if (frame >= functions->len) {
            fail_input(error, "a sample has a frame that is not in the file");
            return NULL;
        }
        paths[node] =
            builder_call(builder, paths[stacks_caller(tree->stacks, node)], g_array_index(functions, Function, frame));
    }
    return g_steal_pointer(&paths);
}
