#include "cli/pages/flame_page.h"

#include "cli/output/flame_svg.h"
#include "cli/output/text.h"
#include "experiments/analyze/estimate.h"
#include "experiments/flame/flame.h"

// A frame's paint says by what factor its interval lets its width be wrong.
#define FIRM_FACTOR 1.25
#define ROUGH_FACTOR 2

static bool is_within(double factor, double share, Interval interval) {
    return interval.low * factor >= share && interval.high <= share * factor;
}

// What independent samples would leave.
static Interval plain_interval(double share, double samples, double confidence) {
    return robust_interval(share, samples, 1, &INDEPENDENT, confidence_of(confidence).z);
}

// A frame is in doubt where it has samples enough, and something else at least doubles its interval.
static Paint paint_of(const Share *share, double confidence) {
    Interval full = share->interval, plain = plain_interval(share->share, share->weighted_samples, confidence);
    if (is_within(FIRM_FACTOR, share->share, full)) return PAINT_FIRM;
    if (is_within(ROUGH_FACTOR, share->share, full)) return PAINT_ROUGH;
    bool doubled = full.high - full.low >= 2 * (plain.high - plain.low);
    return doubled && is_within(ROUGH_FACTOR, share->share, plain) ? PAINT_DOUBTED : PAINT_FADED;
}

static void clear_look(void *look) {
    if (((FrameLook *)look)->note) g_string_free(((FrameLook *)look)->note, true);
}

static GArray *looks_new(const Flame *flame) {
    GArray *looks = g_array_set_size(g_array_new(false, true, sizeof(FrameLook)), flame->tree->frames->len);
    g_array_set_clear_func(looks, clear_look);
    return looks;
}

static void append_range(GString *note, Interval interval) {
    g_string_append_printf(note, "%s to %s", percent_text(interval.low).text, percent_text(interval.high).text);
}

static bool may_be_phases(const Estimate *estimate) {
    return estimate->runs->len == 1 && estimate->widened && estimate->suspect->dependence.sign == SIGN_STAYS;
}

static FrameLook share_look(const Estimate *estimate, const Share *share, double confidence) {
    GString *note = g_string_new(NULL);
    g_string_printf(note, "%s (%s)\n%s interval: ", percent_text(share->share).text,
                    counted(round(share->samples), "sample").text, percent_text(confidence).text);
    append_range(note, share->interval);
    if (may_be_phases(estimate) || estimate->neediest->shortfall.cause == SHORTFALL_GAPS) {
        g_string_append_printf(note, "\nif %s: ", may_be_phases(estimate) ? "phases" : "waits");
        append_range(note, share->narrow);
    }
    return (FrameLook){paint_of(share, confidence), share->share, note};
}

static void note_doubts(GPtrArray *notes, const Estimate *estimate) {
    g_autoptr(GString) words = g_string_new(NULL);
    if (may_be_phases(estimate))
        g_string_append(words,
                        "The program has long phases, or the timer kept step with a loop; several runs would tell. ");
    else if (estimate->widened && estimate->runs->len == 1)
        g_string_append(words, "Lockstep is suspected. ");
    else if (estimate->widened)
        g_string_append(words, estimate->standing ? "The runs may agree by chance. "
                                                  : "The runs differ by more than sampling noise. ");
    if (estimate->unseen > 0)
        g_string_append_printf(words, "%s of the time is unseen. ", percent_text(estimate->unseen).text);
    const Analysis *most_cut = estimate->runs->pdata[0];
    for (size_t i = 1; i < estimate->runs->len; i++)
        if (((Analysis *)estimate->runs->pdata[i])->cut_share > most_cut->cut_share)
            most_cut = estimate->runs->pdata[i];
    if (most_cut->cut_depth)
        g_string_append_printf(words, "%s%s of the stacks seem cut at %zu frames, and may belong under any frame. ",
                               estimate->runs->len > 1 ? "In one run, " : "", percent_text(most_cut->cut_share).text,
                               most_cut->cut_depth);
    if (words->len) g_ptr_array_add(notes, g_strconcat(words->str, "The intervals allow for that.", NULL));
}

static void note_hidden(GPtrArray *notes, const FrameTree *tree) {
    if (tree->hidden_count == 0) return;
    g_ptr_array_add(notes,
                    g_strdup_printf("Stripes stand in for %s too narrow or too deep to draw. --focus NAME leaves "
                                    "more room for those of one function.",
                                    counted((double)tree->hidden_count, "frame").text));
}

static char *runs_words(const GPtrArray *runs, size_t first, size_t count) {
    if (count > 1) return g_strdup(counted((double)count, "run").text);
    g_autofree char *file = g_path_get_basename(((Analysis *)runs->pdata[first])->profile->name);
    return text_fitted(file, 30);
}

void write_share_flame(FILE *file, const GPtrArray *runs, double confidence) {
    g_autoptr(Flame) flame = flame_new(runs, runs->len, confidence);
    g_autoptr(Estimate) estimate = estimate_new(flame->runs, confidence, 1);
    g_autoptr(GArray) looks = looks_new(flame);
    ShortText samples = counted(estimate->samples, "sample");
    g_array_index(looks, FrameLook, 0) = (FrameLook){PAINT_PLAIN, 1, g_string_new(samples.text)};
    for (size_t i = 0; i < estimate->shares->len; i++) {
        const Share *share = &g_array_index(estimate->shares, Share, i);
        g_array_index(looks, FrameLook, flame_frame_named(share->name)) = share_look(estimate, share, confidence);
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(notes,
                    g_strdup_printf("A frame's width is its share, with all that it calls. Its colour says how far "
                                    "its %s interval lets that be wrong. Hover for the figures.",
                                    percent_text(confidence).text));
    note_doubts(notes, estimate);
    note_hidden(notes, flame->tree);
    g_autofree char *name = runs_words(runs, 0, runs->len), *title = g_strdup_printf("%s: %s", name, samples.text);
    flame_svg_write(file, &(FlamePicture){title,
                                          notes,
                                          {[PAINT_FIRM] = "within a factor of 1.25",
                                           [PAINT_ROUGH] = "within a factor of 2",
                                           [PAINT_DOUBTED] = "beyond 2, despite its samples",
                                           [PAINT_FADED] = "beyond 2: too few samples"},
                                          flame->tree,
                                          &g_array_index(looks, FrameLook, 0)});
}
