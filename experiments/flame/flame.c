#include "experiments/flame/flame.h"

#include <stdlib.h>

// The stacks of one stand-in share this many labels, which bounds the lists of what labels credit. With one label they
// would all look alike, as under a lock. With several they match by chance, at every lag alike.
enum { LABELS_A_FRAME = 16 };
// 2^32 over the golden ratio.
#define SCATTER 0x9e3779b9U

static size_t kind_of(Placement placement) {
    return (size_t)placement.frame * LABELS_A_FRAME + ((uint64_t)(placement.stack * SCATTER) * LABELS_A_FRAME >> 32);
}

// `numbers` has each frame's place among the labels' functions, from 1.
static void credit_frames(const Flame *flame, uint32_t frame, uint32_t *numbers, Labels *labels, GArray *credited) {
    for (; frame != 0; frame = frame_at(flame->tree, frame)->caller) {
        frame = frame_at(flame->tree, frame)->twin;
        if (numbers[frame] == 0) {
            labels->names[labels->function_count] = flame->keys[frame].text;
            numbers[frame] = ++labels->function_count;
        }
        g_array_append_vals(credited, &(uint32_t){numbers[frame] - 1}, 1);
    }
}

// As inclusive labels, but a stack credits its frames where those credit its functions.
static Labels *frame_labels(const Flame *flame, const GArray *masses, const Placement *placements) {
    size_t frames = flame->tree->frames->len, kinds = frames * LABELS_A_FRAME;
    g_autofree uint32_t *numbers = g_new0(uint32_t, frames);
    g_autofree Label *label_of_kind = g_new0(Label, kinds); // from 1
    GArray *credited = g_array_new(false, false, sizeof(uint32_t));
    Labels *labels = g_new(Labels, 1);
    *labels = (Labels){.inclusive = true,
                       .names = g_new(const char *, frames),
                       .of_stack = g_new(Label, masses->len),
                       .first_credited = g_new0(size_t, kinds + 1)};
    for (Stack stack = 0; stack < masses->len; stack++) {
        labels->of_stack[stack] = LABEL_NONE;
        if (g_array_index(masses, Mass, stack).weight == 0) continue;
        Label *label = &label_of_kind[kind_of(placements[stack])];
        if (*label == 0) {
            credit_frames(flame, placements[stack].frame, numbers, labels, credited);
            *label = ++labels->count;
            labels->first_credited[*label] = credited->len;
        }
        labels->of_stack[stack] = *label - 1;
    }
    labels->credited = (uint32_t *)(void *)g_array_free(credited, false);
    return labels;
}

static Analysis *analyze_frames(const Flame *flame, const Analysis *run, const Placement *placements,
                                Confidence confidence) {
    g_autoptr(GArray) order = g_array_copy(run->profile->order);
    for (size_t i = 0; i < order->len; i++)
        g_array_index(order, OrderedSample, i).stack = g_array_index(order, OrderedSample, i).whole;
    Profile view = *run->profile;
    view.masses = view.whole_masses;
    view.order = order;
    g_autoptr(Labels) labels = frame_labels(flame, view.masses, placements);
    Analysis analysis = analysis_relabel(run, &view, labels, confidence);
    return g_memdup2(&analysis, sizeof analysis);
}

static void free_run(void *run) {
    g_array_unref(((Analysis *)run)->shares);
    g_free(run);
}

Flame *flame_new(const GPtrArray *runs, size_t before_count, double confidence) {
    FrameTree *tree = frame_tree_new(runs, before_count);
    Flame *flame = g_new(Flame, 1);
    *flame = (Flame){tree, g_new(FrameKey, tree->frames->len), g_ptr_array_new_with_free_func(free_run)};
    for (unsigned i = 0; i < tree->frames->len; i++) g_snprintf(flame->keys[i].text, sizeof(FrameKey), "%u", i);
    for (size_t i = 0; i < runs->len; i++)
        g_ptr_array_add(flame->runs,
                        analyze_frames(flame, runs->pdata[i], tree->placements->pdata[i], confidence_of(confidence)));
    return flame;
}

void flame_free(Flame *flame) {
    if (!flame) return;
    frame_tree_free(flame->tree);
    g_free(flame->keys);
    g_ptr_array_unref(flame->runs);
    g_free(flame);
}

size_t flame_frame_named(const char *name) {
    return strtoul(name, NULL, 10);
}
