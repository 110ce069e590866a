#include "samples/fold.h"

#include <math.h>
#include <string.h>

typedef struct {
    double counts[2]; // before and after
    char text[];
} FoldedLine;

static void append_stack(GString *text, const Stacks *stacks, Stack stack, GArray *frames) {
    g_array_set_size(frames, 0);
    for (; stack != STACK_EMPTY; stack = stacks_caller(stacks, stack)) g_array_append_val(frames, stack);
    for (size_t i = frames->len; i > 0; i--) {
        size_t start = text->len;
        g_string_append(text, stacks_name(stacks, stacks_top(stacks, g_array_index(frames, Stack, i - 1))));
        for (char *at = text->str + start; *at; at++) *at = *at == ';' ? ':' : g_ascii_iscntrl(*at) ? ' ' : *at;
        if (i > 1) g_string_append_c(text, ';');
    }
}

// Where periods vary, the counts keep the shares and add up to the effective sample size, so that they claim no more
// than the recording does.
static void add_profile(GHashTable *lines, const Profile *profile, size_t side) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Stack));
    for (Stack stack = 1; stack < profile->whole_masses->len; stack++) {
        double weight = g_array_index(profile->whole_masses, Mass, stack).weight;
        if (weight == 0) continue;
        append_stack(g_string_truncate(text, 0), profile->stacks, stack, frames);
        FoldedLine *line = g_hash_table_lookup(lines, text->str);
        if (!line) {
            line = g_malloc0(sizeof *line + text->len + 1);
            g_hash_table_insert(lines, memcpy(line->text, text->str, text->len), line);
        }
        line->counts[side] += weight * (profile->total.weight / profile->total.squares);
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(((const FoldedLine *)a)->text, ((const FoldedLine *)b)->text);
}

void fold_profiles(FILE *file, const Profile *const *profiles, size_t count, size_t before) {
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < count; i++) add_profile(lines, profiles[i], i >= before);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(lines), by_text);
    // Each line's rounding is carried to the next, so that the many stacks of less than one sample still add up.
    double carried[2] = {0};
    for (GList *link = sorted; link; link = link->next) {
        const FoldedLine *line = link->data;
        double whole[2];
        for (size_t side = 0; side < 2; side++) {
            whole[side] = line->counts[side] > 0 ? floor(carried[side] + line->counts[side] + 0.5) : 0;
            carried[side] += line->counts[side] - whole[side];
        }
        if (whole[0] + whole[1] == 0) continue;
        fprintf(file, "%s %.0f", line->text, whole[0]);
        if (before < count) fprintf(file, " %.0f", whole[1]);
        fputc('\n', file);
    }
}
