#include "cli/pages/flame_page.h"

#include "cli/output/flame_svg.h"
#include "cli/output/table.h"
#include "cli/output/text.h"
#include "cli/pages/compare_words.h"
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

static FrameLook share_look(const Estimate *estimate, const Share *share, double confidence) {
    GString *note = g_string_new(NULL);
    g_string_printf(note, "%s (%s)\n%s interval: %s", percent_text(share->share).text,
                    counted(round(share->samples), "sample").text, percent_text(confidence).text,
                    range_text(share->interval).text);
    if (may_be_phases(estimate) || may_be_waits(estimate))
        g_string_append_printf(note, "\nif %s: %s", may_be_phases(estimate) ? "phases" : "waits",
                               range_text(share->narrow).text);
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
        if (run_at(estimate->runs, i)->cut_share > most_cut->cut_share) most_cut = run_at(estimate->runs, i);
    if (most_cut->cut_depth)
        g_string_append_printf(words, "%s%s of the stacks seem cut at %zu frames, and may belong under any frame. ",
                               estimate->runs->len > 1 ? "In one run, " : "", percent_text(most_cut->cut_share).text,
                               most_cut->cut_depth);
    if (words->len) g_ptr_array_add(notes, g_strconcat(words->str, "The intervals allow for that.", NULL));
}

static void note_flat(GPtrArray *notes, const FrameTree *tree) {
    if (tree->hidden_count) return;
    for (size_t i = 0; i < tree->frames->len; i++)
        if (frame_at(tree, i)->depth > 1) return;
    g_ptr_array_add(notes, g_strdup("No sample has a caller, so the graph is flat. For call stacks, use simprof record "
                                    "--call-graph or perf record -g."));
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
    g_autofree char *file = g_path_get_basename(run_at(runs, first)->profile->name);
    return text_fitted(file, 26);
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
    note_flat(notes, flame->tree);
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

static void append_change(GString *note, const Comparison *comparison, const Difference *difference) {
    ShortText level = percent_text(comparison->confidence);
    if (comparison->measure == MEASURE_TIME)
        g_string_append_printf(note, "%s before, %s after\n%s interval of the ratio: ",
                               seconds_text(difference->times_s[SIDE_BEFORE]).text,
                               seconds_text(difference->times_s[SIDE_AFTER]).text, level.text);
    else
        g_string_append_printf(note, "%s before, %s after\n%s interval of the odds ratio: ",
                               percent_text(difference->shares[SIDE_BEFORE]).text,
                               percent_text(difference->shares[SIDE_AFTER]).text, level.text);
    g_string_append_printf(note, "%s\nchange: %s", ratios_text(difference->change.interval).text,
                           verdict_text(comparison, difference));
}

static FrameLook change_look(const Comparison *comparison, const Difference *difference, double share, double samples) {
    GString *note = g_string_new(NULL);
    append_change(note, comparison, difference);
    if (difference->change.changed)
        return (FrameLook){difference->change.ratio > 1 ? PAINT_GREW : PAINT_SHRANK, share, note};
    bool has_enough = is_within(ROUGH_FACTOR, share, plain_interval(share, samples, comparison->confidence));
    return (FrameLook){has_enough ? PAINT_PLAIN : PAINT_FADED, share, note};
}

static void note_rule(GPtrArray *notes, const Comparison *comparison) {
    GString *words = g_string_new(NULL);
    g_string_printf(words,
                    "A frame's width is its mean share before and after, with all that it calls. It has colour only if "
                    "its %s changed beyond %s",
                    comparison->measure == MEASURE_SHARE ? "share"
                    : comparison->per_work               ? "time for a unit of work"
                                                         : "time",
                    is_one_run_a_side(comparison->runs) ? "sampling noise" : "noise and the runs' own variation");
    if (comparison->threshold > 0)
        g_string_append_printf(words, ", by more than a factor of %g%s", 1 + comparison->threshold,
                               comparison->measure == MEASURE_SHARE ? " in the odds" : "");
    if (comparison->measure == MEASURE_SHARE) g_string_append(words, ". A rise in one share lowers the others");
    g_string_append_printf(words, ". The %s intervals hold together. Hover for the figures.",
                           percent_text(comparison->confidence).text);
    g_ptr_array_add(notes, g_string_free(words, false));
    g_autofree char *lock = comparison->runs->locked ? lock_words(comparison) : NULL;
    if (lock) g_ptr_array_add(notes, g_strconcat(lock, ".", NULL));
}

void write_change_flame(FILE *file, const GPtrArray *runs, CompareRequest request) {
    g_autoptr(Flame) flame = flame_new(runs, request.before_count, request.confidence);
    request.watched = NULL;
    // The frames are a family of their own. There can be far more of them than of functions.
    g_autoptr(Comparison) comparison = compare_profiles(flame->runs, &request, NULL);
    double samples = 0;
    for (size_t i = 0; i < runs->len; i++) samples += comparison->runs->runs[i].samples;
    g_autoptr(GArray) looks = looks_new(flame);
    g_array_index(looks, FrameLook, 0) = comparison->measure == MEASURE_TIME
                                             ? change_look(comparison, &comparison->total, 1, samples)
                                             : (FrameLook){PAINT_PLAIN, 1, g_string_new("100% before and after")};
    for (size_t i = 0; i < comparison->differences->len; i++) {
        const Difference *difference = difference_at(comparison, i);
        size_t frame = flame_frame_named(difference->function->name);
        g_array_index(looks, FrameLook, frame) =
            change_look(comparison, difference, frame_at(flame->tree, frame)->share, samples);
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    note_rule(notes, comparison);
    note_flat(notes, flame->tree);
    note_hidden(notes, flame->tree);
    g_autofree char *before = runs_words(runs, 0, request.before_count);
    g_autofree char *after = runs_words(runs, request.before_count, runs->len - request.before_count);
    g_autofree char *title = g_strdup_printf("Before: %s. After: %s", before, after);
    flame_svg_write(file, &(FlamePicture){title,
                                          notes,
                                          {[PAINT_GREW] = "grew",
                                           [PAINT_SHRANK] = "shrank",
                                           [PAINT_PLAIN] = "no change found",
                                           [PAINT_FADED] = "too few samples"},
                                          flame->tree,
                                          &g_array_index(looks, FrameLook, 0)});
}
