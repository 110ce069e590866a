#include "samples/labels.h"

#include "base/arithmetic.h"
#include "base/units.h"

#define MOST_INCLUSIVE_FRAMES 2e8
// So few labels are quicker to look for one by one, in vectors.
// So few labels are counted in the bytes of one word.
enum { MOST_PACKED_LABELS = 8, MOST_PACKED_HITS = 248 };
static const uint64_t PACKED_HIT[UINT8_MAX + 1] = {1,          1ULL << 8,  1ULL << 16, 1ULL << 24,
                                                   1ULL << 32, 1ULL << 40, 1ULL << 48, 1ULL << 56};

bool labels_check_frames(const Stacks *stacks, const bool *visible, GError **error) {
    g_autofree uint32_t *depths = g_new0(uint32_t, stacks_count(stacks));
    double frames = 0;
    for (Stack stack = 1; stack < stacks_count(stacks); stack++) {
        depths[stack] = depths[stacks_caller(stacks, stack)] + 1;
        if (!visible || visible[stack]) frames += depths[stack];
    }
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

size_t labels_credit_each(const Labels *labels, const Label *each, size_t count, uint64_t *by_function) {
    size_t credited = 0;
    const Labels copy = *labels; // which the compiler knows that no store can change
    if (copy.count > MOST_PACKED_LABELS) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            if (G_LIKELY(each[i] != LABEL_NONE)) labels_credit(&copy, each[i], 1, by_function), credited++;
        return credited;
    }
    for (size_t part; (part = MIN(count, MOST_PACKED_HITS)) > 0; count -= part, each += part) {
        uint64_t packed = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < part; i++) packed += PACKED_HIT[(uint8_t)each[i]];
        for (Label label = 0; label < copy.count; label++, packed >>= 8) {
            labels_credit(&copy, label, packed & UINT8_MAX, by_function);
            credited += packed & UINT8_MAX;
        }
    }
    return credited;
}
