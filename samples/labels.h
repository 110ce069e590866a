// A label is what a sample says, as far as shares go: the function on top, or for inclusive shares the whole stack.
#pragma once

#include "base/error.h"
#include "base/stacks.h"

typedef uint32_t Label;

#define LABEL_NONE UINT32_MAX

typedef struct {
    bool inclusive;
    size_t count;          // of labels; for self shares, label i is function i
    size_t function_count; // numbered afresh, in the order in which Stacks first met them
    const char **names;    // by function; borrowed from the Stacks
    Label *of_stack;       // LABEL_NONE for a stack that is not visible
    // Label i credits the functions credited[first_credited[i]] up to credited[first_credited[i + 1]], each once,
    // from the top of the stack down.
    size_t *first_credited;
    uint32_t *credited;
} Labels;

// `visible` says which stacks a sample can show; NULL means all. Their callers are functions too.
Labels *labels_new(const Stacks *stacks, const bool *visible, bool inclusive);
void labels_free(Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labels, labels_free)

// Inclusive labels list every frame of every visible stack. This refuses stacks that have too many for that.
bool labels_check_frames(const Stacks *stacks, const bool *visible, GError **error);

static inline void labels_credit(const Labels *labels, Label label, uint64_t amount, uint64_t *by_function) {
    if (!labels->inclusive) {
        by_function[label] += amount;
        return;
    }
    const uint32_t *end = labels->credited + labels->first_credited[label + 1];
    for (const uint32_t *function = labels->credited + labels->first_credited[label]; function < end; function++)
        by_function[*function] += amount;
}

bool label_credits(const Labels *labels, Label label, size_t function);

// Credits each label with its count, and returns their sum.
uint64_t labels_credit_all(const Labels *labels, const uint32_t *counts, uint64_t *by_function);
