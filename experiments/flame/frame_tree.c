#include "experiments/flame/frame_tree.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

// A stack of the runs together, with all that it calls.
typedef struct {
    double share;
    uint32_t depth, callees;
    bool is_sampled; // some sample has it on top
    bool is_kept;
    uint32_t hidden_callees;
    double hidden_share;
    Stack first_callee, next_callee; // among those that are kept
    uint32_t frame, stand_in;        // its own or what stands in for it, and that for its hidden callees
} Node;

// Stacks that only left-out samples have are not merged.
static Placement *merge_run(Stacks *merged, GArray *nodes, const Profile *profile, double weight) {
    const Stacks *own = profile->stacks;
    const Mass *masses = &g_array_index(profile->whole_masses, Mass, 0);
    g_autofree bool *is_used = g_new0(bool, stacks_count(own));
    for (Stack stack = stacks_count(own) - 1; stack != STACK_EMPTY; stack--)
        if (is_used[stack] || masses[stack].weight > 0) is_used[stack] = is_used[stacks_caller(own, stack)] = true;
    g_autofree Function *functions = g_new(Function, stacks_function_count(own));
    for (Function function = 0; function < stacks_function_count(own); function++)
        functions[function] = stacks_intern(merged, stacks_name(own, function));

    Placement *placements = g_new0(Placement, stacks_count(own));
    for (Stack stack = 1; stack < stacks_count(own); stack++)
        if (is_used[stack])
            placements[stack].stack =
                stacks_push(merged, placements[stacks_caller(own, stack)].stack, functions[stacks_top(own, stack)]);
    g_array_set_size(nodes, stacks_count(merged));
    for (Stack stack = 1; stack < stacks_count(own); stack++) {
        Node *node = &g_array_index(nodes, Node, placements[stack].stack);
        node->share += weight * masses[stack].weight / profile->total.weight;
        node->is_sampled |= masses[stack].weight > 0;
    }
    return placements;
}

static void add_up_callees(const Stacks *stacks, Node *nodes) {
    for (Stack stack = 1; stack < stacks_count(stacks); stack++)
        nodes[stack].depth = nodes[stacks_caller(stacks, stack)].depth + 1;
    for (Stack stack = stacks_count(stacks) - 1; stack != STACK_EMPTY; stack--) {
        nodes[stacks_caller(stacks, stack)].share += nodes[stack].share;
        nodes[stacks_caller(stacks, stack)].callees++;
    }
}

// A caller is never narrower than its callee, so it comes first.
static int by_falling_share(const void *a, const void *b, void *nodes) {
    const Node *first = (Node *)nodes + *(const Stack *)a, *second = (Node *)nodes + *(const Stack *)b;
    return first->share != second->share ? (first->share < second->share ? 1 : -1)
                                         : (int)first->depth - (int)second->depth;
}

static int by_falling_name(const void *a, const void *b, void *stacks) {
    return strcmp(stacks_name(stacks, stacks_top(stacks, *(const Stack *)b)),
                  stacks_name(stacks, stacks_top(stacks, *(const Stack *)a)));
}

static void keep_widest(Stacks *stacks, Node *nodes) {
    size_t count = 0;
    g_autofree double *shares = g_new(double, stacks_count(stacks));
    for (Stack stack = 1; stack < stacks_count(stacks); stack++)
        if (nodes[stack].depth <= MOST_FRAME_DEPTH) shares[count++] = nodes[stack].share;
    double least = count > MOST_FRAMES ? gsl_stats_select(shares, 1, count, count - MOST_FRAMES) : 0;
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(Stack));
    for (Stack stack = 1; stack < stacks_count(stacks); stack++)
        if (nodes[stack].depth <= MOST_FRAME_DEPTH && nodes[stack].share >= least) g_array_append_val(kept, stack);
    g_array_sort_with_data(kept, by_falling_share, nodes);
    g_array_sort_with_data(g_array_set_size(kept, MIN(kept->len, MOST_FRAMES)), by_falling_name, stacks);
    for (size_t i = 0; i < kept->len; i++) {
        Stack stack = g_array_index(kept, Stack, i);
        Node *caller = &nodes[stacks_caller(stacks, stack)];
        nodes[stack].is_kept = true;
        nodes[stack].next_callee = caller->first_callee;
        caller->first_callee = stack;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_FRAME_DEPTH
static void add_callees(FrameTree *tree, Node *nodes, Node *caller) {
    bool passes_all_on = caller->depth > 0 && caller->callees == 1 && !caller->is_sampled;
    for (Stack stack = caller->first_callee; stack != STACK_EMPTY; stack = nodes[stack].next_callee) {
        Node *node = &nodes[stack];
        node->frame = tree->frames->len;
        Frame frame = {.name = stacks_name(tree->stacks, stacks_top(tree->stacks, stack)),
                       .caller = caller->frame,
                       .depth = node->depth,
                       .twin = passes_all_on ? frame_at(tree, caller->frame)->twin : node->frame,
                       .share = node->share};
        g_array_append_val(tree->frames, frame);
        add_callees(tree, nodes, node);
    }
    if (caller->hidden_callees == 0) return;
    caller->stand_in = tree->frames->len;
    Frame stand_in = {
        NULL, caller->frame, caller->depth + 1, caller->stand_in, caller->hidden_callees, caller->hidden_share};
    g_array_append_val(tree->frames, stand_in);
}

static void list_frames(FrameTree *tree, Node *nodes) {
    nodes[STACK_EMPTY].is_kept = true;
    for (Stack stack = 1; stack < stacks_count(tree->stacks); stack++) {
        if (nodes[stack].is_kept) continue;
        Node *caller = &nodes[stacks_caller(tree->stacks, stack)];
        caller->hidden_callees++;
        caller->hidden_share += nodes[stack].share;
        tree->hidden_count++;
    }
    g_array_append_vals(tree->frames, &(Frame){.share = 1}, 1);
    add_callees(tree, nodes, &nodes[STACK_EMPTY]);
    for (Stack stack = 1; stack < stacks_count(tree->stacks); stack++)
        if (!nodes[stack].is_kept)
            nodes[stack].frame = nodes[stack].stand_in = nodes[stacks_caller(tree->stacks, stack)].stand_in;
}

FrameTree *frame_tree_new(const GPtrArray *runs, size_t before_count) {
    FrameTree *tree = g_new(FrameTree, 1);
    *tree = (FrameTree){.stacks = stacks_new(),
                        .frames = g_array_new(false, false, sizeof(Frame)),
                        .placements = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) merged = g_array_new(false, true, sizeof(Node));
    double sides = before_count < runs->len ? 2 : 1;
    for (size_t i = 0; i < runs->len; i++) {
        double weight = 1 / sides / (double)(i < before_count ? before_count : runs->len - before_count);
        g_ptr_array_add(tree->placements, merge_run(tree->stacks, merged, run_at(runs, i)->profile, weight));
    }
    Node *nodes = &g_array_index(merged, Node, 0);
    add_up_callees(tree->stacks, nodes);
    keep_widest(tree->stacks, nodes);
    list_frames(tree, nodes);
    for (size_t i = 0; i < runs->len; i++) {
        Placement *placement = tree->placements->pdata[i];
        for (size_t left = stacks_count(run_at(runs, i)->profile->stacks); left > 0; left--, placement++)
            placement->frame = nodes[placement->stack].frame;
    }
    return tree;
}

void frame_tree_free(FrameTree *tree) {
    if (!tree) return;
    stacks_free(tree->stacks);
    g_array_unref(tree->frames);
    g_ptr_array_unref(tree->placements);
    g_free(tree);
}
