#include "samples/labels.h"

#include "base/arithmetic.h"
#include "base/units.h"

#define MOST_INCLUSIVE_FRAMES 2e8

bool labels_check_frames(const Stacks *stacks, const bool *visible, GError **error) {
    g_autofree uint32_t *depths = stacks_depths(stacks);
    double frames = 0;
    for (Stack stack = 1; stack < stacks_count(stacks); stack++)
        if (!visible || visible[stack]) frames += depths[stack];
    return frames <= MOST_INCLUSIVE_FRAMES ||
           fail_input(error, "--inclusive: the distinct stacks have %s frames in all, and the limit is %s",
                      count_text(frames).text, count_text(MOST_INCLUSIVE_FRAMES).text);
}

// Gives a new number to each function that is on a visible stack.
static uint32_t *number_functions(Labels *labels, const Stacks *stacks, const bool *visible) {
    size_t known = stacks_function_count(stacks);
    g_autofree bool *calls_visible = g_new0(bool, stacks_count(stacks));
    g_autofree bool *listed = g_new0(bool, known + 1);
    for (Stack stack = stacks_count(stacks) - 1; stack != STACK_EMPTY; stack--)
        if (!visible || visible[stack] || calls_visible[stack])
            calls_visible[stacks_caller(stacks, stack)] = listed[stacks_top(stacks, stack)] = true;

    uint32_t *number = g_new0(uint32_t, known + 1);
    labels->names = g_new(const char *, known + 1);
    for (Function function = 0; function < known; function++) {
        if (!listed[function]) continue;
        number[function] = labels->function_count;
        labels->names[labels->function_count++] = stacks_name(stacks, function);
    }
    return number;
}

Labels *labels_new(const Stacks *stacks, const bool *visible, bool inclusive) {
    Labels *labels = g_new0(Labels, 1);
    g_autofree uint32_t *number = number_functions(labels, stacks, visible);
    g_autofree Stack *last_credited_by = g_new0(Stack, labels->function_count + 1);
    GArray *credited = g_array_new(false, false, sizeof(uint32_t));
    labels->inclusive = inclusive;
    labels->of_stack = g_new(Label, stacks_count(stacks));
    labels->first_credited = g_new0(size_t, stacks_count(stacks) + 1);

    for (uint32_t function = 0; !inclusive && function < labels->function_count; function++) {
        g_array_append_val(credited, function);
        labels->first_credited[++labels->count] = credited->len;
    }
    for (Stack stack = 0; stack < stacks_count(stacks); stack++) {
        bool shown = stack != STACK_EMPTY && (!visible || visible[stack]);
        labels->of_stack[stack] = !shown ? LABEL_NONE : inclusive ? labels->count : number[stacks_top(stacks, stack)];
        if (!shown || !inclusive) continue;
        for (Stack frame = stack; frame != STACK_EMPTY; frame = stacks_caller(stacks, frame)) {
            uint32_t function = number[stacks_top(stacks, frame)];
            if (last_credited_by[function] != stack) g_array_append_val(credited, function);
            last_credited_by[function] = stack;
        }
        labels->first_credited[++labels->count] = credited->len;
    }
    labels->credited = (uint32_t *)(void *)g_array_free(credited, false);
    return labels;
}

void labels_free(Labels *labels) {
    if (!labels) return;
    g_free(labels->names);
    g_free(labels->of_stack);
    g_free(labels->first_credited);
    g_free(labels->credited);
    g_free(labels);
}

bool label_credits(const Labels *labels, Label label, size_t function) {
    if (label == LABEL_NONE) return false;
    for (size_t i = labels->first_credited[label]; i < labels->first_credited[label + 1]; i++)
        if (labels->credited[i] == function) return true;
    return false;
}

WIDE_LOOPS static uint64_t credit_functions(const uint32_t *counts, size_t length, uint64_t *sums) {
    uint64_t total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < length; i++) {
        sums[i] += counts[i];
        total += counts[i];
    }
    return total;
}

uint64_t labels_credit_all(const Labels *labels, const uint32_t *counts, uint64_t *by_function) {
    if (!labels->inclusive) return credit_functions(counts, labels->count, by_function);
    uint64_t total = 0;
    for (Label label = 0; label < labels->count; total += counts[label++])
        if (counts[label]) labels_credit(labels, label, counts[label], by_function);
    return total;
}
